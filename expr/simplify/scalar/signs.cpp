#include <cmath>
#include <limits>
#include <numbers>

#include "expr/simplify/scalar/arithmetic.hpp"

namespace ricci::core::canonical {
namespace {

constexpr Signs any;
constexpr Signs positive{false, false, true};
constexpr Signs nonnegative{false, true, true};
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

Signs signs_of(int sign) {
  return {(sign < 0), (sign == 0), (sign > 0)};
}

Signs either(Signs a, Signs b) {
  return {a.negative || b.negative, a.zero || b.zero, a.positive || b.positive};
}

Signs plus(Signs a, Signs b) {
  const bool may_cancel = (a.negative && b.positive) || (a.positive && b.negative);
  return {a.negative || b.negative, may_cancel || (a.zero && b.zero), a.positive || b.positive};
}

Signs times(Signs a, Signs b) {
  return {(a.negative && b.positive) || (a.positive && b.negative), a.zero || b.zero,
          (a.negative && b.negative) || (a.positive && b.positive)};
}

Signs power_signs(Term base, Term exponent) {
  const Signs signs = base->signs;
  const bool keeps_zero = signs.zero && exponent->signs.positive;
  if (exponent.is(Kind::number) && (exponent.number().is_even() || exponent.number().is_fractional())) {
    return {false, keeps_zero, true};
  }
  return {signs.negative, keeps_zero, signs.positive || !exponent.is_integer()};
}

/// The value of a product of modest powers of numbers, pi and e, which rounding barely changes.
double accurate_value(Term term) {
  constexpr double modest = 16;
  double value = 1;
  for (const auto& [base, exponent] : Factors(term)) {
    if (base.is(Kind::number) && exponent.is(Kind::number) && base.number().bits() <= modest) {
      value *= std::pow(base.number().approximate(), exponent.number().approximate());
    } else if (base.is(Kind::constant) && exponent.is(Kind::number) && exponent.number().bits() <= modest) {
      value *= std::pow(base == base.terms().pi() ? std::numbers::pi : std::numbers::e,
                        exponent.number().approximate());
    } else {
      return unknown;
    }
    if (!std::isnormal(value)) {
      return unknown;
    }
  }
  return value;
}

Signs sum_signs(Term sum) {
  Signs signs = signs_of(0);
  double value = sum->bits <= open_bits ? 0 : unknown;
  double size = 0;
  for (const auto& [term, weight] : sum.parts()) {
    signs = plus(signs, times(term->signs, weight->signs));
    const double addend = std::isnan(value) ? unknown : accurate_value(term) * weight.number().approximate();
    value += addend;
    size += std::abs(addend);
  }
  return std::abs(value) > 1e-9 * size ? signs_of(value < 0 ? -1 : 1) : signs;
}

Signs call_signs(Term call) {
  const Term x = call.operand();
  // clang-format off
  switch (call->op) {
    case Op::cosh: case Op::exp2: case Op::erfc: return positive;
    case Op::arccos: case Op::arccosh: case Op::hypot: return nonnegative;
    case Op::abs: return {false, x->signs.zero, true};
    case Op::sign: case Op::cbrt: case Op::expm1: case Op::log1p: case Op::erf: case Op::erfinv: return x->signs;
    case Op::sinh: case Op::tanh: case Op::arcsin: case Op::arctan: case Op::arcsinh: case Op::arctanh: return x->signs;
    case Op::log: case Op::log2: case Op::log10: return x.is(Kind::number) ? signs_of((x.number() - 1).sign()) : any;
    case Op::gamma: return x.is_positive() ? positive : any;
    case Op::maximum: return x.is_nonnegative() || call.operand(1).is_nonnegative() ? nonnegative : any;
    case Op::minimum: return either(x->signs, call.operand(1)->signs);
    case Op::where: return either(call.operand(1)->signs, call.operand(2)->signs);
    case Op::cast: return x->dtype == DType::bool_ ? nonnegative : any;
    default: return any;
  }
  // clang-format on
}

}  // namespace

Signs signs_of(Term term) {
  if (term->dtype != DType::float64) {
    return any;
  }
  switch (term->kind) {
    case Kind::number:
      return term.number().is_nan() ? any : signs_of(term.number().sign());
    case Kind::constant:
      return positive;
    case Kind::sum:
      return sum_signs(term);
    case Kind::product: {
      Signs signs = positive;
      for (const auto& [base, exponent] : term.parts()) {
        signs = times(signs, power_signs(base, exponent));
      }
      return signs;
    }
    case Kind::call:
      return call_signs(term);
    default:
      return any;
  }
}

}  // namespace ricci::core::canonical
