#pragma once

#include <Random123/threefry.h>

#include <cmath>
#include <concepts>
#include <limits>
#include <numeric>
#include <type_traits>

#include "algebra/op.hpp"

// What each operation means on one element, as NumPy defines it. Every one is total: integers wrap, and an
// integer division by zero, which the evaluator refuses beforehand, gives 0.
namespace ricci::core::scalar {

/// The type in which T's arithmetic wraps instead of overflowing.
template <class T>
using Wrapping =
    std::conditional_t<std::integral<T>, std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>, T>;

template <class T>
constexpr T add(T x, T y) {
  return static_cast<T>(static_cast<Wrapping<T>>(x) + static_cast<Wrapping<T>>(y));
}

template <class T>
constexpr T subtract(T x, T y) {
  return static_cast<T>(static_cast<Wrapping<T>>(x) - static_cast<Wrapping<T>>(y));
}

template <class T>
constexpr T multiply(T x, T y) {
  return static_cast<T>(static_cast<Wrapping<T>>(x) * static_cast<Wrapping<T>>(y));
}

/// The schoolbook product, as NumPy's, and not C's recovery of infinities.
template <ComplexElement T>
constexpr T multiply(T x, T y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

template <class T>
constexpr T negative(T x) {
  return static_cast<T>(-static_cast<Wrapping<T>>(x));
}

template <class T>
constexpr T abs(T x) {
  if constexpr (std::floating_point<T>) {
    return std::abs(x);
  } else {
    return x < T{} ? negative(x) : x;
  }
}

template <class T>
constexpr T sign(T x) {
  const T otherwise = x == T{} ? T{} : x;
  const T unless_positive = x < T{} ? static_cast<T>(-1) : otherwise;
  return x > T{} ? T{1} : unless_positive;
}

template <class T>
constexpr T minimum(T x, T y) {
  const T smaller = x < y ? x : y;
  return x == x ? smaller : x;  // NOLINT(misc-redundant-expression): NaN
}

template <class T>
constexpr T maximum(T x, T y) {
  const T larger = x > y ? x : y;
  return x == x ? larger : x;  // NOLINT(misc-redundant-expression): NaN
}

template <class T>
T fmod(T x, T y) {
  if constexpr (std::floating_point<T>) {
    return std::fmod(x, y);
  } else {
    const bool could_trap = y == 0 || (std::is_signed_v<T> && y == static_cast<T>(-1));
    return could_trap ? T{} : static_cast<T>(x % y);
  }
}

template <class T>
T mod(T x, T y) {
  const T remainder = fmod(x, y);
  if (remainder == T{}) {
    return y < T{} ? negative(T{}) : T{};
  }
  return (remainder < T{}) != (y < T{}) ? add(remainder, y) : remainder;
}

template <std::integral T>
T floor_divide(T x, T y) {
  if (y == 0) {
    return 0;
  }
  if (std::is_signed_v<T> && y == static_cast<T>(-1)) {
    return negative(x);
  }
  return static_cast<T>(x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0));
}

/// Derived from the remainder, so that `x // y * y + x % y` is as near to x as it can be.
template <std::floating_point T>
T floor_divide(T x, T y) {
  if (y == 0) {
    return x / y;
  }
  const T remainder = std::fmod(x, y);
  const T borrow = remainder != 0 && (remainder < 0) != (y < 0) ? 1 : 0;
  const T quotient = (x - remainder) / y - borrow;
  if (quotient == 0) {
    return std::copysign(T{}, x / y);
  }
  const T whole = std::floor(quotient);
  return quotient - whole > T{0.5} ? whole + 1 : whole;
}

template <class T>
T power(T base, T exponent) {
  if constexpr (std::floating_point<T>) {
    return std::pow(base, exponent);
  } else {
    T result = 1;
    for (; exponent > 0; exponent /= 2) {
      result = exponent % 2 != 0 ? multiply(result, base) : result;
      base = multiply(base, base);
    }
    return result;
  }
}

template <class T>
constexpr bool shifts_everything_out(T count) {
  return static_cast<std::make_unsigned_t<T>>(count) >= 8 * sizeof(T);
}

template <class T>
constexpr T left_shift(T x, T count) {
  return shifts_everything_out(count) ? T{} : static_cast<T>(static_cast<Wrapping<T>>(x) << count);
}

template <class T>
constexpr T right_shift(T x, T count) {
  const T all_sign = x < T{} ? static_cast<T>(-1) : T{};
  return shifts_everything_out(count) ? all_sign : static_cast<T>(x >> count);
}

template <class T>
constexpr T invert(T x) {
  if constexpr (std::same_as<T, bool>) {
    return !x;
  } else {
    return static_cast<T>(~x);
  }
}

/// std::lgamma writes to a global.
template <class T>
T lgamma(T x) {
  int sign_of_gamma = 0;
  return static_cast<T>(::lgamma_r(x, &sign_of_gamma));
}

double erfinv(double x);
double digamma(double x);

/// NaN unless `order` is a whole number, 0 or more.
double polygamma(double order, double x);

template <class T>
constexpr T gcd(T x, T y) {
  using Size = std::make_unsigned_t<T>;
  return static_cast<T>(std::gcd(static_cast<Size>(abs(x)), static_cast<Size>(abs(y))));
}

/// The random word at `counter` of the stream `key`: Threefry 2x32 with 20 rounds, low halves first.
inline std::uint64_t threefry(std::uint64_t key, std::uint64_t counter) {
  const auto halves = [](std::uint64_t word) {
    return r123array2x32{{static_cast<std::uint32_t>(word), static_cast<std::uint32_t>(word >> 32)}};
  };
  const r123array2x32 random = threefry2x32(halves(counter), halves(key));
  return std::uint64_t{random[1]} << 32 | random[0];
}

/// A callable for each operation but `cast`, whose definition is `convert`.
template <Op>
inline constexpr auto definition = nullptr;

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a parameter list.
#define RICCI_DEFINE(op, parameters, value) \
  template <> inline constexpr auto definition<Op::op> = []<class T> parameters { return value; }
// NOLINTEND(bugprone-macro-parentheses)
RICCI_DEFINE(negative, (T x), scalar::negative(x));
RICCI_DEFINE(abs, (T x), scalar::abs(x));
RICCI_DEFINE(sign, (T x), scalar::sign(x));
RICCI_DEFINE(sqrt, (T x), std::sqrt(x));
RICCI_DEFINE(cbrt, (T x), std::cbrt(x));
RICCI_DEFINE(exp, (T x), std::exp(x));
RICCI_DEFINE(exp2, (T x), std::exp2(x));
RICCI_DEFINE(expm1, (T x), std::expm1(x));
RICCI_DEFINE(log, (T x), std::log(x));
RICCI_DEFINE(log2, (T x), std::log2(x));
RICCI_DEFINE(log10, (T x), std::log10(x));
RICCI_DEFINE(log1p, (T x), std::log1p(x));
RICCI_DEFINE(sin, (T x), std::sin(x));
RICCI_DEFINE(cos, (T x), std::cos(x));
RICCI_DEFINE(tan, (T x), std::tan(x));
RICCI_DEFINE(arcsin, (T x), std::asin(x));
RICCI_DEFINE(arccos, (T x), std::acos(x));
RICCI_DEFINE(arctan, (T x), std::atan(x));
RICCI_DEFINE(sinh, (T x), std::sinh(x));
RICCI_DEFINE(cosh, (T x), std::cosh(x));
RICCI_DEFINE(tanh, (T x), std::tanh(x));
RICCI_DEFINE(arcsinh, (T x), std::asinh(x));
RICCI_DEFINE(arccosh, (T x), std::acosh(x));
RICCI_DEFINE(arctanh, (T x), std::atanh(x));
RICCI_DEFINE(erf, (T x), std::erf(x));
RICCI_DEFINE(erfc, (T x), std::erfc(x));
RICCI_DEFINE(erfinv, (T x), static_cast<T>(scalar::erfinv(x)));
RICCI_DEFINE(gamma, (T x), std::tgamma(x));
RICCI_DEFINE(lgamma, (T x), scalar::lgamma(x));
RICCI_DEFINE(digamma, (T x), static_cast<T>(scalar::digamma(x)));
RICCI_DEFINE(floor, (T x), std::floor(x));
RICCI_DEFINE(ceil, (T x), std::ceil(x));
RICCI_DEFINE(trunc, (T x), std::trunc(x));
RICCI_DEFINE(rint, (T x), std::nearbyint(x));
RICCI_DEFINE(isnan, (T x), std::isnan(x));
RICCI_DEFINE(isinf, (T x), std::isinf(x));
RICCI_DEFINE(isfinite, (T x), std::isfinite(x));
RICCI_DEFINE(signbit, (T x), std::copysign(T{1}, x) < 0);
RICCI_DEFINE(invert, (T x), scalar::invert(x));
RICCI_DEFINE(imag, (T x), x.imag());
RICCI_DEFINE(add, (T x, T y), scalar::add(x, y));
RICCI_DEFINE(subtract, (T x, T y), scalar::subtract(x, y));
RICCI_DEFINE(multiply, (T x, T y), scalar::multiply(x, y));
RICCI_DEFINE(divide, (T x, T y), x / y);
RICCI_DEFINE(floor_divide, (T x, T y), scalar::floor_divide(x, y));
RICCI_DEFINE(mod, (T x, T y), scalar::mod(x, y));
RICCI_DEFINE(fmod, (T x, T y), scalar::fmod(x, y));
RICCI_DEFINE(power, (T x, T y), scalar::power(x, y));
RICCI_DEFINE(minimum, (T x, T y), scalar::minimum(x, y));
RICCI_DEFINE(maximum, (T x, T y), scalar::maximum(x, y));
RICCI_DEFINE(arctan2, (T x, T y), std::atan2(x, y));
RICCI_DEFINE(hypot, (T x, T y), std::hypot(x, y));
RICCI_DEFINE(copysign, (T x, T y), std::copysign(x, y));
RICCI_DEFINE(polygamma, (T x, T y), static_cast<T>(scalar::polygamma(x, y)));
RICCI_DEFINE(less, (T x, T y), x < y);
RICCI_DEFINE(less_equal, (T x, T y), x <= y);
RICCI_DEFINE(greater, (T x, T y), x > y);
RICCI_DEFINE(greater_equal, (T x, T y), x >= y);
RICCI_DEFINE(equal, (T x, T y), x == y);
RICCI_DEFINE(not_equal, (T x, T y), x != y);
RICCI_DEFINE(bitwise_and, (T x, T y), static_cast<T>(x & y));
RICCI_DEFINE(bitwise_or, (T x, T y), static_cast<T>(x | y));
RICCI_DEFINE(bitwise_xor, (T x, T y), static_cast<T>(x ^ y));
RICCI_DEFINE(left_shift, (T x, T y), scalar::left_shift(x, y));
RICCI_DEFINE(right_shift, (T x, T y), scalar::right_shift(x, y));
RICCI_DEFINE(gcd, (T x, T y), scalar::gcd(x, y));
RICCI_DEFINE(complex, (T x, T y), std::complex<T>(x, y));
RICCI_DEFINE(threefry, (T x, T y), scalar::threefry(x, y));
RICCI_DEFINE(where, (bool condition, T x, T y), condition ? x : y);
#undef RICCI_DEFINE
// clang-format on

}  // namespace ricci::core::scalar
