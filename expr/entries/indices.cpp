#include "expr/entries/indices.hpp"

#include <cstdlib>
#include <functional>

namespace ricci::core {

std::int64_t flat_index(const Shape& index, const Shape& shape) {
  std::int64_t flat = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    flat = flat * shape[axis] + index[axis];
  }
  return flat;
}

Shape index_at(std::int64_t flat, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = flat % shape[axis];
    flat /= shape[axis];
  }
  return index;
}

Shape index_through(const View& view, const Shape& index) {
  Shape source = view.starts;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    if (view.axes[axis].source != View::no_axis) {
      source[view.axes[axis].source] += index[axis] * view.axes[axis].step;
    }
  }
  return source;
}

bool has_nested_steps(const View& view, const Shape& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [source, step] = view.axes[axis];
    std::int64_t reach = 0;
    for (std::size_t other = 0; other < shape.size(); ++other) {
      const std::int64_t length = std::abs(view.axes[other].step);
      if (other != axis && view.axes[other].source == source && length <= std::abs(step)) {
        reach += length * (shape[other] - 1);
      }
    }
    if (shape[axis] > 1 && reach >= std::abs(step)) {
      return false;
    }
  }
  return true;
}

std::optional<Shape> index_within(const View& view, const Shape& shape, const Shape& index) {
  // Counted from the corner nearest the origin, and with the longest step first, the indices are digits.
  Shape corner(shape.size());
  Shape moving;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) {
      corner[axis] = view.axes[axis].step < 0 ? shape[axis] - 1 : 0;
      moving.push_back(static_cast<std::int64_t>(axis));
    }
  }
  std::ranges::sort(moving, std::greater<>(),
                    [&](std::int64_t axis) { return std::abs(view.axes[axis].step); });
  Shape reached = index_through(view, corner);
  Shape within = corner;
  for (const std::int64_t axis : moving) {
    const auto [source, step] = view.axes[axis];
    const std::int64_t digit = (index[source] - reached[source]) / std::abs(step);
    if (digit < 0 || digit >= shape[axis]) {
      return std::nullopt;
    }
    within[axis] += step < 0 ? -digit : digit;
    reached[source] += digit * std::abs(step);
  }
  return reached == index ? std::optional(within) : std::nullopt;
}

}  // namespace ricci::core
