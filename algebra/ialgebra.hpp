#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "algebra/kernel.hpp"

namespace ricci::core {

/// Computes with tensors represented as N. Long work throws Cancelled soon after a stop is requested.
template <class N>
class IAlgebra {
 public:
  virtual ~IAlgebra() = default;

  virtual N constant(const Scalar& value, const Shape& shape, const std::stop_token& stop) = 0;

  /// Any primitive but Data and Fill.
  virtual N apply(const Primitive& primitive, const TensorType& result, std::span<const N> operands,
                  const std::stop_token& stop) = 0;

  /// A fused kernel: by default, primitive by primitive.
  virtual N run(const Kernel& kernel, std::span<const N> inputs, const std::stop_token& stop) {
    std::vector<N> values;
    for (const Instruction& instruction : kernel.body->instructions) {
      values.push_back(step(kernel, instruction, inputs, values, stop));
    }
    if (const std::optional<Op> op = kernel.body->reduction) {
      return apply(Reduce{*op, kernel.reduced}, kernel.result(), {&values.back(), 1}, stop);
    }
    return values.back();
  }

 private:
  N step(const Kernel& kernel, const Instruction& instruction, std::span<const N> inputs,
         const std::vector<N>& earlier, const std::stop_token& stop) {
    const std::size_t argument = instruction.operands[0];
    const TensorType type{instruction.dtype, kernel.extents};
    switch (instruction.kind) {
      case Instruction::Kind::input:
        return inputs[argument];
      case Instruction::Kind::scalar:
        return constant(kernel.scalars[argument], kernel.extents, stop);
      case Instruction::Kind::counter:
        return apply(kernel.counters[argument], type, {}, stop);
      case Instruction::Kind::map:
        break;
    }
    std::vector<N> operands;
    for (std::size_t index = 0; index < info(instruction.op).arity; ++index) {
      operands.push_back(earlier[instruction.operands[index]]);
    }
    return apply(Map{instruction.op}, type, operands, stop);
  }
};

}  // namespace ricci::core
