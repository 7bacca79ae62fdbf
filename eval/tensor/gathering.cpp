#include "eval/tensor/gathering.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "eval/plan/force.hpp"
#include "eval/tensor/mask.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// For each axis of NumPy's result, which axis of the Gather it is.
Shape result_axes(const Gathering& gathering) {
  const std::size_t index_rank = gathering.indices.front()->rank();
  Shape axes(index_rank + gathering.source_shape.size() - gathering.indices.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin(), axes.begin() + index_rank, axes.begin() + index_rank + gathering.axes_before);
  return axes;
}

Layout likely_layout(const GraphNode& tensor, const Selection& selection) {
  if (is_symbolic(tensor.shape())) {
    return {selection.view_shape, Strides(selection.view_shape.size())};
  }
  return (tensor.finished() ? tensor.value().layout : Layout::dense(tensor.shape()))
      .viewed(selection.view, selection.view_shape);
}

class Arranger {
 public:
  Arranger(Context& context, const GraphNode& tensor, const Selection& selection)
      : context_(context),
        selection_(selection),
        device_(tensor.device()),
        layout_(likely_layout(tensor, selection)) {}

  Gathering arrange(MaskAxes mask_axes) {
    for (const Pick& pick : selection_.picks) {
      add(pick, mask_axes);
    }
    Shape common = common_shape();
    const std::size_t before = selection_.axes_before;
    const bool by_rows = goes_by_rows(element_count(common));
    if (by_rows) {
      index_leading_axes(common);
    }
    for (std::size_t axis = 0; axis < layout_.rank(); ++axis) {
      if (std::ranges::count(order_, axis) == 0) {
        order_.push_back(axis);
        gathering_.source_shape.push_back(layout_.shape[axis]);
      }
    }
    gathering_.view.starts = selection_.view.starts;
    for (const std::size_t axis : order_) {
      gathering_.view.axes.push_back(selection_.view.axes[axis]);
      gathering_.view_shape.push_back(layout_.shape[axis]);
    }
    for (NodePtr& index : gathering_.indices) {
      index = stored_compactly(context_, make_broadcast(index, common));
    }
    gathering_.axes_before = by_rows ? 0 : before;
    return std::move(gathering_);
  }

 private:
  void add(const Pick& pick, MaskAxes mask_axes) {
    if (pick.is_mask() && is_symbolic(layout_.shape)) {
      fail(ErrorKind::shape, "a mask needs extents that are numbers, not shape {}: use where",
           to_string(layout_.shape));
    }
    Layout picked;
    for (std::size_t axis = pick.axis; axis < pick.end_axis(); ++axis) {
      order_.push_back(axis);
      picked.shape.push_back(layout_.shape[axis]);
      picked.strides.push_back(layout_.strides[axis]);
    }
    if (!pick.is_mask()) {
      add_index(pick.array, picked.size());
    } else if (mask_axes == MaskAxes::merge && (picked.size() == 0 || picked.reshaped({picked.size()}))) {
      add_index(true_positions(context_, pick.array), picked.size());
    } else {
      const std::vector<NodePtr> coordinates = nonzero(context_, pick.array);
      for (std::size_t axis = 0; axis < picked.rank(); ++axis) {
        add_index(coordinates[axis], picked.shape[axis]);
      }
    }
  }

  void add_index(NodePtr index, std::int64_t extent) {
    gathering_.indices.push_back(std::move(index));
    gathering_.source_shape.push_back(extent);
  }

  [[nodiscard]] Shape common_shape() const {
    Shape common;
    for (const NodePtr& index : gathering_.indices) {
      std::optional<Shape> both = broadcast_shapes(common, index->shape());
      if (!both) {
        fail(ErrorKind::shape, "index arrays of shapes {} and {} do not broadcast together",
             to_string(common), to_string(index->shape()));
      }
      common = std::move(*both);
    }
    return common;
  }

