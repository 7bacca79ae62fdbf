#include "eval/calculus/cotangent.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/extent.hpp"
#include "eval/calculus/partials.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/gathering.hpp"
#include "eval/tensor/indexing.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

using Part = Cotangent::Part;

// More parts than a stencil has are added one by one.
constexpr std::size_t most_fused_parts = 32;

/// A view's cotangent, on its way to having one axis for each of the source's.
struct Unviewing {
  View view;
  NodePtr value;

  /// Sums along the axes that go nowhere, and drops them with those of extent 1.
  void sum_repeats() {
    AxisSet still;
    decltype(View::axes) moving;
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
      still[axis] = view.axes[axis].step == 0 || value->shape()[axis] == 1;
      if (!still[axis]) {
        moving.push_back(view.axes[axis]);
      }
    }
    value = make_reduce(Op::add, value, still);
    view.axes = std::move(moving);
  }

  /// Makes every step positive, and orders the axes by their sources, the longer step first.
  void straighten() {
    View turn = whole_view(value->rank());
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
      if (auto& [source, step] = view.axes[axis]; step < 0) {
        const std::int64_t last = extent_sum(value->shape()[axis], -1);
        view.starts[source] = extent_sum(view.starts[source], extent_product(last, step));
        step = -step;
        turn.starts[axis] = last;
        turn.axes[axis].step = -1;
      }
    }
    const auto rank_of = [](const View::Axis& axis) { return std::pair(axis.source, -axis.step); };
    Shape order(value->rank());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::int64_t axis) { return rank_of(view.axes[axis]); });
    std::ranges::stable_sort(view.axes, {}, rank_of);
    value = make_permute(make_view(value, turn, value->shape()), order);
  }

  /// Joins the axes into which one of the source's was split.
  void join_splits() {
    Shape shape = value->shape();
    for (std::size_t axis = shape.size(); axis-- > 1;) {
      const View::Axis inner = view.axes[axis];
      if (view.axes[axis - 1] == View::Axis{inner.source, extent_product(inner.step, shape[axis])}) {
        shape[axis] = extent_product(shape[axis - 1], shape[axis]);
        shape.erase(shape.begin() + axis - 1);
        view.axes.erase(view.axes.begin() + axis - 1);
      }
    }
    value = make_reshape(value, shape);
  }

  /// The shortest axis that shares its source with another, as the taps of a window do.
  [[nodiscard]] std::optional<std::size_t> shared_axis() const {
    std::optional<std::size_t> shortest;
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
      if (std::ranges::count(view.axes, view.axes[axis].source, &View::Axis::source) > 1 &&
          (!shortest || value->shape()[axis] < value->shape()[*shortest])) {
        shortest = axis;
      }
    }
    return shortest;
  }

  [[nodiscard]] Part part() const {
    Part part{nullptr, view.starts, Shape(view.starts.size(), 1)};
    Shape shape(view.starts.size(), 1);
    for (std::size_t axis = 0; axis < view.axes.size(); ++axis) {
      shape[view.axes[axis].source] = value->shape()[axis];
      part.steps[view.axes[axis].source] = view.axes[axis].step;
    }
    part.value = make_reshape(value, shape);
    return part;
  }

  [[nodiscard]] NodePtr scattered(Context& context, const GraphNode& source) const {
    const NodePtr all = make_reshape(make_count(source.size(), source.device()), source.shape());
    const NodePtr places = stored_compactly(context, make_view(all, view, value->shape()));
    const NodePtr zeros = make_zeros({value->dtype(), {source.size()}}, source.device());
    return make_reshape(make_scatter(context, {Op::add}, zeros, {&places, 1}, value), source.shape());
  }
};

NodePtr zeros_along(const GraphNode& model, std::size_t axis, std::int64_t extent) {
  TensorType type = model.type();
  type.shape[axis] = extent;
  return make_zeros(type, model.device());
}

bool has_unit_steps(const Part& part) {
  return std::ranges::count(part.steps, 1) == std::ssize(part.steps);
}

/// The part between zeros. Symbolic extents cannot be ordered, so each part is padded alone.
NodePtr padded(const Part& part, const Shape& shape) {
  NodePtr value = part.value;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (part.steps[axis] != 1) {
      fail(ErrorKind::shape,
           "a slice with a step has no derivative by a tensor of shape {}: give its extents",
           to_string(shape));
    }
    const Extent after = Extent(shape[axis]) - Extent(part.starts[axis]) - Extent(value->shape()[axis]);
    std::vector pieces{zeros_along(*value, axis, part.starts[axis]), value,
                       zeros_along(*value, axis, after.code())};
    std::erase_if(pieces, [](const NodePtr& piece) { return piece->size() == 0; });
    value = make_concatenate(pieces, axis);
  }
  return value;
}

