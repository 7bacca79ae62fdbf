#pragma once

#include <array>
#include <cstddef>

#include "algebra/compiler.hpp"

namespace ricci::core::cpu {

/// Which operand of a binary loop is a single element.
enum class Uniform : std::uint8_t { neither, first, second };

/// For single doubles, with the bits of the loops but for the sign and payload of a NaN.
struct RealFunctions {
  std::array<RealFunction, op_table.size()> maps{};  ///< Of the operations from float64 to float64.

  /// std::pow, for an exponent that `is_short_exponent`. None without FMA.
  RealFunction short_power;

  [[nodiscard]] RealFunction of(Op op) const { return maps[static_cast<std::size_t>(op)]; }
};

/// The loops for one dtype of operands, compiled for one instruction set. Null where there is none.
struct DTypeLoops {
  std::array<std::array<MapLoop, 3>, op_table.size()> maps{};
  std::array<FoldLoop, op_table.size()> folds{};
  std::array<MapLoop, dtype_count> casts{};
  MapLoop splat = nullptr;  ///< `out[i] = x[0]`

  /// Makes every NaN the plain quiet one. Only for real floats, as is `fold_lanes`.
  void (*settle)(void* elements, std::size_t count) = nullptr;

  const RealFunctions* reals = nullptr;  ///< Only for float64.

  /// Of the vectors in which long runs are folded.
  std::uint8_t fold_lanes = 0;

  /// Whether a run of floats is folded element by element.
  [[nodiscard]] bool folds_in_order(std::int64_t length) const { return length <= 4 || length < fold_lanes; }

  [[nodiscard]] MapLoop map(Op op, Uniform uniform = Uniform::neither) const {
    return maps[static_cast<std::size_t>(op)][static_cast<std::size_t>(uniform)];
  }
  [[nodiscard]] FoldLoop fold(Op op) const { return folds[static_cast<std::size_t>(op)]; }
  [[nodiscard]] MapLoop cast(DType to) const { return casts[static_cast<std::size_t>(to)]; }
};

/// For the widest instruction set that this CPU has.
const DTypeLoops& loops_for(DType dtype);

inline const RealFunctions& real_functions() {
  return *loops_for(DType::float64).reals;
}

/// A LoopFinder.
MapLoop find_loop(Op op, DType operand, DType result);

}  // namespace ricci::core::cpu
