#include "backends/cpu/tile_load.hpp"

namespace ricci::core::cpu {

Origins::Origins(const Kernel& kernel, std::span<const Array> inputs, const Array& output_array)
    : output(output_array.data()) {
  for (const Array& input : inputs) {
    operands.push_back({.first = input.data()});
  }
  for (const Count& counter : kernel.counters) {
    operands.push_back({.start = counter.start});
  }
}

TileLoad::TileLoad(const Instruction& reading, std::size_t input_count, const Tiling& tiling)
    : dtype_(reading.dtype),
      is_counter_(reading.kind == Instruction::Kind::counter),
      operand_((is_counter_ ? input_count : 0) + reading.operands[0]),
      element_size_(static_cast<std::int64_t>(info(dtype_).size)),
      access_(tiling.tile, operand_) {}

void TileLoad::fill(const Origins& origins, const TileCursor& cursor, std::int64_t count, std::byte* buffer,
                    Filled& filled) const {
  const std::int64_t offset = cursor.offsets()[operand_];
  if (filled.offset == offset && filled.count >= count) {
    return;
  }
  filled = {offset, count};
  if (is_counter_) {
    access_.enumerate(start(origins, cursor), buffer, count);
  } else {
    access_.read(dtype_, first(origins, cursor), buffer, count);
  }
}

}  // namespace ricci::core::cpu
