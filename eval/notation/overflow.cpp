#include "eval/notation/overflow.hpp"

#include <algorithm>
#include <cmath>

#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"

namespace ricci::core::notation {

double bound_after(std::optional<Operator> op, const Bounds& operands) {
  const double left = operands.front();
  const double right = operands.back();
  if (op == Operator::multiply) {
    return left == 0 || right == 0 ? 0 : left * right;
  }
  if (op == Operator::power) {
    return std::pow(std::max(left, 1.0), right);
  }
  if (op == Operator::shift_left) {
    return std::max(left, 1.0) * std::exp2(right);
  }
  if (op == Operator::modulo) {
    return right;
  }
  return op == Operator::add || op == Operator::subtract ? left + right : 2 * std::ranges::max(operands) + 1;
}

void refuse_overflow(Context& context, Operator op, const Value& left, const Value& right) {
  constexpr std::array growing{Operator::add, Operator::subtract, Operator::multiply, Operator::power,
                               Operator::shift_left};
  if (std::ranges::count(growing, op) == 0) {
    return;
  }
  const std::optional<Device> device = device_among(std::array{left, right});
  const Term x(context, to_tensor(context, left, DType::float64, device));
  const Term y(context, to_tensor(context, right, DType::float64, device));
  const Term estimate = op == Operator::shift_left
                            ? x * y.map(Op::exp2)
                            : Term(context, tensor_operator(context, op, x, y).as<NodePtr>());
  if (any_true(context, estimate.map(Op::abs).map(Op::greater_equal, 0x1p63).node())) {
    fail(ErrorKind::value,
         "an integer computed from indices must fit in 64 bits: make one side a float, as in 2.0^k");
  }
}

}  // namespace ricci::core::notation
