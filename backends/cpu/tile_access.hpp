#pragma once

#include <vector>

#include "algebra/loop_nest.hpp"

namespace ricci::core::cpu {

/// Where one operand's elements lie within a tile, and the moving of them to and from a dense buffer.
class TileAccess {
 public:
  /// With `kept_only`, the tile's reduced loops are left out: that is how its outputs lie.
  TileAccess(const LoopNest& tile, std::size_t operand, bool kept_only = false);

  /// Whether the whole tile reads one element.
  [[nodiscard]] bool is_uniform() const { return rows_.empty() && stride_ == 0; }
  [[nodiscard]] bool is_dense() const { return rows_.empty() && stride_ == 1; }

  void read(DType dtype, const void* first, void* buffer, std::int64_t count) const;
  void write(DType dtype, const void* buffer, void* first, std::int64_t count) const;

  /// Fills the buffer with `first` plus each element's offset.
  void enumerate(std::int64_t first, void* buffer, std::int64_t count) const;

 private:
  /// Calls `visit(position in the buffer, offset in the operand)` for the first `count` elements.
  template <class Visit>
  void for_each(std::int64_t count, Visit visit) const;

  std::int64_t run_ = 1;            // Evenly spaced elements in each row.
  std::int64_t stride_ = 1;         // Between those.
  std::vector<std::int64_t> rows_;  // The offset of each row; empty if there is only one.
};

}  // namespace ricci::core::cpu
