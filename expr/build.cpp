#include "expr/build.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/error.hpp"
#include "algebra/extent.hpp"

namespace ricci::core {
namespace {

bool is_identity(const View& view, const Shape& shape, const Shape& source_shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 && view.axes[axis] != View::Axis{static_cast<int>(axis), 1}) {
      return false;
    }
  }
  return shape == source_shape;
}

/// A reshape that only splits axes, and adds or drops ones of extent 1, is a view whatever the strides.
std::optional<View> splitting_view(const Shape& from, const Shape& to) {
  View view{decltype(View::axes)(to.size()), Shape(from.size())};
  std::size_t source = 0;
  std::int64_t remaining = 1;
  for (std::size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis] == 1) {
      continue;
    }
    while (remaining == 1) {
      remaining = from[source++];
    }
    if (remaining != to[axis] &&
        (is_symbolic(remaining) || is_symbolic(to[axis]) || remaining % to[axis] != 0)) {
      return std::nullopt;
    }
    remaining /= to[axis];
    view.axes[axis] = {static_cast<int>(source - 1), remaining};
  }
  return view;
}

}  // namespace

void require_same_device(Device first, Device second) {
  if (first != second) {
    fail(ErrorKind::device, "one tensor is on {} and another on {}: move one with to(x, \"{}\")",
         first.name(), second.name(), first.name());
  }
}

Device common_device(std::span<const NodePtr> tensors) {
  for (const NodePtr& tensor : tensors) {
    require_same_device(tensors.front()->device(), tensor->device());
  }
  return tensors.front()->device();
}

NodePtr make_node(Primitive primitive, TensorType type, Operands operands) {
  const Device device = common_device({operands.data(), operands.size()});
  if (element_count(type.shape) == 0) {
    return make_zeros(type, device);
  }
  return std::make_shared<GraphNode>(std::move(primitive), std::move(type), device, std::move(operands));
}

NodePtr make_data(Array value, Device device) {
  if (value.size() == 0) {
    return make_zeros({value.dtype, value.shape()}, device);
  }
  return std::make_shared<GraphNode>(std::move(value), device);
}

NodePtr make_constant(const Scalar& value, Shape shape, Device device) {
  return std::make_shared<GraphNode>(Fill{value}, TensorType{value.dtype(), std::move(shape)}, device);
}

NodePtr make_zeros(const TensorType& type, Device device) {
  return make_constant(Scalar().cast(type.dtype), type.shape, device);
}

NodePtr make_count(std::int64_t size, Device device, std::int64_t start, std::int64_t step) {
  if (size <= 1 && !is_symbolic(size)) {
    return make_constant(Scalar::of(start), {size}, device);
  }
  return std::make_shared<GraphNode>(Count{start, {step}}, TensorType{DType::int64, {size}}, device);
}

NodePtr make_map(Op op, Operands operands) {
  TensorType type{result_dtype(op, operands.back()->dtype()), operands.back()->shape()};
  if (is_half(operands.back()->dtype()) && op != Op::where) {
    for (NodePtr& operand : operands) {
      operand = make_cast(operand, DType::float32);
    }
    return make_cast(make_map(op, std::move(operands)), type.dtype);
  }
  return make_node(Map{op}, std::move(type), std::move(operands));
}

NodePtr make_cast(const NodePtr& operand, DType dtype) {
  if (operand->dtype() == dtype) {
    return operand;
  }
  if (const Scalar* value = operand->constant()) {
    return make_constant(value->cast(dtype), operand->shape(), operand->device());
  }
  return make_node(Map{Op::cast}, {dtype, operand->shape()}, {operand});
}

View compose(const View& inner, const View& outer) {
  View both{{}, inner.starts};
  for (std::size_t axis = 0; axis < inner.axes.size(); ++axis) {
    if (inner.axes[axis].source != View::no_axis) {
      std::int64_t& start = both.starts[inner.axes[axis].source];
      start = extent_sum(start, extent_product(outer.starts[axis], inner.axes[axis].step));
    }
  }
  for (const View::Axis& axis : outer.axes) {
    const View::Axis through = axis.source == View::no_axis ? View::Axis{} : inner.axes[axis.source];
    both.axes.push_back({through.source, through.step * axis.step});
  }
  return both;
}

NodePtr make_view(const NodePtr& source, View view, Shape shape) {
  const Device device = source->device();
  if (is_identity(view, shape, source->shape())) {
    return source;
  }
  if (const Scalar* value = source->constant()) {
    return make_constant(*value, std::move(shape), device);
  }
  if (element_count(shape) == 0) {
    return make_zeros({source->dtype(), shape}, device);
  }
  if (std::holds_alternative<Exact>(source->primitive())) {
    return std::make_shared<GraphNode>(source->primitive(), TensorType{source->dtype(), shape}, device);
  }
  if (const auto* inner = std::get_if<View>(&source->primitive()); inner != nullptr && !source->finished()) {
    return make_view(source->operands()[0], compose(*inner, view), std::move(shape));
  }
  if (source->traced() || is_symbolic(shape)) {
    return make_node(std::move(view), {source->dtype(), std::move(shape)}, {source});
  }
  if (const auto* count = std::get_if<Count>(&source->primitive())) {
    Layout layout = Layout{source->shape(), count->steps, count->start}.viewed(view, shape);
    if (layout.size() == 1) {
      return make_constant(Scalar::of(layout.offset), std::move(shape), device);
    }
    return std::make_shared<GraphNode>(Count{layout.offset, std::move(layout.strides)},
                                       TensorType{DType::int64, std::move(shape)}, device);
  }
  if (source->finished()) {
    return make_data(source->value().with_layout(source->value().layout.viewed(view, shape)), device);
  }
  return make_node(std::move(view), {source->dtype(), std::move(shape)}, {source});
}

