#pragma once

#include <bit>

#include "backends/cpu/loops.hpp"
#include "backends/cpu/scratch.hpp"

namespace ricci::core::cpu {

/// Combines rows of partial results in a balanced tree, so that rounding errors grow with the logarithm.
/// The total of aligned parts of 2^k rows each is the total of the rows, bit for bit.
class PairwiseTotal {
 public:
  PairwiseTotal(Op op, DType dtype, std::int64_t max_width, std::int64_t max_rows)
      : combine_(loops_for(dtype).map(op)),
        levels_(std::bit_width(static_cast<std::uint64_t>(max_rows)) + 1, max_width * info(dtype).size) {}

  /// Where the next row is to be put, before `add`.
  [[nodiscard]] std::byte* next() const { return levels_[depth_]; }

  void add(std::int64_t width) {
    width_ = width;
    ++depth_;
    for (int carries = std::countr_zero(++rows_); carries > 0; --carries) {
      merge_top();
    }
  }

  /// Valid until the next row is put, which starts a new total.
  std::byte* take() {
    while (depth_ > 1) {
      merge_top();
    }
    depth_ = 0;
    rows_ = 0;
    return levels_[0];
  }

 private:
  void merge_top() {
    --depth_;
    combine_(levels_[depth_ - 1], levels_[depth_], nullptr, levels_[depth_ - 1], width_);
  }

  MapLoop combine_;
  Scratch levels_;
  std::size_t depth_ = 0;
  std::int64_t width_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace ricci::core::cpu
