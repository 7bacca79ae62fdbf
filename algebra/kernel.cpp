#include "algebra/kernel.hpp"

#include <algorithm>

namespace ricci::core {

DType KernelBody::operand_dtype(std::size_t index) const {
  const Instruction& map = instructions[index];
  return instructions[map.operands[info(map.op).arity - 1]].dtype;
}

std::size_t KernelBody::widest_element() const {
  std::size_t widest = 1;
  for (const Instruction& instruction : instructions) {
    widest = std::max(widest, info(instruction.dtype).size);
  }
  return widest;
}

std::int64_t KernelBody::cost() const {
  std::int64_t total = 1;
  for (const Instruction& instruction : instructions) {
    if (instruction.kind != Instruction::Kind::scalar) {
      total += instruction.kind == Instruction::Kind::map ? info(instruction.op).cost : 1;
    }
  }
  return total;
}

std::shared_ptr<const KernelBody> KernelBody::of(const Primitive& primitive, DType result,
                                                 const std::vector<DType>& operands) {
  auto body = std::make_shared<KernelBody>();
  for (std::size_t index = 0; index < operands.size(); ++index) {
    body->instructions.push_back({.kind = Instruction::Kind::input,
                                  .dtype = operands[index],
                                  .operands = {static_cast<std::uint16_t>(index)}});
  }
  if (const auto* reduce = std::get_if<Reduce>(&primitive)) {
    body->reduction = reduce->op;
  } else {
    body->instructions.push_back({Instruction::Kind::map, result, std::get<Map>(primitive).op, {0, 1, 2}});
  }
  return body;
}

std::shared_ptr<const KernelBody> KernelBody::reading(Instruction::Kind kind, DType dtype) {
  return std::make_shared<KernelBody>(KernelBody{{{.kind = kind, .dtype = dtype}}, std::nullopt});
}

}  // namespace ricci::core
