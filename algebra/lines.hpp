#pragma once

#include "algebra/shape.hpp"

namespace ricci::core {

/// A dense tensor seen as the lines along one axis: its shape as (outer, length, inner).
struct Lines {
  Lines(const Shape& shape, std::size_t axis) : length(shape[axis]) {
    for (std::size_t other = 0; other < shape.size(); ++other) {
      outer *= other < axis ? shape[other] : 1;
      inner *= other > axis ? shape[other] : 1;
    }
  }

  [[nodiscard]] std::int64_t count() const { return outer * inner; }

  /// The offset of a line's first element.
  [[nodiscard]] std::int64_t start(std::int64_t line) const {
    return inner == 1 ? line * length : line / inner * length * inner + line % inner;
  }

  std::int64_t outer = 1;
  std::int64_t length;
  std::int64_t inner = 1;  ///< Also the stride along a line.
};

}  // namespace ricci::core
