#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "algebra/scalar_ops.hpp"
#include "expr/syntax.hpp"

// Arithmetic on int64 and float64. It is inlined, so that a caller with a fixed operator gets only its case.
namespace ricci::core {

constexpr bool is_exact_as_double(std::int64_t integer) {
  constexpr std::int64_t bound = std::int64_t{1} << std::numeric_limits<double>::digits;
  return -bound <= integer && integer <= bound;
}

inline std::optional<std::int64_t> small_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if ((exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) ||
        (exponent > 1 && __builtin_mul_overflow(base, base, &base))) {
      return std::nullopt;
    }
  }
  return result;
}

/// The everyday cases, whose result is an int64. Nothing for the rest.
[[gnu::always_inline]] inline std::optional<std::int64_t> small_arithmetic(Operator op, std::int64_t a,
                                                                           std::int64_t b) {
  const auto provided = [](bool valid, std::int64_t value) {
    return valid ? std::optional(value) : std::nullopt;
  };
  std::int64_t result = 0;
  bool overflowed = true;
  switch (op) {
    case Operator::add:
      overflowed = __builtin_add_overflow(a, b, &result);
      break;
    case Operator::subtract:
      overflowed = __builtin_sub_overflow(a, b, &result);
      break;
    case Operator::multiply:
      overflowed = __builtin_mul_overflow(a, b, &result);
      break;
    case Operator::floor_divide:
      return b > 0 ? std::optional(a / b - (a % b < 0 ? 1 : 0)) : std::nullopt;
    case Operator::modulo:
      return b > 0 ? std::optional(a % b + (a % b < 0 ? b : 0)) : std::nullopt;
    case Operator::power:
      return b >= 0 ? small_power(a, b) : std::nullopt;
    case Operator::shift_left:
      overflowed = b < 0 || b > 62 || __builtin_mul_overflow(a, std::int64_t{1} << b, &result);
      break;
    case Operator::shift_right:
      return provided(b >= 0, a >> std::clamp<std::int64_t>(b, 0, 63));
    case Operator::bit_and:
      return a & b;
    case Operator::bit_or:
      return a | b;
    default:
      break;
  }
  return provided(!overflowed, result);
}

/// Nothing for an operator that is not arithmetic on floats.
[[gnu::always_inline]] inline std::optional<double> small_arithmetic(Operator op, double a, double b) {
  switch (op) {
    case Operator::add:
      return a + b;
    case Operator::subtract:
      return a - b;
    case Operator::multiply:
      return a * b;
    case Operator::divide:
      return a / b;
    case Operator::floor_divide:
      return scalar::floor_divide(a, b);
    case Operator::modulo:
      return scalar::mod(a, b);
    case Operator::power:
      return std::pow(a, b);
    default:
      return std::nullopt;
  }
}

}  // namespace ricci::core
