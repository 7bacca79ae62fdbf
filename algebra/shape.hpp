#pragma once

#include <algorithm>
#include <bitset>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <string>

namespace ricci::core {

inline constexpr std::size_t max_rank = 32;

using Shape = boost::container::small_vector<std::int64_t, 4>;
using Strides = Shape;
using AxisSet = std::bitset<max_rank>;

/// The extents from here down are the codes of symbolic ones: see Extent.
inline constexpr std::int64_t first_extent_code = -(std::int64_t{1} << 62);

constexpr bool is_symbolic(std::int64_t extent) {
  return extent <= first_extent_code;
}

inline bool is_symbolic(const Shape& shape) {
  return std::any_of(shape.begin(), shape.end(), [](std::int64_t extent) { return is_symbolic(extent); });
}

/// As Python prints a tuple: `(2, 3)`, `(4,)`, `()`.
std::string to_string(const Shape& shape);

/// The number of elements. Fails on a negative extent, too high a rank, or a size that no memory could hold.
/// A symbolic extent counts as 2: it is taken to be neither empty nor single.
std::int64_t element_count(const Shape& shape);

std::optional<Shape> broadcast_shapes(const Shape& left, const Shape& right);

/// An affine map from the indices of a view to those of its source: slices, transposes, broadcasts, splits.
struct View {
  static constexpr int no_axis = -1;

  struct Axis {
    int source = no_axis;   ///< The source axis that this one moves along, if any.
    std::int64_t step = 0;  ///< How far it moves.
    bool operator==(const Axis&) const = default;
  };

  boost::container::small_vector<Axis, 4> axes;  ///< One for each axis of the view.
  Shape starts;                                  ///< The source index of the view's first element.

  bool operator==(const View&) const = default;
};

/// Where the elements of a tensor lie, counted in elements.
struct Layout {
  Shape shape;
  Strides strides;
  std::int64_t offset = 0;

  /// C order from offset 0.
  static Layout dense(const Shape& shape);

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] std::int64_t size() const;

  /// Whether the elements are adjacent and in C order.
  [[nodiscard]] bool is_dense() const;

  [[nodiscard]] Layout viewed(const View& view, const Shape& view_shape) const;

  /// The same elements in the same order under another shape, if strides can express that.
  [[nodiscard]] std::optional<Layout> reshaped(const Shape& new_shape) const;

  bool operator==(const Layout&) const = default;
};

}  // namespace ricci::core
