#include "session/compile/recording.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ricci::core {
namespace {

using Id = Recording::Id;
using Operation = Recording::Operation;

/// Infinite for any operation on integers that is not known to be safe.
double magnitude_of(const Operation& operation, const std::vector<double>& magnitudes) {
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  if (operation.dtype != DType::int64) {
    return operation.dtype == DType::bool_ ? 1 : unbounded;
  }
  if (operation.kind == Operation::Kind::constant) {
    return std::abs(static_cast<double>(std::bit_cast<std::int64_t>(operation.bits)));
  }
  const double x = magnitudes[operation.operands[operation.op == Op::where ? 1 : 0]];
  const double y = magnitudes[operation.operands.back()];
  constexpr std::array choices{Op::cast,  Op::negative, Op::abs,    Op::sign,
                               Op::where, Op::minimum,  Op::maximum};
  if (std::ranges::count(choices, operation.op) != 0) {
    return std::max(x, y);
  }
  if (operation.op == Op::add || operation.op == Op::subtract) {
    return x + y;
  }
  return operation.op == Op::multiply ? x * y : unbounded;
}

/// Of a float64 constant, if multiplying by that is exactly dividing by it.
std::optional<double> exact_reciprocal(const Operation& divisor) {
  const auto value = std::bit_cast<double>(divisor.bits);
  int exponent = 0;
  const bool is_exact = divisor.kind == Operation::Kind::constant &&
                        std::abs(std::frexp(value, &exponent)) == 0.5 && std::isnormal(1 / value);
  return is_exact ? std::optional(1 / value) : std::nullopt;
}

}  // namespace

void refuse_to_record() {
  fail(ErrorKind::type, "this cannot be recorded");
}

Id Recording::add(const Operation& operation) {
  if (const auto known = ids.find(operation); known != ids.end()) {
    return known->second;
  }
  if (const std::optional<Id> simpler = simplified(operation)) {
    return *simpler;
  }
  const double magnitude = magnitude_of(operation, magnitudes);
  if (operations.size() == max_operations ||
      (operation.dtype == DType::int64 && !(magnitude < integer_bound))) {
    refuse_to_record();
  }
  magnitudes.push_back(magnitude);
  operations.push_back(operation);
  return ids[operation] = static_cast<Id>(operations.size() - 1);
}

Id Recording::constant(double value) {
  return add({.kind = Operation::Kind::constant, .bits = std::bit_cast<std::uint64_t>(value)});
}

Id Recording::constant(bool truth) {
  return add({.kind = Operation::Kind::constant, .dtype = DType::bool_, .bits = truth ? 1U : 0U});
}

Id Recording::map(Op op, std::vector<Id> operands) {
  const DType dtype = result_dtype(op, operations[operands.back()].dtype);
  return add({.kind = Operation::Kind::map, .dtype = dtype, .op = op, .operands = std::move(operands)});
}

bool Recording::is_whole() const {
  return std::ranges::count(branches, Branch::Kind::unknown, &Branch::kind) == 0;
}

std::optional<Id> Recording::simplified(const Operation& operation) {
  if (operation.kind != Operation::Kind::map) {
    return std::nullopt;
  }
  const std::vector<Id>& operands = operation.operands;
  if (operation.op == Op::divide) {
    if (const std::optional<double> reciprocal = exact_reciprocal(operations[operands[1]])) {
      return map(Op::multiply, {operands[0], constant(*reciprocal)});
    }
  }
  if (operation.op == Op::where && operands[1] == operands[2]) {
    return operands[1];
  }
  if (operation.op == Op::where && operands[1] == constant(true) && operands[2] == constant(false)) {
    return operands[0];
  }
  return std::nullopt;
}

}  // namespace ricci::core
