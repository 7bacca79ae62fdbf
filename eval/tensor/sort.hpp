#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Each element's index along one axis of a shape, as an operand for a Gather or a Scatter.
NodePtr positions_along(Context& context, const Shape& shape, std::size_t axis, Device device);

/// For each position of `indices`, which has the tensor's shape, the element with that index along `axis`.
NodePtr take_along(Context& context, const NodePtr& tensor, const NodePtr& indices, std::size_t axis);

// NumPy's order: ascending and with NaN last; complex numbers by their real parts and then their imaginary.
// Equal elements keep their order.

NodePtr sorted(Context& context, const NodePtr& tensor, std::size_t axis);

/// The index that each element of `sorted` came from.
NodePtr sorting_order(Context& context, const NodePtr& tensor, std::size_t axis);

enum class Side : std::uint8_t { left, right };

/// Where each value would go into a sorted vector of its dtype: to that side of its equals.
NodePtr search_sorted(Context& context, const NodePtr& vector, const NodePtr& values, Side side);

}  // namespace ricci::core
