#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "algebra/dtype.hpp"

namespace ricci::core {

/// The element-wise operations, in the order of op_table.
enum class Op : std::uint8_t {
  cast,
  negative,
  abs,
  sign,
  sqrt,
  cbrt,
  exp,
  exp2,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tan,
  arcsin,
  arccos,
  arctan,
  sinh,
  cosh,
  tanh,
  arcsinh,
  arccosh,
  arctanh,
  erf,
  erfc,
  erfinv,
  gamma,
  lgamma,
  digamma,
  floor,
  ceil,
  trunc,
  rint,
  isnan,
  isinf,
  isfinite,
  signbit,
  invert,
  imag,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  mod,
  fmod,
  power,
  minimum,
  maximum,
  arctan2,
  hypot,
  copysign,
  polygamma,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  left_shift,
  right_shift,
  gcd,
  complex,
  threefry,
  where,
};

/// How the dtype that an operation computes in follows from its operands' common dtype.
enum class TypeRule : std::uint8_t {
  any,         ///< That dtype.
  number,      ///< That dtype; bool is refused.
  counting,    ///< That dtype; bool counts as an integer.
  floating,    ///< The smallest floating dtype that holds it.
  quotient,    ///< That dtype if floating, else float64.
  rounding,    ///< That dtype; only floats change.
  predicate,   ///< As floating, giving bool.
  comparison,  ///< That dtype, giving bool.
  bitwise,     ///< That dtype; floats are refused.
  integer,     ///< As counting; floats are refused.
  part,        ///< Complex, giving its real dtype.
  pair,        ///< float32 or float64, giving the complex dtype.
  word,        ///< uint64.
  selection,   ///< The first operand is bool, and takes no part in the common dtype.
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::size_t arity;
  TypeRule rule;
  int cost;               ///< Roughly, in additions. The planner weighs recomputing against storing with it.
  std::string_view help;  ///< Empty if no built-in has the operation's name.
  std::string_view example;
};

inline constexpr std::array op_table = std::to_array<OpInfo>({
    {Op::cast, "cast", 1, TypeRule::any, 1},
    {Op::negative, "negative", 1, TypeRule::number, 1},
    {Op::abs, "abs", 1, TypeRule::any, 1, "The absolute value.", "abs([-2, 3])  # [2, 3]"},
    {Op::sign, "sign", 1, TypeRule::number, 1, "-1, 0 or 1.", "sign([-2.5, 0, 3])  # [-1.0, 0.0, 1.0]"},
    {Op::sqrt, "sqrt", 1, TypeRule::floating, 4, "The square root.", "sqrt([4, 9])  # [2.0, 3.0]"},
    {Op::cbrt, "cbrt", 1, TypeRule::floating, 20, "The cube root.", "cbrt(-8)  # -2.0"},
    {Op::exp, "exp", 1, TypeRule::floating, 10, "e to the power x.", "exp(1)  # 2.71828"},
    {Op::exp2, "exp2", 1, TypeRule::floating, 10, "2 to the power x.", "exp2(10)  # 1024.0"},
    {Op::expm1, "expm1", 1, TypeRule::floating, 20, "exp(x) - 1, accurate near 0.", "expm1(1e-20)  # 1e-20"},
    {Op::log, "log", 1, TypeRule::floating, 20, "The natural logarithm.", "log(e)  # 1.0"},
    {Op::log2, "log2", 1, TypeRule::floating, 20, "The logarithm to base 2.", "log2(8)  # 3.0"},
    {Op::log10, "log10", 1, TypeRule::floating, 20, "The logarithm to base 10.", "log10(1000)  # 3.0"},
    {Op::log1p, "log1p", 1, TypeRule::floating, 20, "log(1 + x), accurate near 0.", "log1p(1e-20)  # 1e-20"},
    {Op::sin, "sin", 1, TypeRule::floating, 20, "The sine of an angle in radians.", "sin(pi / 6)  # 0.5"},
    {Op::cos, "cos", 1, TypeRule::floating, 20, "The cosine of an angle in radians.", "cos(pi / 3)  # 0.5"},
    {Op::tan, "tan", 1, TypeRule::floating, 20, "The tangent of an angle in radians.", "tan(pi / 4)  # 1.0"},
    {Op::arcsin, "arcsin", 1, TypeRule::floating, 20, "The inverse sine, in radians.", "arcsin(1)  # pi / 2"},
    {Op::arccos, "arccos", 1, TypeRule::floating, 20, "The inverse cosine, in radians.", "arccos(-1)  # pi"},
    {Op::arctan, "arctan", 1, TypeRule::floating, 20, "The inverse tangent, in radians.",
     "arctan(1)  # pi / 4"},
    {Op::sinh, "sinh", 1, TypeRule::floating, 40, "The hyperbolic sine.", "sinh(log(2))  # 0.75"},
    {Op::cosh, "cosh", 1, TypeRule::floating, 40, "The hyperbolic cosine.", "cosh(log(2))  # 1.25"},
    {Op::tanh, "tanh", 1, TypeRule::floating, 40, "The hyperbolic tangent.", "tanh(log(2))  # 0.6"},
    {Op::arcsinh, "arcsinh", 1, TypeRule::floating, 40, "The inverse hyperbolic sine.",
     "arcsinh(0.75)  # log(2)"},
    {Op::arccosh, "arccosh", 1, TypeRule::floating, 40, "The inverse hyperbolic cosine.",
     "arccosh(1.25)  # log(2)"},
    {Op::arctanh, "arctanh", 1, TypeRule::floating, 40, "The inverse hyperbolic tangent.",
     "arctanh(0.6)  # log(2)"},
    {Op::erf, "erf", 1, TypeRule::floating, 40, "The error function.", "erf(1)  # 0.842701"},
    {Op::erfc, "erfc", 1, TypeRule::floating, 40, "1 - erf(x), accurate for large x.",
     "erfc(10)  # 2.08849e-45"},
    {Op::erfinv, "erfinv", 1, TypeRule::floating, 60, "The inverse of the error function.",
     "erfinv(0.5)  # 0.476936"},
    {Op::gamma, "gamma", 1, TypeRule::floating, 100, "The gamma function.", "gamma(5)  # 24.0"},
    {Op::lgamma, "lgamma", 1, TypeRule::floating, 100, "log(abs(gamma(x))).", "lgamma(5)  # log(24)"},
    {Op::digamma, "digamma", 1, TypeRule::floating, 100, "The derivative of lgamma.",
     "digamma(1)  # -0.577216"},
    {Op::floor, "floor", 1, TypeRule::rounding, 1, "The nearest whole number downwards.",
     "floor([-1.5, 1.5])  # [-2.0, 1.0]"},
    {Op::ceil, "ceil", 1, TypeRule::rounding, 1, "The nearest whole number upwards.",
     "ceil([-1.5, 1.5])  # [-1.0, 2.0]"},
    {Op::trunc, "trunc", 1, TypeRule::rounding, 1, "The nearest whole number towards zero.",
     "trunc([-1.5, 1.5])  # [-1.0, 1.0]"},
    {Op::rint, "rint", 1, TypeRule::floating, 1, "The nearest whole number, with halves to even.",
     "rint([0.5, 1.5])  # [0.0, 2.0]"},
    {Op::isnan, "isnan", 1, TypeRule::predicate, 1, "Whether x is NaN.", "isnan([1, nan])  # [False, True]"},
    {Op::isinf, "isinf", 1, TypeRule::predicate, 1, "Whether x is inf or -inf.",
     "isinf([1, -inf])  # [False, True]"},
    {Op::isfinite, "isfinite", 1, TypeRule::predicate, 1, "Whether x is neither infinite nor NaN.",
     "isfinite([1, inf, nan])  # [True, False, False]"},
    {Op::signbit, "signbit", 1, TypeRule::predicate, 1, "Whether the sign bit is set, as it is for -0.0.",
     "signbit([-0.0, 0.0])  # [True, False]"},
    {Op::invert, "invert", 1, TypeRule::bitwise, 1},
    {Op::imag, "imag", 1, TypeRule::part, 1},
    {Op::add, "add", 2, TypeRule::any, 1},
    {Op::subtract, "subtract", 2, TypeRule::number, 1},
    {Op::multiply, "multiply", 2, TypeRule::any, 1},
    {Op::divide, "divide", 2, TypeRule::quotient, 4},
    {Op::floor_divide, "floor_divide", 2, TypeRule::counting, 40},
    {Op::mod, "mod", 2, TypeRule::counting, 40, "x % y: the remainder with the sign of y.",
     "mod(-7, 3)  # 2"},
    {Op::fmod, "fmod", 2, TypeRule::counting, 40, "The remainder with the sign of x.", "fmod(-7, 3)  # -1"},
    {Op::power, "power", 2, TypeRule::counting, 40, "x to the power y.", "power([2, 3], 2)  # [4, 9]"},
    {Op::minimum, "minimum", 2, TypeRule::any, 1, "The smaller of x and y, or NaN if either is.",
     "minimum([1, 5], 3)  # [1, 3]"},
    {Op::maximum, "maximum", 2, TypeRule::any, 1, "The larger of x and y, or NaN if either is.",
     "maximum([1, 5], 3)  # [3, 5]"},
    {Op::arctan2, "arctan2", 2, TypeRule::floating, 40, "The angle of the point (x, y), in radians.",
     "arctan2(1, 0)  # pi / 2"},
    {Op::hypot, "hypot", 2, TypeRule::floating, 20, "sqrt(x^2 + y^2), without overflow.",
     "hypot(3, 4)  # 5.0"},
    {Op::copysign, "copysign", 2, TypeRule::floating, 1, "The size of x with the sign of y.",
     "copysign(3, -1)  # -3.0"},
    {Op::polygamma, "polygamma", 2, TypeRule::floating, 200, "Digamma's derivative of order x, at y.",
     "polygamma(1, 0.5)  # pi^2 / 2"},
    {Op::less, "less", 2, TypeRule::comparison, 1},
    {Op::less_equal, "less_equal", 2, TypeRule::comparison, 1},
    {Op::greater, "greater", 2, TypeRule::comparison, 1},
    {Op::greater_equal, "greater_equal", 2, TypeRule::comparison, 1},
    {Op::equal, "equal", 2, TypeRule::comparison, 1},
    {Op::not_equal, "not_equal", 2, TypeRule::comparison, 1},
    {Op::bitwise_and, "bitwise_and", 2, TypeRule::bitwise, 1},
    {Op::bitwise_or, "bitwise_or", 2, TypeRule::bitwise, 1},
    {Op::bitwise_xor, "bitwise_xor", 2, TypeRule::bitwise, 1, "The bits set in exactly one of x and y.",
     "bitwise_xor(12, 10)  # 6"},
    {Op::left_shift, "left_shift", 2, TypeRule::integer, 1},
    {Op::right_shift, "right_shift", 2, TypeRule::integer, 1},
    {Op::gcd, "gcd", 2, TypeRule::integer, 60, "The greatest common divisor.", "gcd([12, 9], 8)  # [4, 1]"},
    {Op::complex, "complex", 2, TypeRule::pair, 1},
    {Op::threefry, "threefry", 2, TypeRule::word, 30},
    {Op::where, "where", 3, TypeRule::selection, 1,
     "x where the condition holds, else y. With no x and y, it is nonzero(condition).",
     "where([True, False], 1, [5, 6])  # [1, 6]"},
});

inline constexpr std::size_t max_arity = 3;

constexpr const OpInfo& info(Op op) {
  return op_table[static_cast<std::size_t>(op)];
}

/// Whether `op` has a meaning for operands of `dtype`. Every dtype that `compute_dtype` gives is one, but for
/// the rounding of integers and bools.
constexpr bool is_defined_on(Op op, DType dtype) {
  switch (info(op).rule) {
    case TypeRule::number:
    case TypeRule::counting:
      return dtype != DType::bool_;
    case TypeRule::floating:
    case TypeRule::quotient:
    case TypeRule::rounding:
    case TypeRule::predicate:
      return is_inexact(dtype);
    case TypeRule::bitwise:
      return !is_inexact(dtype);
    case TypeRule::integer:
      return is_integer(dtype);
    case TypeRule::part:
      return is_complex(dtype);
    case TypeRule::pair:
      return is_floating(dtype) && !is_half(dtype);
    case TypeRule::word:
      return dtype == DType::uint64;
    default:
      return true;
  }
}

/// Whether back ends implement `op` on operands of `dtype`. They only move and convert halves, and know
/// complex numbers as a ring: the rest is composed of real operations when the graph is built.
constexpr bool computes_in(Op op, DType dtype) {
  if (op == Op::cast || op == Op::where) {
    return true;
  }
  if (is_complex(dtype)) {
    return op == Op::negative || op == Op::add || op == Op::subtract || op == Op::multiply || op == Op::imag;
  }
  return !is_half(dtype) && is_defined_on(op, dtype);
}

/// The dtype to which operands of dtype `common` are cast. Fails if the operation refuses them.
DType compute_dtype(Op op, DType common);

constexpr DType result_dtype(Op op, DType computed_in) {
  switch (info(op).rule) {
    case TypeRule::predicate:
    case TypeRule::comparison:
      return DType::bool_;
    case TypeRule::part:
      return real_dtype(computed_in);
    case TypeRule::pair:
      return computed_in == DType::float32 ? DType::complex64 : DType::complex128;
    default:
      return computed_in;
  }
}

}  // namespace ricci::core
