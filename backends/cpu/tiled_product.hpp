#pragma once

#include <optional>

#include "algebra/loop_nest.hpp"
#include "backends/cpu/product_tile.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// A batch of matrix products over any two operations that have a TileProduct, blocked for the caches and
/// the registers. Operands may have any strides. How the work is shared never changes a bit.
class TiledProduct {
 public:
  /// If the kernel reduces one operation on two inputs, each broadcast along the other's axis, and is large
  /// enough to gain.
  static std::optional<TiledProduct> of(const Kernel& kernel, std::span<const Array> inputs,
                                        const Array& output);

  /// False if a minimum or maximum may have dropped a NaN. The output is then to be computed another way.
  [[nodiscard]] bool run(ThreadPool& pool, const std::stop_token& stop) const;

 private:
  class Task;

  TiledProduct(const Array& left, const Array& right, const Array& output, TileProduct tile);

  [[nodiscard]] std::int64_t panel_columns() const { return ProductTile::row_bytes / element_size_; }
  [[nodiscard]] bool fills_tiles() const;

  /// Makes it the product of the transposes, the other way round. Every multiplication here commutes.
  void transpose();

  const std::byte* left_;
  const std::byte* right_;
  std::byte* output_;
  std::int64_t element_size_;
  TileProduct tile_;
  bool drops_nan_ = false;
  LoopNest batch_;  // Each loop has the strides of the left operand, the right one and the output.
  Loop rows_;
  Loop inner_;
  Loop columns_;
};

}  // namespace ricci::core::cpu
