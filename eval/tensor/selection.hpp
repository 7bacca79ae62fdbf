#pragma once

#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// An array in a subscript: int64 indices that are within their axis, or a mask with the shape of its axes.
struct Pick {
  std::size_t axis = 0;  ///< Of the Selection's view; a mask's first.
  NodePtr array;

  [[nodiscard]] bool is_mask() const { return array->dtype() == DType::bool_; }
  [[nodiscard]] std::size_t end_axis() const { return axis + (is_mask() ? array->rank() : 1); }
};

/// What a subscript picks from a tensor: a view, and then arrays along axes that the view keeps whole.
struct Selection {
  View view;
  Shape view_shape;
  std::vector<Pick> picks;

  /// How many of the view's axes come before the picks' in NumPy's result.
  std::size_t axes_before = 0;
};

Selection select(Context& context, const Shape& shape, Device device, const Value& subscript);

}  // namespace ricci::core