  /// Whether `A[:, ids]` is better done row by row than column by column: when rows are what lies together,
  /// and each gives enough to repay an index of its own.
  [[nodiscard]] bool goes_by_rows(std::int64_t picks) const {
    constexpr std::int64_t least_per_row = 6;
    const std::size_t before = selection_.axes_before;
    if (before == 0 || picks == 0 || is_symbolic(layout_.shape) || layout_.size() == 0) {
      return false;
    }
    const std::size_t after = selection_.picks.back().end_axis();
    const std::int64_t block = element_count({layout_.shape.begin() + after, layout_.shape.end()});
    const auto is_outer = [&](std::int64_t stride) {
      return std::abs(stride) > std::abs(layout_.strides[before]);
    };
    return (picks >= least_per_row || block >= least_per_row) &&
           std::any_of(layout_.strides.begin(), layout_.strides.begin() + before, is_outer);
  }

  /// Picks every position of the axes before the picks', by index arrays that widen `common`.
  void index_leading_axes(Shape& common) {
    for (std::size_t axis = selection_.axes_before; axis-- > 0;) {
      const std::int64_t extent = layout_.shape[axis];
      Shape column(common.size() + 1, 1);
      column.front() = extent;
      gathering_.indices.insert(gathering_.indices.begin(),
                                make_reshape(make_count(extent, device_), column));
      gathering_.source_shape.insert(gathering_.source_shape.begin(), extent);
      order_.insert(order_.begin(), axis);
      common.insert(common.begin(), extent);
    }
  }

  Context& context_;
  const Selection& selection_;
  Device device_;
  Layout layout_;                   // Of the selection's view, or what it is likely to be.
  std::vector<std::size_t> order_;  // Its axes, as the gathering's view has them.
  Gathering gathering_;
};

}  // namespace

NodePtr Gathering::source(const NodePtr& tensor) const {
  return make_reshape(make_view(tensor, view, view_shape), source_shape);
}

NodePtr Gathering::read(const NodePtr& tensor) const {
  return make_permute(make_gather(source(tensor), indices), result_axes(*this));
}

NodePtr Gathering::spread(const NodePtr& value) const {
  Shape gathered = indices.front()->shape();
  gathered.insert(gathered.end(), source_shape.begin() + indices.size(), source_shape.end());
  const Shape axes = result_axes(*this);
  Shape shape(axes.size());
  Shape inverse(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    shape[axis] = gathered[axes[axis]];
    inverse[axes[axis]] = static_cast<std::int64_t>(axis);
  }
  return make_permute(fit_to_part(value, shape), inverse);
}

Gathering gathering_of(Context& context, const GraphNode& tensor, const Selection& selection,
                       MaskAxes mask_axes) {
  return Arranger(context, tensor, selection).arrange(mask_axes);
}

NodePtr fit_to_part(const NodePtr& value, const Shape& shape) {
  Shape trimmed = value->shape();
  while (trimmed.size() > shape.size() && trimmed.front() == 1) {
    trimmed.erase(trimmed.begin());
  }
  if (broadcast_shapes(trimmed, shape) != shape) {
    fail(ErrorKind::shape, "cannot assign a value of shape {} to a part of shape {}",
         to_string(value->shape()), to_string(shape));
  }
  return make_broadcast(make_reshape(value, trimmed), shape);
}

NodePtr stored_compactly(Context& context, const NodePtr& tensor) {
  const auto* count = std::get_if<Count>(&tensor->primitive());
  if (tensor->size() <= 1 || tensor->traced() || (count == nullptr && tensor->constant() == nullptr)) {
    return tensor;
  }
  Shape distinct;
  for (std::size_t axis = 0; axis < tensor->rank(); ++axis) {
    distinct.push_back(count != nullptr && count->steps[axis] != 0 ? tensor->shape()[axis] : 1);
  }
  const NodePtr stored = make_view(tensor, whole_view(tensor->rank()), distinct);
  return make_broadcast(make_data(force(context, stored), tensor->device()), tensor->shape());
}

NodePtr make_scatter(Context& context, const Scatter& how, const NodePtr& target,
                     std::span<const NodePtr> indices, const NodePtr& values) {
  require_same_device(target->device(), values->device());
  if (values->size() == 0) {
    return target;
  }
  const DType dtype = how.combine ? widened(target->dtype()) : target->dtype();
  Operands operands{stored_compactly(context, make_cast(target, dtype)),
                    stored_compactly(context, make_cast(values, dtype))};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return make_cast(make_node(how, {dtype, target->shape()}, std::move(operands)), target->dtype());
}

}  // namespace ricci::core