NodePtr make_broadcast(const NodePtr& source, const Shape& shape) {
  if (source->shape() == shape) {
    return source;
  }
  if (broadcast_shapes(source->shape(), shape) != shape) {
    fail(ErrorKind::shape, "cannot broadcast shape {} to {}", to_string(source->shape()), to_string(shape));
  }
  View view{decltype(View::axes)(shape.size()), Shape(source->rank())};
  const std::size_t lead = shape.size() - source->rank();
  for (std::size_t axis = 0; axis < source->rank(); ++axis) {
    if (source->shape()[axis] != 1) {
      view.axes[lead + axis] = {static_cast<int>(axis), 1};
    }
  }
  return make_view(source, std::move(view), shape);
}

NodePtr make_permute(const NodePtr& source, const Shape& axes) {
  View view{{}, Shape(source->rank())};
  Shape shape;
  for (const std::int64_t axis : axes) {
    view.axes.push_back({static_cast<int>(axis), 1});
    shape.push_back(source->shape()[axis]);
  }
  return make_view(source, std::move(view), std::move(shape));
}

NodePtr make_swap(const NodePtr& source, std::size_t first, std::size_t second) {
  Shape axes(source->rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::swap(axes[first], axes[second]);
  return make_permute(source, axes);
}

NodePtr make_reshape(const NodePtr& source, const Shape& shape) {
  const bool is_known = !is_symbolic(shape) && !is_symbolic(source->shape());
  if (const std::int64_t count = element_count(shape);
      is_known ? count != source->size() : Extent::product(shape) != Extent::product(source->shape())) {
    fail(ErrorKind::shape, "cannot reshape {} elements of shape {} to {}",
         Extent::product(source->shape()).text(), to_string(source->shape()), to_string(shape));
  }
  if (const Scalar* value = source->constant()) {
    return make_constant(*value, shape, source->device());
  }
  if (source->size() == 0) {
    return make_zeros({source->dtype(), shape}, source->device());
  }
  if (std::optional<View> view = splitting_view(source->shape(), shape)) {
    return make_view(source, std::move(*view), shape);
  }
  if (source->finished()) {
    if (std::optional<Layout> layout = source->value().layout.reshaped(shape)) {
      return make_data(source->value().with_layout(std::move(*layout)), source->device());
    }
  }
  if (const auto* data = std::get_if<Data>(&source->primitive());
      data != nullptr && data->file && !source->finished()) {
    return std::make_shared<GraphNode>(*data, TensorType{source->dtype(), shape}, source->device());
  }
  return make_node(Reshape{}, {source->dtype(), shape}, {source});
}

NodePtr make_reduce(Op op, const NodePtr& source, const AxisSet& axes) {
  Shape shape = drop_axes(source->shape(), axes);
  if (element_count(shape) == source->size()) {
    return make_reshape(source, shape);
  }
  const DType dtype = widened(source->dtype());
  return make_cast(make_node(Reduce{op, axes}, {dtype, std::move(shape)}, {make_cast(source, dtype)}),
                   source->dtype());
}

NodePtr make_matmul(NodePtr left, NodePtr right) {
  if (is_half(left->dtype())) {
    return make_cast(make_matmul(make_cast(left, DType::float32), make_cast(right, DType::float32)),
                     left->dtype());
  }
  TensorType type = left->type();
  type.shape.back() = right->shape().back();
  return make_node(MatMul{}, std::move(type), {std::move(left), std::move(right)});
}

NodePtr make_write(const NodePtr& target, View view, const NodePtr& value) {
  if (value->size() == 0) {
    return target;
  }
  if (is_identity(view, value->shape(), target->shape())) {
    return value;
  }
  return make_node(Write{std::move(view)}, target->type(), {target, value});
}

NodePtr make_gather(const NodePtr& source, std::span<const NodePtr> indices) {
  Shape shape = indices.front()->shape();
  shape.insert(shape.end(), source->shape().begin() + indices.size(), source->shape().end());
  Operands operands{source};
  operands.insert(operands.end(), indices.begin(), indices.end());
  // Indices that lack values are still to be checked.
  if (const Scalar* value = source->constant();
      value != nullptr && std::ranges::none_of(indices, &GraphNode::lacks_value)) {
    return make_constant(*value, std::move(shape), common_device({operands.data(), operands.size()}));
  }
  return make_node(Gather{}, {source->dtype(), std::move(shape)}, std::move(operands));
}

NodePtr make_concatenate(std::span<const NodePtr> parts, std::size_t axis) {
  TensorType type = parts.front()->type();
  for (const NodePtr& part : parts.subspan(1)) {
    type.shape[axis] = extent_sum(type.shape[axis], part->shape()[axis]);
    element_count(type.shape);  // Refuses a sum that could overflow.
  }
  return parts.size() == 1 ? parts.front()
                           : make_node(Concatenate{axis}, std::move(type), {parts.begin(), parts.end()});
}

}  // namespace ricci::core
