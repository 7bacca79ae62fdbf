#pragma once

#include "algebra/kernel.hpp"

namespace ricci::core {

/// A kernel's body run over a patch: some rows of points, along each of which every operand is evenly spaced.
/// It holds no extent, stride or number, bar the width of a narrow patch, so one loop serves many launches.
struct PatchLoop {
  /// What becomes of the body's values. The output is dense.
  enum class Ending : std::uint8_t {
    store,
    fold,        ///< Each row gives one output, in the order of the CPU's FoldLoop.
    accumulate,  ///< The rows are combined in order, column by column, into the output. Never narrow.
  };

  enum class Stride : std::uint8_t {
    zero,
    unit,
    packed,  ///< Between the rows of a narrow patch, when its elements are all adjacent.
    other,
  };

  struct Operand {
    Stride row = Stride::zero;
    Stride column = Stride::zero;

    bool operator==(const Operand&) const = default;
  };

  /// An input or counter reads the operand numbered `operands[0]`. No dtype is complex.
  std::vector<Instruction> instructions;
  boost::container::small_vector<Operand, 8> operands;
  Ending ending = Ending::store;
  Op reduction = Op::add;

  /// The width of a narrow patch, whose rows are unrolled and vectorised together. Else 0.
  std::uint8_t narrow_columns = 0;

  /// The lanes of the vectors in which a row of floats is folded, unless it is narrow and so folded in order.
  std::uint8_t fold_lanes = 0;

  /// Whether every NaN that is stored is made the plain quiet one. Only for float32 and float64.
  bool settles = false;

  /// Whether a wide patch is stored past the cache. The caller then owes a fence.
  bool streams = false;

  bool operator==(const PatchLoop&) const = default;
};

/// The vectors of partial results in the fold of a long row.
inline constexpr std::size_t fold_ways = 8;

/// Where an operand lies in one patch. Strides are in elements.
struct PatchOperand {
  const std::byte* first = nullptr;  ///< Of an input.
  std::int64_t start = 0;            ///< Of a counter.
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
};

/// There is at least one row and one column. With `is_fresh`, an accumulation ignores what `out` held.
using PatchFunction = void (*)(const PatchOperand* operands, const Scalar* scalars, std::int64_t rows,
                               std::int64_t columns, std::byte* out, std::int64_t is_fresh);

}  // namespace ricci::core
