#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// NumPy's order: ascending and with NaN last; complex numbers by their real parts and then their imaginary.
// Equal elements keep their order.

NodePtr sorted(Context& context, const NodePtr& tensor, std::size_t axis);

/// The index that each element of `sorted` came from.
NodePtr sorting_order(Context& context, const NodePtr& tensor, std::size_t axis);

enum class Side : std::uint8_t { left, right };

/// Where each value would go into a sorted vector of its dtype: to that side of its equals.
NodePtr search_sorted(Context& context, const NodePtr& vector, const NodePtr& values, Side side);

}  // namespace ricci::core
