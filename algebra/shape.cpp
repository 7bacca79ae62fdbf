#include "algebra/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "algebra/error.hpp"
#include "algebra/extent.hpp"

namespace ricci::core {

std::string to_string(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) {
    extents.push_back(is_symbolic(extent) ? Extent(extent).text() : std::to_string(extent));
  }
  return fmt::format("({}{})", fmt::join(extents, ", "), shape.size() == 1 ? "," : "");
}

std::int64_t element_count(const Shape& shape) {
  // Leaves room to count bytes, of any dtype, in an int64.
  constexpr std::int64_t max_elements = std::int64_t{1} << 58;
  if (shape.size() > max_rank) {
    fail(ErrorKind::shape, "a tensor has at most {} axes, not {}", max_rank, shape.size());
  }
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t written : shape) {
    const std::int64_t extent = is_symbolic(written) ? 2 : written;
    if (extent < 0) {
      fail(ErrorKind::shape, "the shape {} has a negative extent", to_string(shape));
    }
    empty = empty || extent == 0;
    if (__builtin_mul_overflow(count, std::max<std::int64_t>(extent, 1), &count) || count > max_elements) {
      fail(ErrorKind::limit, "a tensor of shape {} is too large for any memory", to_string(shape));
    }
  }
  return empty ? 0 : count;
}

std::optional<Shape> broadcast_shapes(const Shape& left, const Shape& right) {
  const bool left_is_longer = left.size() >= right.size();
  Shape result = left_is_longer ? left : right;
  const Shape& shorter = left_is_longer ? right : left;
  const std::size_t lead = result.size() - shorter.size();
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = result[lead + axis];
    if (extent == 1) {
      extent = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != extent) {
      return std::nullopt;
    }
  }
  return result;
}

Layout Layout::dense(const Shape& shape) {
  Layout layout{shape, Strides(shape.size()), 0};
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    layout.strides[axis] = stride;
    stride *= shape[axis];
  }
  return layout;
}

std::int64_t Layout::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies<>());
}

bool Layout::is_dense() const {
  std::int64_t stride = 1;
  for (std::size_t axis = rank(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != stride) {
      return size() == 0;
    }
    stride *= shape[axis];
  }
  return true;
}

Layout Layout::viewed(const View& view, const Shape& view_shape) const {
  Layout result{view_shape, Strides(view_shape.size()), offset};
  for (std::size_t axis = 0; axis < rank(); ++axis) {
    result.offset += view.starts[axis] * strides[axis];
  }
  for (std::size_t axis = 0; axis < view_shape.size(); ++axis) {
    const auto [source, step] = view.axes[axis];
    result.strides[axis] = source == View::no_axis ? 0 : step * strides[source];
  }
  return result;
}

std::optional<Layout> Layout::reshaped(const Shape& new_shape) const {
  Layout result = dense(new_shape);
  result.offset = offset;
  if (is_dense()) {
    return result;
  }
  // From the last axis, each new axis takes its elements from a run of old axes that are evenly spaced.
  std::size_t old_axis = rank();
  std::int64_t run = 1;
  std::int64_t stride = 1;
  for (std::size_t axis = new_shape.size(); axis-- > 0;) {
    while (run % new_shape[axis] != 0) {
      --old_axis;
      if (run == 1) {
        stride = strides[old_axis];
      } else if (shape[old_axis] != 1 && strides[old_axis] != stride * run) {
        return std::nullopt;
      }
      run *= shape[old_axis];
    }
    result.strides[axis] = stride;
    stride *= new_shape[axis];
    run /= new_shape[axis];
  }
  return result;
}

}  // namespace ricci::core
