#include "eval/tensor/selection.hpp"

#include <algorithm>
#include <utility>

#include "eval/calculus/extents.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

bool stands_for_tensor(const Value& index) {
  return index.is<TuplePtr>() || index.is<RangePtr>() || index.is<bool>();
}

/// As in NumPy, an empty vector picks nothing from any axis, whatever its dtype.
bool is_mask(const Value& index) {
  const auto* tensor = index.get_if<NodePtr>();
  return tensor != nullptr && (*tensor)->dtype() == DType::bool_ && (*tensor)->shape() != Shape{0};
}

std::size_t axes_taken_by(const Value& index) {
  if (is_mask(index)) {
    return index.as<NodePtr>()->rank();
  }
  return index.is<None>() || index.is<Ellipsis>() ? 0 : 1;
}

class Selector {
 public:
  Selector(Context& context, const Shape& shape, Device device)
      : context_(context), shape_(shape), device_(device) {
    selection_.view.starts.resize(shape.size());
  }

  Selection select(std::span<const Value> subscript) {
    if (std::ranges::count_if(subscript, &Value::is<Ellipsis>) > 1) {
      fail(ErrorKind::shape, "an index may hold only one ellipsis");
    }
    std::size_t taken = 0;
    for (const Value& index : subscript) {
      taken += axes_taken_by(index);
    }
    if (taken > shape_.size()) {
      fail(ErrorKind::shape, "too many indices: {} for a tensor of shape {}", taken, to_string(shape_));
    }
    for (const Value& index : subscript) {
      add(index, shape_.size() - taken);
    }
    add_whole_axes(shape_.size() - axis_);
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
      const std::int64_t extent = shape_[axis_];
      const Range range = is_symbolic(extent) ? slice_of_extent(**slice, extent) : (*slice)->over(extent);
      selection_.view.starts[axis_] = range.start;
      add_axis({static_cast<int>(axis_++), range.size > 1 || is_symbolic(range.size) ? range.step : 1},
               range.size);
    } else if (index.is<None>()) {
      add_axis({}, 1);
    } else if (index.is<Ellipsis>()) {
      add_whole_axes(unindexed);
    } else if (is_mask(index)) {
      add_mask(index.as<NodePtr>());
    } else if (is_symbolic(shape_[axis_]) && (index.is_number() || symbolic_extent(index) != nullptr)) {
      add_symbolic_place(to_extent(context_, index, "an index"));
    } else if (index.is<NodePtr>() &&
               (index.as<NodePtr>()->rank() > 0 || index.as<NodePtr>()->lacks_value())) {
      add_array(index.as<NodePtr>());
    } else {
      add_integer(to_integer(context_, index, "an index"));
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

  template <class Integer>
  void check_bounds(Integer index) const {
    if (std::cmp_less(index, -shape_[axis_]) || std::cmp_greater_equal(index, shape_[axis_])) {
      fail(ErrorKind::value, "index {} is out of range for axis {} of size {}", index, axis_, shape_[axis_]);
    }
  }

  void add_integer(std::int64_t index) {
    check_bounds(index);
    selection_.view.starts[axis_] = index < 0 ? index + shape_[axis_] : index;
    ++axis_;
  }

  /// The axis is taken to be long enough, which is checked when it is given a number.
  void add_symbolic_place(std::int64_t index) {
    selection_.view.starts[axis_] =
        index < 0 && !is_symbolic(index) ? extent_sum(index, shape_[axis_]) : index;
    ++axis_;
  }

  /// A single bool is the mask of a new axis.
  void add_mask(const NodePtr& mask) {
    require_same_device(device_, mask->device());
    if (mask->rank() == 0) {
      selection_.picks.push_back({selection_.view_shape.size(), make_reshape(mask, {1})});
      add_axis({}, 1);
      return;
    }
    const Shape masked(shape_.begin() + axis_, shape_.begin() + axis_ + mask->rank());
    if (mask->shape() != masked) {
      fail(ErrorKind::shape,
           "a mask of shape {} does not fit a tensor of shape {} at axis {}, which needs {}",
           to_string(mask->shape()), to_string(shape_), axis_, to_string(masked));
    }
    selection_.picks.push_back({selection_.view_shape.size(), mask});
    add_whole_axes(mask->rank());
  }

  void add_array(const NodePtr& array) {
    require_same_device(device_, array->device());
    if (array->size() != 0) {
      if (!is_integer(array->dtype())) {
        fail(ErrorKind::type, "an index array must hold integers or bools, not {}",
             info(array->dtype()).name);
      }
      if (can_check(context_, *array) && !is_symbolic(shape_[axis_])) {
        check_all_bounds(array);
      }
    }
    selection_.picks.push_back({selection_.view_shape.size(), make_cast(array, DType::int64)});
    add_whole_axes(1);
  }

  /// An index out of range belongs to this statement, so it is looked for now. One pass finds both kinds,
  /// since `~i` is how far a negative index is from the end.
  void check_all_bounds(const NodePtr& array) const {
    const auto extreme = [&](Op op, const NodePtr& of) {
      const NodePtr found = reduce(op, of, all_axes(of->rank()));
      // Deferred indices are stored on the way, since they are needed again.
      force(context_, std::array{array->operands().empty() ? found : array, found});
      return Scalar::read(found->dtype(), to_host(context_, found).data());
    };
    if (info(array->dtype()).kind == DTypeKind::unsigned_integer) {
      check_bounds(extreme(Op::maximum, array).as<std::uint64_t>());
      return;
    }
    const NodePtr distance = make_map(Op::maximum, {array, make_map(Op::invert, {array})});
    if (extreme(Op::maximum, distance).as<std::int64_t>() >= shape_[axis_]) {
      check_bounds(extreme(Op::minimum, array).as<std::int64_t>());
      check_bounds(extreme(Op::maximum, array).as<std::int64_t>());
    }
  }

  Context& context_;
  const Shape& shape_;
  Device device_;
  Selection selection_;
  std::size_t axis_ = 0;
  std::size_t picking_runs_ = 0;
  bool previous_picked_ = false;
};

}  // namespace

Selection select(Context& context, const Shape& shape, Device device, const Value& subscript) {
  const auto* several = subscript.get_if<TuplePtr>();
  const std::span<const Value> indices = several != nullptr ? (*several)->items() : std::span(&subscript, 1);
  if (indices.size() > 1 && !shape.empty() && std::ssize(indices) == shape.front() &&
      std::ranges::all_of(indices, &Value::is<bool>)) {
    fail(ErrorKind::type, "a tuple of bools is not a mask: make it one with array(…)");
  }
  if (std::ranges::none_of(indices, stands_for_tensor)) {
    return Selector(context, shape, device).select(indices);
  }
  if (indices.size() > 2 * max_rank + 1) {
    fail(ErrorKind::shape, "too many indices: {} for a tensor of shape {}", indices.size(), to_string(shape));
  }
  std::vector<Value> converted;
  for (const Value& index : indices) {
    converted.push_back(stands_for_tensor(index) ? to_tensor(context, index, std::nullopt, device) : index);
  }
  return Selector(context, shape, device).select(converted);
}

}  // namespace ricci::core
