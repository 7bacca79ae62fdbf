#pragma once

#include <array>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "eval/tensor/few_elements.hpp"

namespace ricci::core::quick {

/// Room on the stack for the elements of a small tensor, not initialised.
class ElementBuffer {
 public:
  ElementBuffer() {}  // NOLINT(modernize-use-equals-default): that would fill it with zeros.

  static constexpr bool holds(DType dtype, std::int64_t count) {
    return info(dtype).size <= sizeof(double) && 0 < count && count <= few_elements;
  }

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

 private:
  alignas(64) std::array<std::byte, few_elements * sizeof(double)> bytes_;
};

/// A kernel goes through a transposed input in the order of memory, and would round a sum otherwise.
inline bool is_in_order(const Layout& layout) {
  std::int64_t outer = std::numeric_limits<std::int64_t>::max();
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    const std::int64_t stride = std::abs(layout.strides[axis]);
    if (stride != 0 && layout.shape[axis] != 1 && stride > std::exchange(outer, stride)) {
      return false;
    }
  }
  return true;
}

/// Fills `out` with copies of one element.
inline void repeat_element(DType dtype, const std::byte* element, std::byte* out, std::int64_t count) {
  visit_size(dtype, [&]<class T>(T value) {
    std::memcpy(&value, element, sizeof(T));
    for (std::int64_t index = 0; index < count; ++index) {
      std::memcpy(out + index * sizeof(T), &value, sizeof(T));
    }
  });
}

}  // namespace ricci::core::quick
