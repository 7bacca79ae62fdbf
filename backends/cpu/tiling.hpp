#pragma once

#include "algebra/loop_nest.hpp"

namespace ricci::core::cpu {

/// A loop nest cut into tiles that fit in the first-level cache. It depends on extents and strides alone, so
/// the order of a reduction never depends on the number of threads.
///
/// A tile is some steps of one loop, the split one, and all of the loops inside it. A group is the adjacent
/// tiles that reduce to the same outputs: a single tile, if nothing outside the tile is reduced. Its
/// leaves, of a few tiles each, are combined pairwise.
struct Tiling {
  /// How the values of a leaf are reduced.
  enum class Fold : std::uint8_t {
    none,
    runs,    ///< Reduced loops are innermost: each run of adjacent values gives one output.
    halves,  ///< Kept loops are innermost, and short: a tile's rows are combined by halves, and tiles in
             ///< order.
    chain,   ///< They are long: all rows are combined in order.
  };

  Tiling(LoopNest loops, std::int64_t capacity);

  [[nodiscard]] std::int64_t tile_size() const { return volume(span_of(tile)); }

  /// The outputs that a tile of `size` points contributes to.
  [[nodiscard]] std::int64_t width(std::int64_t size) const {
    return tile.front().reduced ? full_width : size / reduced_points;
  }

  LoopNest tile;
  LoopNest outer;  ///< Kept loops, then reduced ones. The split loop is among them, counting tiles.
  std::size_t split = 0;
  std::int64_t last_tile_size =
      0;  ///< Of the last tile along the split loop, which is a prefix of a full one.
  std::int64_t groups = 1;
  std::int64_t tiles_per_group = 1;
  std::int64_t tiles_per_leaf = 1;
  std::int64_t reduced_points = 1;  ///< In a full tile, for each output.
  std::int64_t full_width = 1;
  Fold fold = Fold::none;
};

/// Walks the tiles in order, keeping each operand's offset.
class TileCursor {
 public:
  /// At the first tile.
  explicit TileCursor(const Tiling& tiling);

  void seek(std::int64_t tile);

  /// By at most a stretch.
  void advance(std::int64_t tiles = 1);

  /// The tiles from this one to the end of the innermost loop over tiles.
  [[nodiscard]] std::int64_t stretch() const { return tiling_->outer.back().extent - index_.back(); }

  /// In the first `tiles` of the stretch.
  [[nodiscard]] std::int64_t points(std::int64_t tiles) const {
    const bool ends_short = tiling_->split + 1 == index_.size() && tiles == stretch();
    return (tiles - 1) * size() + (ends_short ? tiling_->last_tile_size : size());
  }

  /// The outputs that this tile contributes to.
  [[nodiscard]] std::int64_t width() const { return tiling_->width(size()); }

  /// In elements.
  [[nodiscard]] const PerOperand& offsets() const { return offsets_; }

  [[nodiscard]] std::int64_t size() const {
    const bool last = index_[tiling_->split] + 1 == tiling_->outer[tiling_->split].extent;
    return last ? tiling_->last_tile_size : full_size_;
  }

 private:
  const Tiling* tiling_;
  std::int64_t full_size_;
  Shape index_;
  PerOperand offsets_;
};

}  // namespace ricci::core::cpu
