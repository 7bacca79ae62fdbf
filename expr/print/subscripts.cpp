#include "expr/print/subscripts.hpp"

#include <numeric>
#include <utility>

namespace ricci::core::printing {
namespace {

/// A view that moves along each axis of its source with at most one of its own.
struct Slicing {
  std::vector<std::optional<std::size_t>> movers;  ///< For each source axis, the view's.
  Shape order;                                     ///< The movers, as their source axes lie.

  [[nodiscard]] bool moves(std::size_t axis) const { return std::ranges::count(order, axis) != 0; }
  [[nodiscard]] bool transposes() const { return !std::ranges::is_sorted(order); }
};

bool moves(const View::Axis& axis, std::int64_t extent) {
  return axis.source != View::no_axis && axis.step != 0 && extent != 1;
}

/// Nothing for a split, windows and the like.
std::optional<Slicing> slicing_of(const View& view, const Shape& shape, const Shape& source_shape) {
  Slicing slicing{decltype(Slicing::movers)(source_shape.size())};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (moves(view.axes[axis], shape[axis])) {
      if (std::exchange(slicing.movers[view.axes[axis].source], axis)) {
        return std::nullopt;
      }
    }
  }
  // An axis that stays on one index keeps a source axis where it can, so that `x[0:1]` is not `x[0, None]`.
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const int named = view.axes[axis].source;
    const auto source =
        named != View::no_axis ? static_cast<std::size_t>(named) : axis + source_shape.size() - shape.size();
    if (!moves(view.axes[axis], shape[axis]) && source < source_shape.size() && !slicing.movers[source] &&
        (named != View::no_axis || source_shape[source] == 1)) {
      slicing.movers[source] = axis;
    }
  }
  for (const std::optional<std::size_t>& mover : slicing.movers) {
    if (mover) {
      slicing.order.push_back(static_cast<std::int64_t>(*mover));
    }
  }
  return slicing;
}

/// The view's shape, with 1 where it only broadcasts.
Shape moved_shape(const View& view, Shape shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = moves(view.axes[axis], shape[axis]) ? shape[axis] : 1;
  }
  return shape;
}

Id whole_slice(Phrases& phrases) {
  return phrases.add({Kind::slice, {}, {phrases.word(""), phrases.word("")}});
}

/// Counted from the end if that spares a name.
Id position(Phrases& phrases, const Extent& index, const Extent& length) {
  const std::optional<std::int64_t> from_end = (index - length).number();
  return !index.number() && from_end && *from_end < 0 ? phrases.integer(*from_end) : phrases.extent(index);
}

Id slice(Phrases& phrases, const Extent& first, const Extent& count, std::int64_t step,
         const Extent& length) {
  const Extent last = first + (count - Extent(1)) * Extent(step);
  const Extent end = length - Extent(1);
  const std::optional<std::int64_t> spare = (step > 0 ? end - last : last).number();
  const Id omitted = phrases.word("");
  Ids parts{first == (step > 0 ? Extent() : end) ? omitted : position(phrases, first, length),
            spare && *spare < std::abs(step) ? omitted
                                             : position(phrases, last + Extent(step > 0 ? 1 : -1), length)};
  if (step != 1) {
    parts.push_back(phrases.integer(step));
  }
  return phrases.add({Kind::slice, {}, std::move(parts)});
}

/// An integer or a slice for each axis of the source.
Ids source_indices(Phrases& phrases, const View& view, const Shape& shape, const Shape& source_shape,
                   const Slicing& slicing) {
  const Shape counts = moved_shape(view, shape);
  Ids indices;
  for (std::size_t source = 0; source < source_shape.size(); ++source) {
    const Extent first(view.starts[source]);
    const Extent length(source_shape[source]);
    const std::optional<std::size_t> axis = slicing.movers[source];
    indices.push_back(axis ? slice(phrases, first, Extent(counts[*axis]),
                                   counts[*axis] == 1 ? 1 : view.axes[*axis].step, length)
                           : position(phrases, first, length));
  }
  return indices;
}

/// `indices`, whose slices are in the order of the view's axes, with `None` for its others from `first` on.
Ids with_new_axes(Phrases& phrases, const Ids& indices, const Slicing& slicing, std::size_t first,
                  std::size_t rank) {
  Ids all;
  std::size_t axis = first;
  const auto add_new_axes = [&] {
    for (; axis < rank && !slicing.moves(axis); ++axis) {
      all.push_back(phrases.word("None"));
    }
  };
  for (const Id index : indices) {
    if (phrases[index].kind == Kind::slice) {
      add_new_axes();
      ++axis;
    }
    all.push_back(index);
  }
  add_new_axes();
  return all;
}

Ids without_last_whole_slices(Phrases& phrases, Ids indices) {
  const Id whole = whole_slice(phrases);
  while (!indices.empty() && indices.back() == whole) {
    indices.pop_back();
  }
  return indices;
}

Id subscripted(Phrases& phrases, Id tensor, const Ids& indices, const Shape& shape) {
  const Ids needed = without_last_whole_slices(phrases, indices);
  return needed.empty() ? tensor : phrases.subscript(tensor, needed, shape);
}

