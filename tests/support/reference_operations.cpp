#include "tests/support/reference_operations.hpp"

#include <Random123/threefry.h>

#include <algorithm>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <cmath>
#include <optional>
#include <stdexcept>

namespace ricci::test {
namespace {

using core::Op;
using Maybe = std::optional<Element>;
using Wide = __int128_t;

Element digamma(Element x) {
  if (x == 0 || std::isnan(x) || x == HUGE_VALL) {
    return x == 0 ? -1 / x : x;
  }
  return x < 0 && x == std::floor(x) ? NAN : boost::math::digamma(x);
}

Element polygamma(Element n, Element x) {
  if (n == 0) {
    return digamma(x);
  }
  if (!std::isfinite(n) || n < 0 || n != std::floor(n) || std::isnan(x) || x == -HUGE_VALL) {
    return NAN;
  }
  const Element sign = std::fmod(n, 2) == 1 ? 1 : -1;
  if (x == HUGE_VALL || (x <= 0 && x == std::floor(x))) {
    return x > 0 ? sign * 0 : sign * HUGE_VALL;
  }
  if (sign < 0 && x < 0 && x - std::floor(x) == 0.5) {
    return polygamma(n, 1 - x);
  }
  // Where the nearest pole's term alone is far out of a double's range, so is the sum.
  const Element distance = x > 0 ? x : x - std::rint(x);
  const Element exponent =
      std::lgamma(n + 1) - n * std::log(std::abs(distance));  // NOLINT(concurrency-mt-unsafe)
  if (std::abs(exponent) > 1000) {
    return (distance < 0 ? 1 : sign) * (exponent > 0 ? HUGE_VALL : 0);
  }
  return boost::math::polygamma(static_cast<int>(n), x);
}

Element erfinv(Element x) {
  if (std::abs(x) < 1) {
    return x == 0 ? x : boost::math::erf_inv(x);
  }
  return std::abs(x) == 1 ? x * HUGE_VALL : NAN;
}

Wide common_divisor(Wide x, Wide y) {
  return y != 0 ? common_divisor(y, x % y) : x < 0 ? -x : x;
}

Wide threefry(Wide key, Wide counter) {
  const auto halves = [](Wide word) {
    return std::bit_cast<r123array2x32>(static_cast<std::uint64_t>(word));
  };
  return std::bit_cast<std::uint64_t>(r123::Threefry2x32()(halves(counter), halves(key)));
}

// clang-format off
/// Computed in long double, and so good to the last bit of any dtype, or very nearly.
Maybe transcendental(Op op, Element x, Element y) {
  switch (op) {
    case Op::cbrt: return std::cbrt(x);
    case Op::exp: return std::exp(x);
    case Op::exp2: return std::exp2(x);
    case Op::expm1: return std::expm1(x);
    case Op::log: return std::log(x);
    case Op::log2: return std::log2(x);
    case Op::log10: return std::log10(x);
    case Op::log1p: return std::log1p(x);
    case Op::sin: return std::sin(x);
    case Op::cos: return std::cos(x);
    case Op::tan: return std::tan(x);
    case Op::arcsin: return std::asin(x);
    case Op::arccos: return std::acos(x);
    case Op::arctan: return std::atan(x);
    case Op::sinh: return std::sinh(x);
    case Op::cosh: return std::cosh(x);
    case Op::tanh: return std::tanh(x);
    case Op::arcsinh: return std::asinh(x);
    case Op::arccosh: return std::acosh(x);
    case Op::arctanh: return std::atanh(x);
    case Op::erf: return std::erf(x);
    case Op::erfc: return std::erfc(x);
    case Op::erfinv: return erfinv(x);
    case Op::digamma: return digamma(x);
    case Op::polygamma: return polygamma(x, y);
    case Op::gamma: return std::tgamma(x);
    case Op::lgamma: return std::lgamma(x);  // NOLINT(concurrency-mt-unsafe): on one thread
    case Op::power:  // glibc's powl(-inf, -2^63) is wrong.
      return std::isinf(x) ? std::pow(static_cast<double>(x), static_cast<double>(y)) : std::pow(x, y);
    case Op::arctan2: return std::atan2(x, y);
    case Op::hypot: return std::hypot(x, y);
    default: return std::nullopt;
  }
}

/// The operations that never round or wrap, whatever the dtype.
Maybe selected(Op op, Element x, Element y, Element z) {
  switch (op) {
    case Op::cast: return x;
    case Op::complex: return x;
    case Op::imag: return 0;
    case Op::sign: return std::isnan(x) ? x : Element(int{x > 0} - int{x < 0});
    case Op::floor: return std::floor(x);
    case Op::ceil: return std::ceil(x);
    case Op::trunc: return std::trunc(x);
    case Op::rint: return std::rint(x);
    case Op::isnan: return std::isnan(x);
    case Op::isinf: return std::isinf(x);
    case Op::isfinite: return std::isfinite(x);
    case Op::signbit: return std::signbit(x);
    case Op::minimum: return std::isunordered(x, y) ? x + y : std::min(x, y);
    case Op::maximum: return std::isunordered(x, y) ? x + y : std::max(x, y);
    case Op::copysign: return std::copysign(x, y);
    case Op::less: return x < y;
    case Op::less_equal: return x <= y;
    case Op::greater: return x > y;
    case Op::greater_equal: return x >= y;
    case Op::equal: return x == y;
    case Op::not_equal: return x != y;
    case Op::where: return x != 0 ? y : z;
    default: return std::nullopt;
  }
}
// clang-format on

/// Python's `divmod`, but for a zero divisor.
template <class T>
std::pair<T, T> divmod(T x, T y) {
  T remainder = std::fmod(x, y);
  if (y == 0) {
    return {x / y, remainder};
  }
  T quotient = (x - remainder) / y;
  if (remainder == 0) {
    remainder = std::copysign(T{}, y);
  } else if ((y < 0) != (remainder < 0)) {
    remainder += y;
    quotient -= 1;
  }
  if (quotient == 0) {
    return {std::copysign(T{}, x / y), remainder};
  }
  const T below = std::floor(quotient);
  return {quotient - below > T{0.5} ? below + 1 : below, remainder};
}

Wide floored_quotient(Wide x, Wide y) {
  return (x - (x % y + y) % y) / y;
}

std::uint64_t wrapped_power(std::uint64_t base, Wide exponent) {
  return exponent <= 0 ? 1 : wrapped_power(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

// clang-format off
/// In T itself, since rounding twice could change the last bit.
template <class T>
T floating(Op op, T x, T y) {
  switch (op) {
    case Op::negative: return -x;
    case Op::abs: return std::fabs(x);
    case Op::sqrt: return std::sqrt(x);
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return x / y;
    case Op::floor_divide: return divmod(x, y).first;
    case Op::mod: return divmod(x, y).second;
    case Op::fmod: return std::fmod(x, y);
    default: return static_cast<T>(transcendental(op, x, y).value());
  }
}

/// Wide enough not to overflow; the caller wraps the result.
Wide integral(Op op, Wide x, Wide y) {
  const Wide shift = y < 0 || y > 64 ? 64 : y;
  switch (op) {
    case Op::negative: return -x;
    case Op::abs: return x < 0 ? -x : x;
    case Op::invert: return -x - 1;
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
    case Op::gcd: return common_divisor(x, y);
    case Op::threefry: return threefry(x, y);
    case Op::floor_divide: return y == 0 ? 0 : floored_quotient(x, y);
    case Op::mod: return y == 0 ? 0 : x - floored_quotient(x, y) * y;
    case Op::fmod: return y == 0 ? 0 : x % y;
    case Op::power: return wrapped_power(static_cast<std::uint64_t>(x), y);
    case Op::bitwise_and: return x & y;
    case Op::bitwise_or: return x | y;
    case Op::bitwise_xor: return x ^ y;
    case Op::left_shift: return shift == 64 ? 0 : static_cast<std::uint64_t>(x) << shift;
    case Op::right_shift: return x >> shift;
    default: throw std::logic_error("the operation is not defined on integers");
  }
}
// clang-format on

}  // namespace

Element to_element(const core::Scalar& scalar) {
  return core::visit_dtype(scalar.dtype(), [&]<class T>(T) { return to_element(scalar.as<T>()); });
}

Element last_place(Element value, DType dtype) {
  const DType real = core::real_dtype(dtype);
  const int digits = real == DType::float64   ? 53
                     : real == DType::float32 ? 24
                     : real == DType::float16 ? 11
                                              : 8;
  const int least_exponent = real == DType::float64 ? -1022 : real == DType::float16 ? -14 : -126;
  return std::ldexp(Element{1}, std::max(std::ilogb(value), least_exponent) + 1 - digits);
}

Element reference_wrap(Element integer, DType dtype) {
  return core::visit_dtype(dtype, [&]<class T>(T) -> Element {
    if constexpr (std::integral<T>) {
      return static_cast<T>(static_cast<Wide>(integer));
    } else {
      return integer;
    }
  });
}

Element reference_cast(Element value, DType dtype) {
  return core::visit_dtype(dtype, [&]<class T>(T) -> Element {
    if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      using Limits = std::numeric_limits<T>;
      return static_cast<T>(std::isnan(value) ? 0 : std::clamp<Element>(value, Limits::min(), Limits::max()));
    } else if constexpr (core::HalfElement<T>) {
      const Element overflow = dtype == DType::float16 ? 0x1p16L : 0x1p128L;
      const Element unit = std::isfinite(value) ? last_place(value, dtype) : 1;
      const Element rounded = std::rint(value / unit) * unit;
      return std::abs(rounded) >= overflow ? std::copysign(HUGE_VALL, value) : rounded;
    } else if constexpr (core::ComplexElement<T>) {
      return static_cast<typename T::value_type>(value);
    } else {
      return static_cast<T>(value);
    }
  });
}

Element reference_map(Op op, DType dtype, Element x, Element y, Element z) {
  if (const Maybe result = selected(op, x, y, z)) {
    return *result;
  }
  if (op == Op::invert && dtype == DType::bool_) {
    return 1 - x;
  }
  if (!core::is_inexact(dtype)) {
    return reference_wrap(
        static_cast<std::uint64_t>(integral(op, static_cast<Wide>(x), static_cast<Wide>(y))), dtype);
  }
  if (core::real_dtype(dtype) == DType::float64) {
    return floating(op, static_cast<double>(x), static_cast<double>(y));
  }
  return floating(op, static_cast<float>(x), static_cast<float>(y));
}

bool is_exact(Op op) {
  return !transcendental(op, 1, 1);
}

}  // namespace ricci::test
