#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// A quick way to the bits of std::pow, for exponents such as 2, -3 and 1.5. The power is worked out in twice
// the precision. Unless it lies near a tie, every result that is as accurate as std::pow's is the same one.
namespace ricci::core::short_power {

inline bool is_short_exponent(double exponent) {
  constexpr double largest = 64;
  return exponent != 0 && std::abs(exponent) <= largest && std::trunc(2 * exponent) == 2 * exponent;
}

/// For results from 2^-128 to 2^128, the C library's pow is within 0.515 units in the last place.
inline constexpr std::uint64_t least_exponent_field = 1023 - 128;
inline constexpr std::uint64_t exponent_fields = 256;
inline constexpr double beyond_error_of_pow = 0.52 / 0.5;

/// `nearest` is the result if it is in that range and equals `moved`.
template <class Real>
struct Estimate {
  Real nearest;
  Real moved;
};

/// Real is double, or stands for one: it has arithmetic, `fma` and `sqrt`, and `constant` makes one.
template <class Real, class Constant>
[[gnu::always_inline]] inline Estimate<Real> estimate(Real base, double exponent, const Constant& constant) {
  using std::fma;
  using std::sqrt;
  const auto halves = static_cast<unsigned>(2 * std::abs(exponent));
  const unsigned whole = halves / 2;
  Real high = base;
  Real low = constant(0);
  const unsigned first_bit = std::bit_floor(whole) / 2;
  for (unsigned bit = first_bit; bit != 0; bit /= 2) {
    const Real square = high * high;
    const Real lost = fma(high, high, -square);
    low = bit == first_bit ? lost : fma(high + high, low, lost);
    high = square;
    if ((whole & bit) != 0) {
      const Real product = high * base;
      low = fma(low, base, fma(high, base, -product));
      high = product;
    }
  }
  if (halves % 2 != 0) {
    const Real root = sqrt(base);
    const Real root_low = fma(-root, root, base) / (root + root);
    const Real product = high * root;
    low = whole == 0 ? root_low : fma(low, root, fma(high, root_low, fma(high, root, -product)));
    high = whole == 0 ? root : product;
  }
  if (exponent < 0) {
    const Real quotient = constant(1) / high;
    low = fma(-quotient, low, fma(-quotient, high, constant(1))) * quotient;
    high = quotient;
  }
  const bool was_one_rounding = exponent == 2 || exponent == 0.5 || exponent == -1;
  if (!was_one_rounding) {
    const Real sum = high + low;
    low = low - (sum - high);
    high = sum;
  }
  return {high, fma(low, constant(beyond_error_of_pow), high)};
}

}  // namespace ricci::core::short_power
