#pragma once

#include "eval/number/arithmetic.hpp"
#include "eval/number/small.hpp"
#include "expr/graph.hpp"

namespace ricci::core::quick {

/// Points at an int64, at a float64, or at neither.
struct SmallNumber {
  const std::int64_t* integer = nullptr;
  const double* real = nullptr;

  [[gnu::always_inline]] static SmallNumber in(const Value& value) {
    return {value.get_if<std::int64_t>(), value.get_if<double>()};
  }

  /// Of a tensor's element.
  static SmallNumber in(const Scalar& element) {
    return {element.dtype() == DType::int64 ? reinterpret_cast<const std::int64_t*>(element.data()) : nullptr,
            element.dtype() == DType::float64 ? reinterpret_cast<const double*>(element.data()) : nullptr};
  }

  /// False unless a float64 holds it exactly.
  [[gnu::always_inline]] bool read(double& out) const {
    if (real != nullptr) {
      out = *real;
      return true;
    }
    out = integer != nullptr ? static_cast<double>(*integer) : 0;
    return integer != nullptr && is_exact_as_double(*integer);
  }
};

/// Gives `left op right` to `take`, and returns what that does. False, with nothing done, unless the result
/// is an int64, a float64 or the bool of a comparison.
template <class Take>
[[gnu::always_inline]] inline bool calculate(Operator op, SmallNumber left, SmallNumber right,
                                             const Take& take) {
  const bool compares = is_ordering(op) || is_equality(op);
  if (left.integer != nullptr && right.integer != nullptr && op != Operator::divide) {
    if (compares) {
      return take(order_satisfies(*left.integer <=> *right.integer, op));
    }
    const std::optional<std::int64_t> result = small_arithmetic(op, *left.integer, *right.integer);
    return result && take(*result);
  }
  double a = 0;
  double b = 0;
  if (!left.read(a) || !right.read(b)) {
    return false;
  }
  if (compares) {
    return take(order_satisfies(a <=> b, op));
  }
  const std::optional<double> result = small_arithmetic(op, a, b);
  return result && take(*result);
}

template <class Take>
[[gnu::always_inline]] inline bool calculate(Operator op, const Value& left, const Value& right,
                                             const Take& take) {
  return calculate(op, SmallNumber::in(left), SmallNumber::in(right), take);
}

}  // namespace ricci::core::quick