/// The sum of parts with unit steps, as fused work: `axis` and those after it are cut wherever a part begins
/// or ends, so that the same parts cover all of each block.
NodePtr tiled(Context& context, const std::vector<Part>& parts, const GraphNode& source, const Shape& shape,
              std::size_t axis) {
  if (parts.empty()) {
    return make_zeros({source.dtype(), shape}, source.device());
  }
  if (axis == shape.size()) {
    NodePtr total;
    for (const Part& part : parts) {
      total = sum_of(context, std::move(total), part.value);
    }
    return total;
  }
  Shape cuts{0, shape[axis]};
  for (const Part& part : parts) {
    cuts.insert(cuts.end(), {part.starts[axis], part.starts[axis] + part.value->shape()[axis]});
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
  std::vector<NodePtr> blocks;
  for (std::size_t cut = 0; cut + 1 < cuts.size(); ++cut) {
    Shape block = shape;
    block[axis] = cuts[cut + 1] - cuts[cut];
    std::vector<Part> covering;
    for (const Part& part : parts) {
      if (const std::int64_t from = cuts[cut] - part.starts[axis];
          from >= 0 && from < part.value->shape()[axis]) {
        covering.push_back({narrowed(part.value, axis, from, block[axis]), part.starts, part.steps});
      }
    }
    blocks.push_back(tiled(context, covering, source, block, axis + 1));
  }
  return make_concatenate(blocks, axis);
}

/// As a gather's transpose does. It can as well add to the total, at the cost of its own values alone.
bool scatters_into_zeros(const GraphNode& node) {
  const auto* scatter = std::get_if<Scatter>(&node.primitive());
  if (scatter == nullptr || scatter->combine != Op::add || node.finished()) {
    return false;
  }
  const Scalar* base = node.operands().front()->constant();
  return base != nullptr && !base->as<bool>();
}

void add_in_place(Context& context, NodePtr& total, const Part& part) {
  View view{{}, part.starts};
  for (std::size_t axis = 0; axis < part.steps.size(); ++axis) {
    view.axes.push_back({static_cast<int>(axis), part.steps[axis]});
  }
  const NodePtr sum = sum_of(context, read_part(context, total, view, part.value->shape()), part.value);
  write_part(context, total, view, sum);
}

}  // namespace

NodePtr Masked::cleared(Context& context) const {
  return is_clear ? value : compute(context, Op::where, {mask, value, false});
}

void Cotangent::add(Context& context, Masked more) {
  if (!whole_.value) {
    whole_ = std::move(more);
  } else if (!whole_.mask && !more.mask && scatters_into_zeros(*more.value)) {
    Operands operands = more.value->operands();
    operands.front() = std::move(whole_.value);
    whole_.value = with_operands(more.value, std::move(operands));
  } else if (whole_.mask == more.mask) {
    whole_ = {sum_of(context, whole_.value, more.value), more.mask, whole_.is_clear && more.is_clear};
  } else {
    const bool stays_masked = whole_.mask && more.mask;
    whole_ = {sum_of(context, whole_.cleared(context), more.cleared(context)),
              stays_masked ? compute(context, Op::bitwise_or, {whole_.mask, more.mask}) : nullptr};
  }
  bound_pending(context, whole_.value);
  if (whole_.mask) {
    bound_pending(context, whole_.mask);
  }
}

void Cotangent::add_through(Context& context, const GraphNode& source, const View& view, const Masked& more) {
  if (!more.mask || !is_one_of<Map, Reshape>(source.primitive())) {
    return add_view(context, source, view, more.cleared(context));
  }
  // An element counts if any of its copies does.
  Cotangent values;
  Cotangent counts;
  values.add_view(context, source, view, more.cleared(context));
  counts.add_view(context, source, view, make_cast(more.mask, source.dtype()));
  add(context,
      {values.take(context, source).value, make_cast(counts.take(context, source).value, DType::bool_)});
}

void Cotangent::add_view(Context& context, const GraphNode& source, View view, NodePtr value) {
  constexpr std::int64_t most_taps = 16;
  Unviewing back{std::move(view), std::move(value)};
  back.sum_repeats();
  back.straighten();
  back.join_splits();
  const std::optional<std::size_t> axis = back.shared_axis();
  if (!axis) {
    return add_part(context, source, back.part());
  }
  if (is_symbolic(source.shape())) {
    fail(ErrorKind::shape, "windows have no derivative by a tensor of shape {}: give its extents",
         to_string(source.shape()));
  }
  const std::int64_t taps = back.value->shape()[*axis];
  if (taps > most_taps) {
    return add(context, {back.scattered(context, source)});
  }
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    add_view(context, source, back.view, narrowed(back.value, *axis, tap, 1));
    back.view.starts[back.view.axes[*axis].source] += back.view.axes[*axis].step;
  }
}

void Cotangent::add_part(Context& context, const GraphNode& source, Part part) {
  if (part.value->shape() == source.shape()) {
    add(context, {std::move(part.value)});
  } else if (is_symbolic(source.shape())) {
    add(context, {padded(part, source.shape())});
  } else {
    parts_.push_back(std::move(part));
    if (parts_.size() > most_fused_parts) {
      merge_parts(context, source);
    }
  }
}

void Cotangent::merge_parts(Context& context, const GraphNode& source) {
  std::vector<Part> parts = std::exchange(parts_, {});
  NodePtr total = std::exchange(whole_, {}).cleared(context);

  // Parts that fill much of the tensor are worth a pass over all of it. Blocks multiply with the axes cut.
  constexpr std::size_t most_cut_axes = 3;
  std::int64_t covered = 0;
  AxisSet cut;
  for (const Part& part : parts) {
    covered += part.value->size();
    for (std::size_t axis = 0; axis < source.rank(); ++axis) {
      cut[axis] = cut[axis] || part.value->shape()[axis] != source.shape()[axis];
    }
  }
  if (parts.size() <= most_fused_parts >> (cut.count() - 1) && cut.count() <= most_cut_axes &&
      2 * covered >= source.size() && std::ranges::all_of(parts, has_unit_steps)) {
    if (total) {
      parts.push_back({total, Shape(source.rank()), Shape(source.rank(), 1)});
    }
    whole_.value = tiled(context, parts, source, source.shape(), 0);
    return;
  }
  if (!total) {
    total = make_zeros(source.type(), source.device());
  }
  for (const Part& part : parts) {
    add_in_place(context, total, part);
  }
  whole_.value = std::move(total);
}

Masked Cotangent::take(Context& context, const GraphNode& source) {
  if (!parts_.empty()) {
    merge_parts(context, source);
  }
  return std::exchange(whole_, {});
}

}  // namespace ricci::core
