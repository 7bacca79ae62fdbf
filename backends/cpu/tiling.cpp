#include "backends/cpu/tiling.hpp"

#include <algorithm>

namespace ricci::core::cpu {
namespace {

// Rows this long are worth a call each.
constexpr std::int64_t shortest_chained_row = 64;

// What is combined in order, so that rounding errors stay near those of NumPy's pairwise sums.
constexpr std::int64_t halved_tiles_in_a_leaf = 16;
constexpr std::int64_t chained_rows_in_a_leaf = 32;

bool is_kept(const Loop& loop) {
  return !loop.reduced;
}

/// Gathers the reduced loops together. Kept loops that are innermost in memory stay inside them, so that
/// column sums read whole rows, unless those are short and so little is reduced that many outputs fit in one
/// tile.
void arrange(LoopNest& loops, std::int64_t capacity) {
  auto inner_kept = loops.end();
  while (inner_kept != loops.begin() && is_kept(*std::prev(inner_kept))) {
    --inner_kept;
  }
  if (inner_kept == loops.begin()) {
    return;
  }
  const auto first_reduced = std::stable_partition(loops.begin(), inner_kept, is_kept);
  const auto volume_from = [&](auto first) { return volume(span_of(loops).subspan(first - loops.begin())); };
  if (volume_from(inner_kept) < shortest_chained_row && volume_from(first_reduced) <= capacity / 2) {
    std::rotate(first_reduced, inner_kept, loops.end());
  }
  merge_loops(loops);
}

}  // namespace

Tiling::Tiling(LoopNest loops, std::int64_t capacity) {
  arrange(loops, capacity);
  std::size_t cut = loops.size() - 1;
  std::int64_t inside = 1;
  const auto parts_kept_loops = [&] {
    return is_kept(loops[cut - 1]) && loops[cut].reduced && is_kept(loops.back());
  };
  while (cut > 0 && loops[cut].extent <= capacity / inside && !parts_kept_loops()) {
    inside *= loops[cut--].extent;
  }
  tile.assign(loops.begin() + cut, loops.end());
  loops.resize(cut + 1);

  Loop& counting = loops.back();
  const std::int64_t steps = std::min(counting.extent, capacity / inside);
  tile.front().extent = steps;
  last_tile_size = ((counting.extent - 1) % steps + 1) * inside;
  counting.extent = divide_up(counting.extent, steps);
  for (std::int64_t& stride : counting.strides) {
    stride = counting.extent == 1 ? 0 : stride * steps;
  }

  for (const bool reduced : {false, true}) {
    for (std::size_t index = 0; index <= cut; ++index) {
      if (loops[index].reduced == reduced) {
        split = index == cut ? outer.size() : split;
        (reduced ? tiles_per_group : groups) *= loops[index].extent;
        outer.push_back(std::move(loops[index]));
      }
    }
  }
  for (const Loop& loop : tile) {
    (loop.reduced ? reduced_points : full_width) *= loop.extent;
  }
  if (reduced_points == 1 && tiles_per_group == 1) {
    return;
  }
  if (tile.back().reduced) {
    fold = Fold::runs;
  } else if (full_width < shortest_chained_row) {
    fold = Fold::halves;
    tiles_per_leaf = halved_tiles_in_a_leaf;
  } else {
    fold = Fold::chain;
    tiles_per_leaf = divide_up(chained_rows_in_a_leaf, reduced_points);
  }
}

TileCursor::TileCursor(const Tiling& tiling)
    : tiling_(&tiling),
      full_size_(tiling.tile_size()),
      index_(tiling.outer.size()),
      offsets_(tiling.tile.front().strides.size()) {}

void TileCursor::seek(std::int64_t tile) {
  std::ranges::fill(index_, 0);
  std::ranges::fill(offsets_, 0);
  for (std::size_t level = index_.size(); tile != 0 && level-- > 0;) {
    const Loop& loop = tiling_->outer[level];
    index_[level] = tile % loop.extent;
    tile /= loop.extent;
    for (std::size_t operand = 0; operand < offsets_.size(); ++operand) {
      offsets_[operand] += index_[level] * loop.strides[operand];
    }
  }
}

void TileCursor::advance(std::int64_t tiles) {
  for (std::size_t level = index_.size(); level-- > 0; tiles = 1) {
    const Loop& loop = tiling_->outer[level];
    const bool wraps = index_[level] + tiles == loop.extent;
    const std::int64_t steps = wraps ? -index_[level] : tiles;
    index_[level] += steps;
    for (std::size_t operand = 0; operand < offsets_.size(); ++operand) {
      offsets_[operand] += steps * loop.strides[operand];
    }
    if (!wraps) {
      return;
    }
  }
}

}  // namespace ricci::core::cpu
