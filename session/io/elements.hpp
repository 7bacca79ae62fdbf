#pragma once

#include <bit>
#include <string_view>

#include "algebra/allocator.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

static_assert(std::endian::native == std::endian::little,
              "little-endian files are read and written in place");

/// No deflated stream grows by more than this factor, so a file that claims more is lying.
inline constexpr std::size_t max_inflation = 1032;

/// How the elements of a tensor lie in a file: one after the other.
struct StoredElements {
  DType dtype = DType::float64;
  Shape shape;
  std::size_t swapped_bytes = 1;  ///< Each run of this many bytes is stored in reverse.

  [[nodiscard]] std::size_t bytes() const;
};

/// Fails with a file error if no tensor could have the shape that a header gives.
void check_stored_shape(const Shape& shape);

/// Gives whole elements the form that they have in memory.
void normalise(std::span<char> bytes, const StoredElements& stored);

/// Reads straight into a new dense array. A file that is known to be too short fails before the allocation.
Array read_elements(IByteSource& file, const StoredElements& stored, Allocator& allocator);

/// Of a dense host array.
inline std::string_view bytes_of(const Array& array) {
  return {array.elements<char>(), array.bytes()};
}

}  // namespace ricci::core