/// Axis i of the tensor goes to the place that `order[i]` has among the others.
Id rearranged(Phrases& phrases, Id tensor, const Shape& order) {
  Shape axes(order.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](std::int64_t axis) { return order[axis]; });
  if (std::is_sorted(axes.begin(), axes.end() - 1) && axes.back() + 2 == std::ssize(axes)) {
    return phrases.transposed(tensor);
  }
  TensorType type{phrases[tensor].type.dtype, {}};
  for (const std::int64_t axis : axes) {
    type.shape.push_back(phrases[tensor].type.shape[axis]);
  }
  return std::is_sorted(axes.rbegin(), axes.rend())
             ? phrases.attribute(tensor, "T", std::move(type))
             : phrases.call("transpose", {tensor, phrases.shape(axes)}, std::move(type));
}

/// An array of indices for each axis of the source.
Ids array_indices(Phrases& phrases, const View& view, const Shape& shape) {
  Ids indices;
  for (std::size_t source = 0; source < view.starts.size(); ++source) {
    Strides steps;
    for (const View::Axis& axis : view.axes) {
      steps.push_back(axis.source == static_cast<int>(source) ? axis.step : 0);
    }
    indices.push_back(count_phrase(phrases, view.starts[source], steps, shape));
  }
  return indices;
}

/// Whether the view reads all of its source in C order.
bool only_reshapes(const View& view, const Shape& shape, const Shape& source_shape) {
  if (is_symbolic(shape) || is_symbolic(source_shape) || is_symbolic(view.starts)) {
    return false;
  }
  const Layout layout = Layout::dense(source_shape).viewed(view, shape);
  return layout.is_dense() && layout.size() == element_count(source_shape);
}

}  // namespace

bool only_broadcasts(const View& view, const Shape& shape, const Shape& source_shape) {
  if (shape.size() < source_shape.size()) {
    return false;
  }
  const std::size_t lead = shape.size() - source_shape.size();
  for (std::size_t source = 0; source < source_shape.size(); ++source) {
    if (source_shape[source] != 1 && (shape[lead + source] != source_shape[source] ||
                                      view.axes[lead + source] != View::Axis{static_cast<int>(source), 1})) {
      return false;
    }
  }
  return true;
}

Id view_phrase(Phrases& phrases, Id source, const View& view, const Shape& shape) {
  const TensorType& from = phrases[source].type;
  const Shape counts = moved_shape(view, shape);
  const std::optional<Slicing> slicing = slicing_of(view, shape, from.shape);
  if (!slicing) {
    if (only_reshapes(view, counts, from.shape)) {
      return phrases.call("reshape", {source, phrases.shape(counts)}, {from.dtype, counts});
    }
    const Ids indices = array_indices(phrases, view, shape);
    return phrases.subscript(source, indices, phrases.common_type({indices.data(), indices.size()}).shape);
  }
  Ids indices = source_indices(phrases, view, shape, from.shape, *slicing);
  if (slicing->transposes()) {
    Shape sliced;
    for (const std::int64_t axis : slicing->order) {
      sliced.push_back(counts[axis]);
    }
    source = rearranged(phrases, subscripted(phrases, source, indices, sliced), slicing->order);
    indices.assign(sliced.size(), whole_slice(phrases));
  }
  const std::size_t first = slicing->order.empty() ? shape.size() : std::ranges::min(slicing->order);
  return subscripted(phrases, source, with_new_axes(phrases, indices, *slicing, first, shape.size()),
                     {counts.begin() + first, counts.end()});
}

Ids indices_of(Phrases& phrases, const View& view, const Shape& shape, const Shape& source_shape) {
  const std::optional<Slicing> slicing = slicing_of(view, shape, source_shape);
  if (!slicing || slicing->transposes()) {
    return array_indices(phrases, view, shape);
  }
  const Ids indices = source_indices(phrases, view, shape, source_shape, *slicing);
  const Ids needed =
      without_last_whole_slices(phrases, with_new_axes(phrases, indices, *slicing, 0, shape.size()));
  return needed.empty() ? Ids{whole_slice(phrases)} : needed;
}

Id count_phrase(Phrases& phrases, std::int64_t start, const Strides& steps, const Shape& shape) {
  const Id zero = phrases.integer(0);
  Id total = phrases.extent(start);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (steps[axis] == 0 || shape[axis] == 1) {
      continue;
    }
    const Id length = phrases.extent(shape[axis]);
    Phrase range{Kind::call, "arange", {length}, {DType::int64, {shape[axis]}}, phrases[length].bound};
    Shape column(shape.size() - axis, 1);
    column.front() = shape[axis];
    Ids indices(column.size(), phrases.word("None"));
    indices.front() = whole_slice(phrases);
    Id term = subscripted(phrases, phrases.add(std::move(range)), indices, column);
    if (steps[axis] != 1) {
      term = steps[axis] == -1 ? phrases.negative(term) : phrases.times(phrases.integer(steps[axis]), term);
    }
    total = total == zero ? term : phrases.plus(total, term);
  }
  return total;
}

}  // namespace ricci::core::printing
