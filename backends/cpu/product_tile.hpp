#pragma once

#include <array>
#include <cstddef>

#include "algebra/op.hpp"

namespace ricci::core::cpu {

/// The innermost step of a product: a tile of the output that stays in 12 of AVX2's 16 registers.
struct ProductTile {
  static constexpr std::int64_t rows = 6;
  static constexpr std::int64_t row_bytes = 64;

  std::array<const std::byte*, rows> left{};  ///< Each has `depth` adjacent elements.
  const std::byte* panel = nullptr;           ///< `depth` adjacent rows of the right operand.
  std::int64_t depth = 0;
  std::byte* out = nullptr;
  std::int64_t out_pitch = 0;  ///< Bytes between its rows.
  bool is_fresh = false;       ///< Whether what `out` holds is ignored.
};

/// Floating-point ones are right unless they raise FE_INVALID: their minima and maxima may drop a NaN.
using TileProduct = void (*)(const ProductTile& tile);

/// Null if there is none for those operations, or for this CPU. Sums of floats have none: BLAS is as quick.
TileProduct find_tile_product(Op add, Op multiply, DType dtype);

}  // namespace ricci::core::cpu
