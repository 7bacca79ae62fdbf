#include "eval/tensor/selection.hpp"

#include <algorithm>
#include <numeric>

#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

bool is_array_index(const Value& index) {
  const auto* tensor = index.get_if<NodePtr>();
  return tensor != nullptr ? (*tensor)->rank() > 0 : index.is<TuplePtr>() || index.is<RangePtr>();
}

class Selector {
 public:
  Selector(Context& context, const Shape& shape, Device device)
      : context_(context), shape_(shape), device_(device) {
    selection_.view.starts.resize(shape.size());
  }

  Selection select(std::span<const Value> subscript) {
    const auto ellipses = static_cast<std::size_t>(std::ranges::count_if(subscript, &Value::is<Ellipsis>));
    const std::size_t consumed =
        subscript.size() - ellipses - std::ranges::count_if(subscript, &Value::is<None>);
    if (ellipses > 1) {
      fail(ErrorKind::shape, "an index may hold only one ellipsis");
    }
    if (consumed > shape_.size()) {
      fail(ErrorKind::shape, "too many indices: {} for a tensor of shape {}", consumed, to_string(shape_));
    }
    for (const Value& index : subscript) {
      add(index, shape_.size() - consumed);
    }
    add_whole_axes(shape_.size() - axis_);
    if (!selection_.indices.empty()) {
      align_arrays();
    }
    return std::move(selection_);
  }

 private:
  void add(const Value& index, std::size_t unindexed) {
    // As in NumPy, an integer counts among the arrays when deciding whether those are adjacent.
    const bool picks = !index.is<SlicePtr>() && !index.is<None>() && !index.is<Ellipsis>();
    if (picks && !previous_picked_) {
      selection_.axes_before = picking_runs_++ == 0 ? selection_.view_shape.size() : 0;
    }
    previous_picked_ = picks;

    if (const auto* slice = index.get_if<SlicePtr>()) {
      const Range range = (*slice)->over(shape_[axis_]);
      selection_.view.starts[axis_] = range.start;
      add_axis({static_cast<int>(axis_++), range.size > 1 ? range.step : 1}, range.size);
    } else if (index.is<None>()) {
      add_axis({}, 1);
    } else if (index.is<Ellipsis>()) {
      add_whole_axes(unindexed);
    } else if (is_array_index(index)) {
      add_array(to_tensor(context_, index, std::nullopt, device_));
    } else {
      add_integer(index);
    }
  }

  void add_axis(View::Axis axis, std::int64_t extent) {
    selection_.view.axes.push_back(axis);
    selection_.view_shape.push_back(extent);
  }

  void add_whole_axes(std::size_t count) {
    for (; count > 0; --count, ++axis_) {
      add_axis({static_cast<int>(axis_), 1}, shape_[axis_]);
    }
  }

  void check_bounds(std::int64_t index) const {
    if (index < -shape_[axis_] || index >= shape_[axis_]) {
      fail(ErrorKind::value, "index {} is out of range for axis {} of size {}", index, axis_, shape_[axis_]);
    }
  }

  [[noreturn]] static void refuse_mask() {
    fail(ErrorKind::type, "this version cannot index with bools: use where(mask, a, b)");
  }

  void add_integer(const Value& value) {
    if (value.is<bool>() || (value.is<NodePtr>() && value.as<NodePtr>()->dtype() == DType::bool_)) {
      refuse_mask();
    }
    const std::int64_t index = to_integer(context_, value, "an index");
    check_bounds(index);
    selection_.view.starts[axis_] = index < 0 ? index + shape_[axis_] : index;
    ++axis_;
  }

  /// An index out of range belongs to this statement, so the extremes are found now.
  void add_array(const NodePtr& array) {
    require_same_device(device_, array->device());
    if (array->size() != 0) {
      if (array->dtype() == DType::bool_) {
        refuse_mask();
      }
      if (!is_integer(array->dtype())) {
        fail(ErrorKind::type, "an index array must hold integers, not {}", info(array->dtype()).name);
      }
      const std::array found{array, reduce(Op::minimum, array, all_axes(array->rank())),
                             reduce(Op::maximum, array, all_axes(array->rank()))};
      force(context_, found);
      check_bounds(item(context_, found[1]).as<std::int64_t>());
      check_bounds(item(context_, found[2]).as<std::int64_t>());
    }
    selection_.indices.push_back(make_cast(array, DType::int64));
    array_axes_.push_back(static_cast<std::int64_t>(axis_++));
  }

  void align_arrays() {
    Shape common;
    for (const NodePtr& array : selection_.indices) {
      std::optional<Shape> both = broadcast_shapes(common, array->shape());
      if (!both) {
        fail(ErrorKind::shape, "index arrays of shapes {} and {} do not broadcast together",
             to_string(common), to_string(array->shape()));
      }
      common = std::move(*both);
    }
    for (std::size_t index = array_axes_.size(); index-- > 0;) {
      selection_.indices[index] = make_broadcast(selection_.indices[index], common);
      selection_.view.axes.insert(selection_.view.axes.begin(), {static_cast<int>(array_axes_[index]), 1});
      selection_.view_shape.insert(selection_.view_shape.begin(), shape_[array_axes_[index]]);
    }
  }

  Context& context_;
  const Shape& shape_;
  Device device_;
  Selection selection_;
  Shape array_axes_;
  std::size_t axis_ = 0;
  std::size_t picking_runs_ = 0;
  bool previous_picked_ = false;
};

}  // namespace

Shape Selection::gathered_shape() const {
  Shape shape = indices.empty() ? Shape() : indices.front()->shape();
  shape.insert(shape.end(), view_shape.begin() + indices.size(), view_shape.end());
  return shape;
}

Shape Selection::result_axes() const {
  Shape axes(index_rank() + view_shape.size() - indices.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (!indices.empty()) {
    std::rotate(axes.begin(), axes.begin() + index_rank(), axes.begin() + index_rank() + axes_before);
  }
  return axes;
}

Selection select(Context& context, const Shape& shape, Device device, const Value& subscript) {
  const auto* several = subscript.get_if<TuplePtr>();
  return Selector(context, shape, device)
      .select(several != nullptr ? (*several)->items() : std::span(&subscript, 1));
}

}  // namespace ricci::core
