#pragma once

#include <span>

#include "eval/tensor/selection.hpp"

namespace ricci::core {

/// A Selection with picks, as Gather and Scatter take it: index arrays along the first axes of a view.
struct Gathering {
  View view;
  Shape view_shape;
  Shape source_shape;            ///< The view's, reshaped so that each index array has one axis.
  std::vector<NodePtr> indices;  ///< Of one shape.
  std::size_t axes_before = 0;   ///< How many of the other axes come before the indices' in NumPy's result.

  [[nodiscard]] NodePtr source(const NodePtr& tensor) const;
  [[nodiscard]] NodePtr read(const NodePtr& tensor) const;

  /// `value` in place of each element that `read` gives, laid out as Scatter takes it.
  [[nodiscard]] NodePtr spread(const NodePtr& value) const;
};

/// Whether the axes under a mask may be reshaped into one, which saves working out an index for each.
enum class MaskAxes : std::uint8_t { merge, keep };

Gathering gathering_of(Context& context, const GraphNode& tensor, const Selection& selection,
                       MaskAxes mask_axes);

/// `value` broadcast to `shape` as an assignment does it, which also drops leading axes of extent 1.
NodePtr fit_to_part(const NodePtr& value, const Shape& shape);

/// A primitive that reads memory would have a constant or a count stored whole. This stores only its distinct
/// elements.
NodePtr stored_compactly(Context& context, const NodePtr& tensor);

/// The values have the target's dtype, and the shape of a Gather from it.
NodePtr make_scatter(Context& context, const Scatter& how, const NodePtr& target,
                     std::span<const NodePtr> indices, const NodePtr& values);

}  // namespace ricci::core
