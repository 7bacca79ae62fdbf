#pragma once

#include "algebra/patch_loop.hpp"
#include "backends/cpu/tile_access.hpp"
#include "backends/cpu/tiling.hpp"

namespace ricci::core::cpu {

/// Where a kernel's operands are when all indices are zero.
struct Origins {
  Origins() = default;
  Origins(const Kernel& kernel, std::span<const Array> inputs, const Array& output_array);

  boost::container::small_vector<PatchOperand, 8> operands;  ///< Inputs, then counters. Without strides.
  std::byte* output = nullptr;
};

/// How one input or counter is found in each tile, and copied to a dense buffer if need be.
class TileLoad {
 public:
  /// What a buffer was last filled with, so that a broadcast operand is gathered once.
  struct Filled {
    std::int64_t offset = 0;
    std::int64_t count = 0;
  };

  /// Of an instruction that reads an input or a counter.
  TileLoad(const Instruction& reading, std::size_t input_count, const Tiling& tiling);

  [[nodiscard]] std::size_t operand() const { return operand_; }
  [[nodiscard]] bool is_counter() const { return is_counter_; }
  [[nodiscard]] const TileAccess& access() const { return access_; }

  /// Of an input.
  [[nodiscard]] const std::byte* first(const Origins& origins, const TileCursor& cursor) const {
    return origins.operands[operand_].first + cursor.offsets()[operand_] * element_size_;
  }

  /// Of a counter.
  [[nodiscard]] std::int64_t start(const Origins& origins, const TileCursor& cursor) const {
    return origins.operands[operand_].start + cursor.offsets()[operand_];
  }

  /// Leaves the tile's first `count` values in the buffer.
  void fill(const Origins& origins, const TileCursor& cursor, std::int64_t count, std::byte* buffer,
            Filled& filled) const;

 private:
  DType dtype_;
  bool is_counter_;
  std::size_t operand_;
  std::int64_t element_size_;
  TileAccess access_;
};

}  // namespace ricci::core::cpu
