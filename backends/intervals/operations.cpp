#include "backends/intervals/operations.hpp"

#include <cmath>
#include <optional>

#include "algebra/error.hpp"

namespace ricci::core::intervals {
namespace {

using Unary = int (*)(mpfi_ptr, mpfi_srcptr);
using Binary = int (*)(mpfi_ptr, mpfi_srcptr, mpfi_srcptr);
using Rounded = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using RoundedPair = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

constexpr double infinity = HUGE_VAL;

Interval number(const Interval& like, double value) {
  return {like.bits(), value, value};
}

Interval anything(const Interval& like) {
  Interval all(like.bits(), -infinity, infinity);
  all.may_be_undefined = true;
  return all;
}

Interval between(mpfr_srcptr low, mpfr_srcptr high) {
  Interval result(mpfr_get_prec(low));
  mpfi_interv_fr(result, low, high);
  return result;
}

Interval hull(const Interval& x, const Interval& y) {
  Interval result = x.is_empty() ? y : x;
  if (!x.is_empty() && !y.is_empty()) {
    mpfi_union(result, x, y);
  }
  result.may_be_undefined = x.may_be_undefined || y.may_be_undefined || x.is_empty() || y.is_empty();
  return result;
}

/// The part of x in a function's domain.
Interval within(const Interval& x, double low, double high) {
  if (mpfr_cmp_d(x.high(), low) < 0 || mpfr_cmp_d(x.low(), high) > 0) {
    return Interval(x.bits());
  }
  Interval part = x;
  mpfi_intersect(part, x, Interval(x.bits(), low, high));
  part.may_be_undefined = mpfr_cmp_d(x.low(), low) < 0 || mpfr_cmp_d(x.high(), high) > 0;
  return part;
}

Interval of(Unary function, const Interval& x) {
  Interval result = x;
  if (!x.is_empty()) {
    function(result, x);
  }
  return result;
}

/// MPFI gives NaN for such ends as inf - inf.
Interval of(Binary function, const Interval& x, const Interval& y) {
  Interval result(x.bits());
  if (x.is_empty() || y.is_empty()) {
    return result;
  }
  function(result, x, y);
  result.may_be_undefined = x.may_be_undefined || y.may_be_undefined;
  return result.is_empty() ? anything(x) : result;
}

Interval operator+(const Interval& x, const Interval& y) {
  return of(mpfi_add, x, y);
}

Interval operator-(const Interval& x, const Interval& y) {
  return of(mpfi_sub, x, y);
}

Interval operator*(const Interval& x, const Interval& y) {
  return &x == &y ? of(mpfi_sqr, x) : of(mpfi_mul, x, y);
}

Interval operator/(const Interval& x, const Interval& y) {
  Interval quotient = y.is_zero() ? anything(x) : of(mpfi_div, x, y);
  quotient.may_be_undefined = quotient.may_be_undefined || y.has_zero();
  return quotient;
}

/// Of a function that is least at `least` and greatest at `greatest`.
Interval at_ends(Rounded function, mpfr_srcptr least, mpfr_srcptr greatest) {
  Float low(mpfr_get_prec(least));
  Float high(mpfr_get_prec(least));
  function(low, least, MPFR_RNDD);
  function(high, greatest, MPFR_RNDU);
  return between(low, high);
}

Interval rising(Rounded function, const Interval& x) {
  Interval result = x.is_empty() ? x : at_ends(function, x.low(), x.high());
  result.may_be_undefined = x.may_be_undefined;
  return result;
}

/// Of a function that is monotonic in each operand.
Interval at_corners(RoundedPair function, const Interval& x, const Interval& y) {
  std::optional<Interval> all;
  for (const mpfr_srcptr first : {x.low(), x.high()}) {
    for (const mpfr_srcptr second : {y.low(), y.high()}) {
      // The upper end of an interval is -0, but stands for 0.
      Float base(x.bits());
      mpfr_setsign(base, first, mpfr_sgn(first) < 0 ? 1 : 0, MPFR_RNDN);
      Float low(x.bits());
      Float high(x.bits());
      const bool is_exact = function(low, base, second, MPFR_RNDD) == 0;
      mpfr_set(high, low, MPFR_RNDN);
      if (!is_exact) {
        mpfr_nextabove(high);
      }
      all = all ? hull(*all, between(low, high)) : between(low, high);
    }
  }
  return *all;
}

int sign_of(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  const int sign = mpfr_sgn(x);
  return mpfr_set_si(result, (sign > 0 ? 1 : 0) - (sign < 0 ? 1 : 0), rounding);
}

bool holds_integer(const Interval& x) {
  return mpfr_lessequal_p(rising(mpfr_rint_ceil, x).low(), x.high()) != 0;
}

Interval power(const Interval& x, const Interval& y) {
  if (y.is_point() && mpfr_integer_p(y.low()) != 0) {
    if (mpfr_sgn(y.low()) < 0) {
      return number(x, 1) / power(x, of(mpfi_neg, y));
    }
    const bool is_odd = !holds_integer(y / number(y, 2));
    return at_corners(mpfr_pow, is_odd ? x : of(mpfi_abs, x), y);
  }
  if (mpfr_sgn(x.low()) < 0 && holds_integer(y)) {
    const Interval sizes = at_corners(mpfr_pow, of(mpfi_abs, x), y);
    return hull(hull(sizes, of(mpfi_neg, sizes)), Interval(x.bits()));
  }
  const Interval base = within(x, 0, infinity);
  Interval result = base.is_empty() ? base : at_corners(mpfr_pow, base, y);
  result.may_be_undefined = base.may_be_undefined;
  return result;
}

/// Reducing an argument takes as many bits of pi as its exponent has.
Interval periodic(Unary function, const Interval& x, double reach) {
  constexpr mpfr_exp_t most_exponent = 1 << 18;
  const auto is_huge = [](mpfr_srcptr end) {
    return mpfr_zero_p(end) == 0 && mpfr_get_exp(end) > most_exponent;
  };
  if (!x.is_bounded() || is_huge(x.low()) || is_huge(x.high())) {
    return {x.bits(), -reach, reach};
  }
  return of(function, x);
}

Interval pi_like(const Interval& like) {
  Interval pi(like.bits());
  mpfi_const_pi(pi);
  return pi;
}

Interval angle(const Interval& y, const Interval& x) {
  const Interval pi = pi_like(x);
  if (mpfr_sgn(x.low()) > 0) {
    return of(mpfi_atan, y / x);
  }
  if (!y.has_zero()) {
    return pi * number(x, mpfr_sgn(y.low()) > 0 ? 0.5 : -0.5) - of(mpfi_atan, x / y);
  }
  if (y.is_zero() && (x.is_zero() || !x.has_zero())) {
    return x.is_zero() ? x : pi;
  }
  return hull(pi, of(mpfi_neg, pi));
}

bool meets_pole_of_gamma(const Interval& x) {
  return (mpfr_sgn(x.low()) < 0 || x.is_zero()) && holds_integer(within(x, -infinity, 0));
}

int log_of_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

/// It is convex between poles, so it lies under its chord and over its tangents.
Interval log_gamma(const Interval& x) {
  const Interval first = at_ends(log_of_gamma, x.low(), x.low());
  const Interval ends = hull(first, at_ends(log_of_gamma, x.high(), x.high()));
  const Interval slopes = rising(mpfr_digamma, x);
  if (!slopes.has_zero()) {
    return ends;
  }
  const Interval tangent = first + between(slopes.low(), slopes.low()) * (x - between(x.low(), x.low()));
  const Interval all = between(hull(ends, tangent).low(), ends.high());
  constexpr double under_least_for_positive = -0.12148629053585;
  return mpfr_sgn(x.low()) < 0 ? all
                               : between(within(all, under_least_for_positive, infinity).low(), all.high());
}

Interval gamma(const Interval& x) {
  const bool is_negative = mpfr_sgn(x.low()) < 0 && !holds_integer(rising(mpfr_rint_floor, x) / number(x, 2));
  const Interval size = of(mpfi_exp, log_gamma(x));
  return is_negative ? of(mpfi_neg, size) : size;
}

/// A remainder is no larger than its divisor, however little is known of the quotient.
Interval remainder(Rounded rounding, const Interval& x, const Interval& y, const Interval& sizes) {
  Interval result = x - y * rising(rounding, x / y);
  if (!result.is_empty()) {
    mpfi_intersect(result, result, sizes);
  }
  return result;
}

Interval truth(const Interval& like, bool may_hold, bool may_fail) {
  return {like.bits(), may_fail ? 0.0 : 1.0, may_hold ? 1.0 : 0.0};
}

/// Where an operand is NaN, only != holds.
Interval compared(Op op, const Interval& x, const Interval& y) {
  if (x.is_empty() || y.is_empty()) {
    return number(x, op == Op::not_equal ? 1 : 0);
  }
  const bool may_be_nan = x.may_be_undefined || y.may_be_undefined;
  const bool may_be_less = mpfr_less_p(x.low(), y.high()) != 0;
  const bool may_be_greater = mpfr_greater_p(x.high(), y.low()) != 0;
  const bool may_be_equal =
      mpfr_lessequal_p(x.low(), y.high()) != 0 && mpfr_lessequal_p(y.low(), x.high()) != 0;
  const bool may_differ = may_be_less || may_be_greater || may_be_nan;
  switch (op) {
    case Op::less:
      return truth(x, may_be_less, may_be_equal || may_be_greater || may_be_nan);
    case Op::less_equal:
      return truth(x, may_be_less || may_be_equal, may_be_greater || may_be_nan);
    case Op::greater:
      return compared(Op::less, y, x);
    case Op::greater_equal:
      return compared(Op::less_equal, y, x);
    case Op::equal:
      return truth(x, may_be_equal, may_differ);
    default:
      return truth(x, may_differ, may_be_equal);
  }
}

// clang-format off
/// Of operands that are not empty.
Interval computed(Op op, const Interval& x, const Interval& y) {
  switch (op) {
    case Op::negative: return of(mpfi_neg, x);
    case Op::abs: return of(mpfi_abs, x);
    case Op::sign: return rising(sign_of, x);
    case Op::sqrt: return of(mpfi_sqrt, within(x, 0, infinity));
    case Op::cbrt: return rising(mpfr_cbrt, x);
    case Op::exp: return of(mpfi_exp, x);
    case Op::exp2: return of(mpfi_exp2, x);
    case Op::expm1: return of(mpfi_expm1, x);
    case Op::log: return rising(mpfr_log, within(x, 0, infinity));
    case Op::log2: return rising(mpfr_log2, within(x, 0, infinity));
    case Op::log10: return rising(mpfr_log10, within(x, 0, infinity));
    case Op::log1p: return rising(mpfr_log1p, within(x, -1, infinity));
    case Op::sin: return periodic(mpfi_sin, x, 1);
    case Op::cos: return periodic(mpfi_cos, x, 1);
    case Op::tan: return periodic(mpfi_tan, x, infinity);
    case Op::arcsin: return of(mpfi_asin, within(x, -1, 1));
    case Op::arccos: return of(mpfi_acos, within(x, -1, 1));
    case Op::arctan: return of(mpfi_atan, x);
    case Op::sinh: return of(mpfi_sinh, x);
    case Op::cosh: return rising(mpfr_cosh, of(mpfi_abs, x));
    case Op::tanh: return of(mpfi_tanh, x);
    case Op::arcsinh: return of(mpfi_asinh, x);
    case Op::arccosh: return rising(mpfr_acosh, within(x, 1, infinity));
    case Op::arctanh: return rising(mpfr_atanh, within(x, -1, 1));
    case Op::erf: return rising(mpfr_erf, x);
    case Op::erfc: return at_ends(mpfr_erfc, x.high(), x.low());
    case Op::gamma: return meets_pole_of_gamma(x) ? anything(x) : gamma(x);
    case Op::lgamma: return meets_pole_of_gamma(x) ? anything(x) : log_gamma(x);
    case Op::digamma: return meets_pole_of_gamma(x) ? anything(x) : rising(mpfr_digamma, x);
    case Op::floor: return rising(mpfr_rint_floor, x);
    case Op::ceil: return rising(mpfr_rint_ceil, x);
    case Op::trunc: return rising(mpfr_rint_trunc, x);
    case Op::rint: return rising(mpfr_rint_roundeven, x);
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return x / y;
    case Op::floor_divide: return rising(mpfr_rint_floor, x / y);
    case Op::mod: return remainder(mpfr_rint_floor, x, y, hull(y, number(y, 0)));
    case Op::fmod: return remainder(mpfr_rint_trunc, x, y, hull(y, of(mpfi_neg, y)));
    case Op::power: return power(x, y);
    case Op::minimum: return at_corners(mpfr_min, x, y);
    case Op::maximum: return at_corners(mpfr_max, x, y);
    case Op::arctan2: return angle(x, y);
    case Op::hypot: return of(mpfi_sqrt, x * x + y * y);
    default: fail(ErrorKind::value, "evalf and bounds lack the operation {}", info(op).name);
  }
}
// clang-format on

}  // namespace

Interval enclose(Op op, const Interval& x, const Interval& y, const Interval& z) {
  if (op == Op::where) {
    if (x.is_zero() || !x.has_zero()) {
      return x.is_zero() ? z : y;
    }
    return hull(y, z);
  }
  if (info(op).rule == TypeRule::comparison) {
    return compared(op, x, y);
  }
  // Even NaN to the power 0 is 1, as is 1 to the power NaN.
  const bool may_be_one =
      op == Op::power && ((y.has_zero() && (x.is_empty() || x.may_be_undefined)) ||
                          ((x - number(x, 1)).has_zero() && (y.is_empty() || y.may_be_undefined)));
  Interval result = x.is_empty() || y.is_empty() ? Interval(x.bits()) : computed(op, x, y);
  result.may_be_undefined = result.may_be_undefined || x.may_be_undefined || y.may_be_undefined;
  return may_be_one ? hull(result, number(x, 1)) : result;
}

mpfr_prec_t most_bits_for(Op op) {
  constexpr mpfr_prec_t most_for_series = 4096;
  const bool is_series =
      op == Op::gamma || op == Op::lgamma || op == Op::digamma || op == Op::erf || op == Op::erfc;
  return is_series ? most_for_series : MPFR_PREC_MAX;
}

}  // namespace ricci::core::intervals
