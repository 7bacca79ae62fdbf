#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// `tensor[subscript]`, where a tuple holds one index for each axis.
NodePtr index_tensor(Context& context, const NodePtr& tensor, const Value& subscript);

/// A view of a tensor. An element is copied at once, so that it does not keep its tensor from being updated
/// in place.
NodePtr read_part(Context& context, const NodePtr& tensor, const View& view, const Shape& shape);

/// Puts a value of the view's shape and the target's dtype there, in place if nothing else holds the
/// elements.
void write_part(Context& context, NodePtr& target, const View& view, const NodePtr& value);

/// `target[a][b]… = value`, in place if nothing else holds the target's elements.
void assign_tensor(Context& context, NodePtr& target, std::span<const Value> subscripts, const Value& value);

/// `target[a][b]… op= operand`.
void update_tensor(Context& context, Operator op, NodePtr& target, std::span<const Value> subscripts,
                   const Value& operand);

/// `tensor`, with each element of `tensor[subscript]` combined with its value by add, minimum or maximum, as
/// often as it is picked. The values have the tensor's dtype.
NodePtr combine_at(Context& context, Op op, const NodePtr& tensor, const Value& subscript,
                   const NodePtr& values);

/// `shape`, `ndim`, `size`, `dtype`, `device`, `T`, `mT`, `real` or `imag`; nothing for any other name.
std::optional<Value> tensor_attribute(Context& context, const NodePtr& tensor, std::string_view name);

}  // namespace ricci::core
