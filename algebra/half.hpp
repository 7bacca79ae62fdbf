#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

// The 16-bit floats are only stored and converted. Conversions round to nearest, ties to even, and select
// rather than branch, so that their loops vectorise.
namespace ricci::core {

/// IEEE 754's binary16.
struct Float16 {
  std::uint16_t bits = 0;

  static constexpr Float16 nearest(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = word & 0x7fff'ffff;
    // The last place of a float just above 0.5 is that of a subnormal half, so this addition rounds.
    const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ff;
    const std::uint32_t normal = (size - exponent_shift + 0xfff + (size >> 13 & 1)) >> 13;
    const std::uint32_t number = size < exponent_shift + (1U << 23) ? subnormal : std::min(normal, 0x7c00U);
    return {static_cast<std::uint16_t>((word >> 16 & 0x8000) | (size > 0x7f80'0000 ? 0x7e00 : number))};
  }

  [[nodiscard]] constexpr float widened() const {
    const std::uint32_t size = bits & 0x7fffU;
    const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
    const std::uint32_t other = (size << 13) + (size >= 0x7c00 ? 2 * exponent_shift : exponent_shift);
    return std::bit_cast<float>((bits & 0x8000U) << 16 | (size < 0x400 ? subnormal : other));
  }

 private:
  static constexpr std::uint32_t exponent_shift = (127U - 15U) << 23;
};

/// The upper half of a float.
struct BFloat16 {
  std::uint16_t bits = 0;

  static constexpr BFloat16 nearest(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (word & 0x7fff'ffff) > 0x7f80'0000;
    return {static_cast<std::uint16_t>((is_nan ? word | 0x40'0000 : word + 0x7fff + (word >> 16 & 1)) >> 16)};
  }

  [[nodiscard]] constexpr float widened() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Of the two floats around `value`, the one whose last bit is set. Rounding that again to a half gives what
/// rounding once would have.
constexpr float round_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  const double error = static_cast<double>(nearest) - value;
  const bool inexact = error < 0 || error > 0;
  const bool overshot = value < 0 ? error < 0 : error > 0;
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - (overshot ? 1U : 0U)) |
                              (inexact ? 1U : 0U));
}

}  // namespace ricci::core
