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
  gamma,
  lgamma,
  floor,
  ceil,
  trunc,
  rint,
  isnan,
  isinf,
  isfinite,
  signbit,
  invert,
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
  shift,       ///< As counting; floats are refused.
  selection,   ///< The first operand is bool, and takes no part in the common dtype.
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::size_t arity;
  TypeRule rule;
  int cost;               ///< Roughly, in additions. The planner weighs recomputing against storing with it.
  std::string_view help;  ///< Empty if only an operator or a cast reaches the operation.
};

inline constexpr std::array op_table = std::to_array<OpInfo>({
    {Op::cast, "cast", 1, TypeRule::any, 1, ""},
    {Op::negative, "negative", 1, TypeRule::number, 1, ""},
    {Op::abs, "abs", 1, TypeRule::any, 1, "The absolute value."},
    {Op::sign, "sign", 1, TypeRule::number, 1, "-1, 0 or 1."},
    {Op::sqrt, "sqrt", 1, TypeRule::floating, 4, "The square root."},
    {Op::cbrt, "cbrt", 1, TypeRule::floating, 20, "The cube root."},
    {Op::exp, "exp", 1, TypeRule::floating, 10, "e to the power x."},
    {Op::exp2, "exp2", 1, TypeRule::floating, 10, "2 to the power x."},
    {Op::expm1, "expm1", 1, TypeRule::floating, 20, "exp(x) - 1, accurate near 0."},
    {Op::log, "log", 1, TypeRule::floating, 20, "The natural logarithm."},
    {Op::log2, "log2", 1, TypeRule::floating, 20, "The logarithm to base 2."},
    {Op::log10, "log10", 1, TypeRule::floating, 20, "The logarithm to base 10."},
    {Op::log1p, "log1p", 1, TypeRule::floating, 20, "log(1 + x), accurate near 0."},
    {Op::sin, "sin", 1, TypeRule::floating, 20, "The sine of an angle in radians."},
    {Op::cos, "cos", 1, TypeRule::floating, 20, "The cosine of an angle in radians."},
    {Op::tan, "tan", 1, TypeRule::floating, 20, "The tangent of an angle in radians."},
    {Op::arcsin, "arcsin", 1, TypeRule::floating, 20, "The inverse sine, in radians."},
    {Op::arccos, "arccos", 1, TypeRule::floating, 20, "The inverse cosine, in radians."},
    {Op::arctan, "arctan", 1, TypeRule::floating, 20, "The inverse tangent, in radians."},
    {Op::sinh, "sinh", 1, TypeRule::floating, 40, "The hyperbolic sine."},
    {Op::cosh, "cosh", 1, TypeRule::floating, 40, "The hyperbolic cosine."},
    {Op::tanh, "tanh", 1, TypeRule::floating, 40, "The hyperbolic tangent."},
    {Op::arcsinh, "arcsinh", 1, TypeRule::floating, 40, "The inverse hyperbolic sine."},
    {Op::arccosh, "arccosh", 1, TypeRule::floating, 40, "The inverse hyperbolic cosine."},
    {Op::arctanh, "arctanh", 1, TypeRule::floating, 40, "The inverse hyperbolic tangent."},
    {Op::erf, "erf", 1, TypeRule::floating, 40, "The error function."},
    {Op::erfc, "erfc", 1, TypeRule::floating, 40, "1 - erf(x), accurate for large x."},
    {Op::gamma, "gamma", 1, TypeRule::floating, 100, "The gamma function."},
    {Op::lgamma, "lgamma", 1, TypeRule::floating, 100, "log(abs(gamma(x)))."},
    {Op::floor, "floor", 1, TypeRule::rounding, 1, "The nearest whole number downwards."},
    {Op::ceil, "ceil", 1, TypeRule::rounding, 1, "The nearest whole number upwards."},
    {Op::trunc, "trunc", 1, TypeRule::rounding, 1, "The nearest whole number towards zero."},
    {Op::rint, "rint", 1, TypeRule::floating, 1, "The nearest whole number, with halves to even."},
    {Op::isnan, "isnan", 1, TypeRule::predicate, 1, "Whether x is NaN."},
    {Op::isinf, "isinf", 1, TypeRule::predicate, 1, "Whether x is inf or -inf."},
    {Op::isfinite, "isfinite", 1, TypeRule::predicate, 1, "Whether x is neither infinite nor NaN."},
    {Op::signbit, "signbit", 1, TypeRule::predicate, 1, "Whether the sign bit is set, as it is for -0.0."},
    {Op::invert, "invert", 1, TypeRule::bitwise, 1, ""},
    {Op::add, "add", 2, TypeRule::any, 1, ""},
    {Op::subtract, "subtract", 2, TypeRule::number, 1, ""},
    {Op::multiply, "multiply", 2, TypeRule::any, 1, ""},
    {Op::divide, "divide", 2, TypeRule::quotient, 4, ""},
    {Op::floor_divide, "floor_divide", 2, TypeRule::counting, 40, ""},
    {Op::mod, "mod", 2, TypeRule::counting, 40, "x % y: the remainder with the sign of y."},
    {Op::fmod, "fmod", 2, TypeRule::counting, 40, "The remainder with the sign of x."},
    {Op::power, "power", 2, TypeRule::counting, 40, "x to the power y."},
    {Op::minimum, "minimum", 2, TypeRule::any, 1, "The smaller of x and y, or NaN if either is."},
    {Op::maximum, "maximum", 2, TypeRule::any, 1, "The larger of x and y, or NaN if either is."},
    {Op::arctan2, "arctan2", 2, TypeRule::floating, 40, "The angle of the point (y, x), in radians."},
    {Op::hypot, "hypot", 2, TypeRule::floating, 20, "sqrt(x^2 + y^2), without overflow."},
    {Op::copysign, "copysign", 2, TypeRule::floating, 1, "The size of x with the sign of y."},
    {Op::less, "less", 2, TypeRule::comparison, 1, ""},
    {Op::less_equal, "less_equal", 2, TypeRule::comparison, 1, ""},
    {Op::greater, "greater", 2, TypeRule::comparison, 1, ""},
    {Op::greater_equal, "greater_equal", 2, TypeRule::comparison, 1, ""},
    {Op::equal, "equal", 2, TypeRule::comparison, 1, ""},
    {Op::not_equal, "not_equal", 2, TypeRule::comparison, 1, ""},
    {Op::bitwise_and, "bitwise_and", 2, TypeRule::bitwise, 1, ""},
    {Op::bitwise_or, "bitwise_or", 2, TypeRule::bitwise, 1, ""},
    {Op::bitwise_xor, "bitwise_xor", 2, TypeRule::bitwise, 1, "The bits set in exactly one of x and y."},
    {Op::left_shift, "left_shift", 2, TypeRule::shift, 1, ""},
    {Op::right_shift, "right_shift", 2, TypeRule::shift, 1, ""},
    {Op::where, "where", 3, TypeRule::selection, 1, "x where the condition holds, else y."},
});

inline constexpr std::size_t max_arity = 3;

constexpr const OpInfo& info(Op op) {
  return op_table[static_cast<std::size_t>(op)];
}

/// Whether back ends define `op` on operands of `dtype`. Every dtype that `compute_dtype` gives is one.
constexpr bool computes_in(Op op, DType dtype) {
  switch (info(op).rule) {
    case TypeRule::number:
    case TypeRule::counting:
      return dtype != DType::bool_;
    case TypeRule::floating:
    case TypeRule::quotient:
    case TypeRule::rounding:
    case TypeRule::predicate:
      return is_floating(dtype);
    case TypeRule::bitwise:
      return !is_floating(dtype);
    case TypeRule::shift:
      return is_integer(dtype);
    default:
      return true;
  }
}

/// The dtype to which operands of dtype `common` are cast. Fails if the operation refuses them.
DType compute_dtype(Op op, DType common);

constexpr DType result_dtype(Op op, DType computed_in) {
  const TypeRule rule = info(op).rule;
  return rule == TypeRule::predicate || rule == TypeRule::comparison ? DType::bool_ : computed_in;
}

}  // namespace ricci::core
