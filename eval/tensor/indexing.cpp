#include "eval/tensor/indexing.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/array_algebra.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/few_elements.hpp"
#include "eval/tensor/gathering.hpp"
#include "eval/tensor/ownership.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// The next update of a traced tensor may take the elements of this one.
void read_before_overwriting(Context& context, const GraphNode& tensor, const NodePtr& part) {
  if (tensor.traced() && is_update(tensor.primitive()) && !part->lacks_value()) {
    untraced(context, part);
  }
}

NodePtr read_view(Context& context, const NodePtr& tensor, const Selection& selection) {
  return read_part(context, tensor, selection.view, selection.view_shape);
}

/// Finishes a value that is about to be written to the target, apart from the target's elements.
void set_aside(Context& context, const NodePtr& value, const NodePtr& target) {
  if (value->constant() == nullptr) {
    force(context, std::array{target, value});
    detach_from(context, value, *target->value().storage);
  }
}

Array part_to_write(Context& context, NodePtr& target, const View& view, const Shape& shape) {
  const Array& owned = take_ownership(context, target);
  return owned.with_layout(owned.layout.viewed(view, shape));
}

// In each write, everything that can fail or be stopped comes before the first element is written.

void write_plain(Context& context, NodePtr& target, const View& view, const Shape& shape,
                 const NodePtr& value) {
  const std::int64_t count = fit_to_part(value, shape)->size();
  if (count == 0) {
    return;
  }
  expect_pass(context, static_cast<double>(count));
  set_aside(context, value, target);
  ArrayAlgebra& algebra = context.environment().algebra(target->device());
  const bool needs_kernel = count > few_elements || target->device() != Device{};
  if (const Scalar* constant = value->constant()) {
    const Array part = part_to_write(context, target, view, shape);
    if (needs_kernel) {
      algebra.fill(*constant, part, {});
    } else {
      copy_elements(part.dtype, shape, constant->data(), Strides(shape.size()), part.data(),
                    part.layout.strides);
    }
    return;
  }
  const Array values = force(context, fit_to_part(value, shape));
  const Array part = part_to_write(context, target, view, shape);
  if (needs_kernel) {
    algebra.copy_into(values, part, {});
  } else {
    copy_elements(part.dtype, shape, values.data(), values.layout.strides, part.data(), part.layout.strides);
  }
}

/// The write is recorded, and made at once beneath, where it can be in place.
void write_traced(Context& context, NodePtr& target, const View& view, const NodePtr& value) {
  NodePtr written = make_write(target, view, value);
  bound_pending(context, written);
  if (!written->lacks_value()) {
    untraced(context, written);
  }
  target = std::move(written);
}

void write_view(Context& context, NodePtr& target, const View& view, const Shape& shape,
                const NodePtr& value) {
  require_same_device(target->device(), value->device());
  if (target->traced() || value->traced()) {
    write_traced(context, target, view, fit_to_part(value, shape));
  } else {
    write_plain(context, target, view, shape, value);
  }
}

void write_picks(Context& context, NodePtr& target, const Gathering& gathering, const NodePtr& value) {
  require_same_device(target->device(), value->device());
  const std::int64_t count = gathering.spread(value)->size();
  if (count == 0) {
    return;
  }
  if (target->traced() || value->traced() || std::ranges::any_of(gathering.indices, &GraphNode::traced)) {
    const NodePtr part =
        make_scatter(context, {}, gathering.source(target), gathering.indices, gathering.spread(value));
    return write_traced(context, target, gathering.view, make_reshape(part, gathering.view_shape));
  }
  expect_pass(context, static_cast<double>(count));
  force(context, gathering.indices);
  set_aside(context, value, target);
  const Array values = force(context, stored_compactly(context, gathering.spread(value)));
  // Broadcast indices can ask for any number of writes. Those go to a copy, so that they can be stopped.
  constexpr std::int64_t most_unstoppable = std::int64_t{1} << 20;
  NodePtr copy = count > std::max(target->size(), most_unstoppable) ? target : nullptr;
  const Array part = part_to_write(context, copy ? copy : target, gathering.view, gathering.view_shape);
  std::vector<Array> indices;
  for (const NodePtr& index : gathering.indices) {
    indices.push_back(index->value());
  }
  context.environment()
      .algebra(target->device())
      .scatter({}, part, indices, values, copy ? context.stop() : std::stop_token());
  if (copy) {
    target = std::move(copy);
  }
}

