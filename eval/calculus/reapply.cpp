#include <stdexcept>

#include "eval/calculus/levels.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/contraction.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/scan.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

Nodes all_of(const Operands& operands) {
  return {operands.data(), operands.size()};
}

NodePtr reapply(const OneOf<Data, Variable> auto& /*how*/, Reapplication& /*given*/) {
  throw std::logic_error("only its own node stands for this primitive");
}

NodePtr reapply(const OneOf<Count, Symbol, Exact, Identity> auto& how, Reapplication& given) {
  if (element_count(given.type.shape) == 0 && !std::same_as<decltype(how), const Symbol&>) {
    return make_zeros(given.type, given.device);
  }
  return std::make_shared<GraphNode>(how, given.type, given.device);
}

NodePtr reapply(const Fill& how, Reapplication& given) {
  return make_constant(how.value.cast(given.type.dtype), given.type.shape, given.device);
}

NodePtr reapply(const Length& how, Reapplication& given) {
  return make_length(*how.extent, given.device);
}

NodePtr reapply(const Map& how, Reapplication& given) {
  if (how.op == Op::cast) {
    return make_cast(given.operands[0], given.type.dtype);
  }
  std::array<Value, max_arity> operands;
  std::ranges::move(given.operands, operands.begin());
  return apply(given.context, how.op, {operands.data(), given.operands.size()}).as<NodePtr>();
}

NodePtr reapply(const View& how, Reapplication& given) {
  return read_part(given.context, given.operands[0], how, given.type.shape);
}

NodePtr reapply(const Reshape& /*how*/, Reapplication& given) {
  return make_reshape(given.operands[0], given.type.shape);
}

NodePtr reapply(const Reduce& how, Reapplication& given) {
  return reduce(how.op, given.operands[0], how.axes);
}

NodePtr reapply(const MatMul& /*how*/, Reapplication& given) {
  return make_matmul(given.operands[0], given.operands[1]);
}

NodePtr reapply(const Concatenate& how, Reapplication& given) {
  return make_concatenate(all_of(given.operands), how.axis);
}

NodePtr reapply(const Scan& how, Reapplication& given) {
  return make_scan(how.op, given.operands[0], how.axis);
}

NodePtr reapply(const Sort& how, Reapplication& given) {
  return make_node(how, given.type, std::move(given.operands));
}

NodePtr reapply(const Contract& how, Reapplication& given) {
  return contract(given.context, all_of(given.operands), how.operands, how.result);
}

NodePtr reapply(const Detach& /*how*/, Reapplication& given) {
  return detached(given.operands[0]);
}

NodePtr reapply(const Transfer& /*how*/, Reapplication& given) {
  return to_device(given.context, given.operands[0], given.device);
}

NodePtr reapply(const Write& how, Reapplication& given) {
  write_part(given.context, given.operands[0], how.view, given.operands[1]);
  return std::move(given.operands[0]);
}

}  // namespace

NodePtr reapply(const Primitive& primitive, Reapplication&& given) {
  return std::visit([&](const auto& how) { return reapply(how, given); }, primitive);
}

}  // namespace ricci::core
