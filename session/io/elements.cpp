#include "session/io/elements.hpp"

#include <algorithm>

#include "algebra/error.hpp"

namespace ricci::core {
namespace {

[[noreturn]] void fail_cut_short(const StoredElements& stored, std::size_t found) {
  fail(ErrorKind::file, "it is cut short: {} of shape {} takes {} bytes, but {} follow",
       info(stored.dtype).name, to_string(stored.shape), stored.bytes(), found);
}

}  // namespace

void normalise(std::span<char> bytes, const StoredElements& stored) {
  if (stored.dtype == DType::bool_) {
    std::ranges::transform(bytes, bytes.begin(), [](char byte) { return static_cast<char>(byte != 0); });
  }
  if (stored.swapped_bytes > 1) {
    for (std::size_t start = 0; start < bytes.size(); start += stored.swapped_bytes) {
      std::ranges::reverse(bytes.subspan(start, stored.swapped_bytes));
    }
  }
}

std::size_t StoredElements::bytes() const {
  return static_cast<std::size_t>(element_count(shape)) * info(dtype).size;
}

void check_stored_shape(const Shape& shape) {
  try {
    element_count(shape);
  } catch (const Error& error) {
    fail(ErrorKind::file, "its header has an impossible shape: {}", error.what());
  }
}

Array read_elements(IByteSource& file, const StoredElements& stored, Allocator& allocator) {
  constexpr std::size_t chunk_bytes = std::size_t{1} << 20;  // A whole number of elements of any dtype.
  const std::size_t promised = stored.bytes();
  if (const std::size_t found = file.remaining().value_or(promised); found < promised) {
    fail_cut_short(stored, found);
  }
  Array array = allocator.allocate(stored.dtype, stored.shape);
  for (std::size_t done = 0; done < promised;) {
    const std::span chunk(array.elements<char>() + done, std::min(chunk_bytes, promised - done));
    const std::size_t count = file.read(chunk);
    done += count;
    if (count < chunk.size()) {
      fail_cut_short(stored, done);
    }
    normalise(chunk, stored);
  }
  return array;
}

}  // namespace ricci::core