/// The selection's mask, shaped to broadcast against its view, if a write of `operand` needs no list of
/// indices: the operand is the same for every true, and passing over the falses costs little. Else null.
NodePtr blending_condition(const Selection& selection, const Value& operand) {
  constexpr std::int64_t most_under_each_bool = 16;
  const Pick& pick = selection.picks.front();
  if (selection.picks.size() > 1 || !pick.is_mask() ||
      element_count(selection.view_shape) / most_under_each_bool > pick.array->size()) {
    return nullptr;
  }
  const Shape after(selection.view_shape.begin() + pick.end_axis(), selection.view_shape.end());
  const auto* tensor = operand.get_if<NodePtr>();
  if (tensor != nullptr ? broadcast_shapes((*tensor)->shape(), after) != after : !operand.is_number()) {
    return nullptr;
  }
  Shape shape = pick.array->shape();
  shape.resize(shape.size() + after.size(), 1);
  return make_reshape(pick.array, shape);
}

/// A divisor of zero or a negative exponent is an error for integers, but only if the mask picks one.
bool may_refuse_operand(Operator op, DType dtype, const Value& operand) {
  const auto* integer = operand.get_if<std::int64_t>();
  return (op == Operator::floor_divide || op == Operator::modulo || op == Operator::power) &&
         !is_inexact(dtype) && (integer == nullptr || *integer <= 0);
}

/// What `target[a][b]…` selects.
Selection select_through(Context& context, const GraphNode& target, std::span<const Value> subscripts) {
  Selection selection = select(context, target.shape(), target.device(), subscripts.front());
  for (const Value& subscript : subscripts.subspan(1)) {
    if (!selection.picks.empty()) {
      fail(ErrorKind::type,
           "cannot assign through the copy that an index array makes: write x[i, j], not x[i][j]");
    }
    Selection inner = select(context, selection.view_shape, target.device(), subscript);
    inner.view = compose(selection.view, inner.view);
    selection = std::move(inner);
  }
  return selection;
}

/// Replaces the selected elements by `make_value(read)`, where `read()` gives them. It works element by
/// element on those and on `operand`, and is given no others if that is None.
template <class MakeValue>
void change(Context& context, NodePtr& target, const Selection& selection, const Value& operand,
            const MakeValue& make_value) {
  const auto part = [&] { return read_view(context, target, selection); };
  if (selection.picks.empty()) {
    const NodePtr value = make_value(part);
    write_view(context, target, selection.view, selection.view_shape, value);
  } else if (const NodePtr condition = blending_condition(selection, operand)) {
    NodePtr blended = compute(context, Op::where, {condition, make_value(part), part()});
    if (part() == target) {
      bound_pending(context, blended);
      context.readers().note(blended);
      target = std::move(blended);
    } else {
      if (!condition->traced()) {
        force(context, condition);  // Deferred, it may share the target's elements.
      }
      write_view(context, target, selection.view, selection.view_shape, blended);
    }
  } else {
    const Gathering gathering = gathering_of(context, *target, selection, MaskAxes::keep);
    const NodePtr value = make_value([&] { return gathering.read(target); });
    write_picks(context, target, gathering, value);
  }
}

}  // namespace

NodePtr read_part(Context& context, const NodePtr& tensor, const View& view, const Shape& shape) {
  if (shape.empty() && tensor->finished() && tensor->value().storage->on_host()) {
    const Array element = tensor->value().with_layout(tensor->value().layout.viewed(view, {}));
    return make_constant(Scalar::read(element.dtype, element.data()), {}, tensor->device());
  }
  if (shape.empty() && is_formula(*tensor)) {
    return element_of(tensor, view.starts);
  }
  NodePtr part = make_view(tensor, view, shape);
  read_before_overwriting(context, *tensor, part);
  if (!part->traced() && part != tensor) {
    context.readers().note(part);
  }
  return part;
}

