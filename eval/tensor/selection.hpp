#pragma once

#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// What a subscript picks from a tensor: a view, and then integer arrays along the view's first axes.
struct Selection {
  View view;
  Shape view_shape;
  std::vector<NodePtr> indices;  ///< Of one shape, and checked against their axes.

  /// How many of the view's other axes come before the indices' in NumPy's result.
  std::size_t axes_before = 0;

  [[nodiscard]] std::size_t index_rank() const { return indices.empty() ? 0 : indices.front()->rank(); }

  /// For each axis of NumPy's result, which axis of the Gather it is.
  [[nodiscard]] Shape result_axes() const;
  [[nodiscard]] Shape gathered_shape() const;
};

Selection select(Context& context, const Shape& shape, Device device, const Value& subscript);

}  // namespace ricci::core
