#pragma once

#include <span>

#include "expr/graph.hpp"

namespace ricci::core {

// Constructors of graph nodes. They work out the result's type, and need operands that fit the primitive.
// An empty result is always a constant, so that no kernel ever has to deal with one.
// Arithmetic on halves is built in float32, and its result rounded.

/// For the primitives whose builders stand beside their users.
NodePtr make_node(Primitive primitive, TensorType type, Operands operands);

NodePtr make_data(Array value, Device device);
NodePtr make_constant(const Scalar& value, Shape shape, Device device);
NodePtr make_zeros(const TensorType& type, Device device);

/// The int64 vector `start, start + step, …`.
NodePtr make_count(std::int64_t size, Device device, std::int64_t start = 0, std::int64_t step = 1);

NodePtr make_map(Op op, Operands operands);
NodePtr make_cast(const NodePtr& operand, DType dtype);

/// A view of a finished tensor is finished too, and shares its storage.
NodePtr make_view(const NodePtr& source, View view, Shape shape);

/// The view `outer` of the view `inner`, as one.
View compose(const View& inner, const View& outer);

/// Fails unless the source's shape broadcasts to `shape`.
NodePtr make_broadcast(const NodePtr& source, const Shape& shape);

/// Axis i of the result is axis `axes[i]` of the source.
NodePtr make_permute(const NodePtr& source, const Shape& axes);
NodePtr make_swap(const NodePtr& source, std::size_t first, std::size_t second);

NodePtr make_reshape(const NodePtr& source, const Shape& shape);

/// No reduced axis may be empty.
NodePtr make_reduce(Op op, const NodePtr& source, const AxisSet& axes);

NodePtr make_matmul(NodePtr left, NodePtr right);

/// Whether the primitive changes part of its first operand, whose elements its derivative does not need.
inline bool is_update(const Primitive& primitive) {
  const auto* scatter = std::get_if<Scatter>(&primitive);
  return scatter != nullptr ? scatter->combine.value_or(Op::add) == Op::add : is_one_of<Write>(primitive);
}

/// One of the two is traced. The value has the view's shape and the target's dtype.
NodePtr make_write(const NodePtr& target, View view, const NodePtr& value);

NodePtr make_gather(const NodePtr& source, std::span<const NodePtr> indices);
NodePtr make_concatenate(std::span<const NodePtr> parts, std::size_t axis);

/// The device of all the tensors. Fails, naming two, if they differ.
Device common_device(std::span<const NodePtr> tensors);
void require_same_device(Device first, Device second);

}  // namespace ricci::core