void write_part(Context& context, NodePtr& target, const View& view, const NodePtr& value) {
  write_view(context, target, view, value->shape(), value);
}

NodePtr index_tensor(Context& context, const NodePtr& tensor, const Value& subscript) {
  const Selection selection = select(context, tensor->shape(), tensor->device(), subscript);
  if (selection.picks.empty()) {
    return read_view(context, tensor, selection);
  }
  NodePtr picked = gathering_of(context, *tensor, selection, MaskAxes::merge).read(tensor);
  read_before_overwriting(context, *tensor, picked);
  return picked;
}

void assign_tensor(Context& context, NodePtr& target, std::span<const Value> subscripts, const Value& value) {
  const Selection selection = select_through(context, *target, subscripts);
  const Value converted = to_tensor(context, value, target->dtype(), target->device());
  change(context, target, selection, converted,
         [&](const auto& /*read*/) { return converted.as<NodePtr>(); });
}

void update_tensor(Context& context, Operator op, NodePtr& target, std::span<const Value> subscripts,
                   const Value& operand) {
  const Value blendable = may_refuse_operand(op, target->dtype(), operand) ? Value() : operand;
  change(context, target, select_through(context, *target, subscripts), blendable, [&](const auto& read) {
    return make_cast(updated_value(context, op, read(), operand), target->dtype());
  });
}

NodePtr combine_at(Context& context, Op op, const NodePtr& tensor, const Value& subscript,
                   const NodePtr& values) {
  const auto combined = [&](const NodePtr& target, std::span<const NodePtr> indices, const NodePtr& spread) {
    return make_reshape(make_scatter(context, {op}, target, indices, spread), tensor->shape());
  };
  const Selection selection = select(context, tensor->shape(), tensor->device(), subscript);
  const NodePtr positions = make_reshape(make_count(tensor->size(), tensor->device()), tensor->shape());
  NodePtr picked = read_view(context, positions, selection);
  if (!selection.picks.empty()) {
    const Gathering gathering = gathering_of(context, *positions, selection, MaskAxes::merge);
    if (make_view(tensor, gathering.view, gathering.view_shape) == tensor) {
      return combined(gathering.source(tensor), gathering.indices, gathering.spread(values));
    }
    picked = gathering.read(positions);
  }
  // A Scatter indexes only first axes, so any other part is found by the positions of its elements.
  return combined(make_reshape(tensor, {tensor->size()}), {&picked, 1}, fit_to_part(values, picked->shape()));
}

std::optional<Value> tensor_attribute(Context& context, const NodePtr& tensor, std::string_view name) {
  const std::size_t rank = tensor->rank();
  if (name == "shape") {
    std::vector<Value> extents;
    for (const std::int64_t extent : tensor->shape()) {
      extents.push_back(extent_value(context, extent));
    }
    return make_tuple(context.budget(), std::move(extents));
  }
  if (name == "ndim") {
    return static_cast<std::int64_t>(rank);
  }
  if (name == "size") {
    return is_symbolic(tensor->shape()) ? extent_value(context, Extent::product(tensor->shape()).code())
                                        : tensor->size();
  }
  if (name == "dtype") {
    return tensor->dtype();
  }
  if (name == "device") {
    return make_string(context.budget(), tensor->device().name());
  }
  if (name == "T") {
    Shape axes(rank);
    std::iota(axes.rbegin(), axes.rend(), 0);
    return make_permute(tensor, axes);
  }
  if (name == "mT") {
    if (rank < 2) {
      fail(ErrorKind::shape, "mT needs two axes, but the shape is {}", to_string(tensor->shape()));
    }
    return make_swap(tensor, rank - 2, rank - 1);
  }
  if (name == "real") {
    return real_part(tensor);
  }
  if (name == "imag") {
    return imaginary_part(tensor);
  }
  return std::nullopt;
}

}  // namespace ricci::core
