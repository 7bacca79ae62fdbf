#include "expr/entries/arithmetic.hpp"

#include <cmath>

#include "expr/build.hpp"

namespace ricci::core {

NodePtr make_number(const Scalar& value, Shape shape, Device device) {
  constexpr double exact_below = 0x1p53;
  if (value.dtype() == DType::float64) {
    const auto number = value.as<double>();
    if (std::abs(number) < exact_below && number == std::trunc(number) && value != Scalar::of(-0.0)) {
      return make_exact(std::to_string(value.as<std::int64_t>()), std::move(shape), device);
    }
  }
  return make_constant(value, std::move(shape), device);
}

NodePtr make_whole_like(std::int64_t value, const GraphNode& like) {
  return make_number(Scalar::of(value).cast(like.dtype()), like.shape(), like.device());
}

bool is_whole_leaf(const GraphNode& node, std::int64_t value) {
  if (const auto* fill = std::get_if<Fill>(&node.primitive())) {
    return fill->value.as<std::complex<double>>() == static_cast<double>(value);
  }
  const auto* exact = std::get_if<Exact>(&node.primitive());
  return exact != nullptr && exact->text == std::to_string(value);
}

NodePtr sparse_add(const NodePtr& left, const NodePtr& right) {
  if (is_whole_leaf(*left, 0)) {
    return right;
  }
  return is_whole_leaf(*right, 0) ? left : make_map(Op::add, {left, right});
}

NodePtr sparse_subtract(const NodePtr& left, const NodePtr& right) {
  if (is_whole_leaf(*right, 0)) {
    return left;
  }
  return is_whole_leaf(*left, 0) ? make_map(Op::negative, {right}) : make_map(Op::subtract, {left, right});
}

NodePtr sparse_multiply(const NodePtr& left, const NodePtr& right) {
  if (is_whole_leaf(*left, 0) || is_whole_leaf(*right, 1)) {
    return left;
  }
  return is_whole_leaf(*right, 0) || is_whole_leaf(*left, 1) ? right : make_map(Op::multiply, {left, right});
}

NodePtr sparse_divide(const NodePtr& left, const NodePtr& right) {
  const bool is_left = is_whole_leaf(*right, 1) || (is_whole_leaf(*left, 0) && !is_whole_leaf(*right, 0));
  return is_left ? left : make_map(Op::divide, {left, right});
}

NodePtr sparse_fold(Op op, std::span<const NodePtr> operands) {
  NodePtr total = operands.front();
  for (const NodePtr& operand : operands.subspan(1)) {
    if (op == Op::add) {
      total = sparse_add(total, operand);
    } else {
      total = op == Op::multiply ? sparse_multiply(total, operand) : make_map(op, {total, operand});
    }
  }
  return total;
}

}  // namespace ricci::core
