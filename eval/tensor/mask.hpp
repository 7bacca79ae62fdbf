#pragma once

#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// Index lists whose length depends on the data. Only that length comes to the host.

/// Where a bool tensor is true, as ascending positions in C order.
NodePtr true_positions(Context& context, const NodePtr& mask);

/// NumPy's `nonzero`: for each axis, the indices of the elements that are not zero.
std::vector<NodePtr> nonzero(Context& context, const NodePtr& tensor);

/// The same as a tuple: what `nonzero(x)` and `where(x)` give.
Value nonzero_tuple(Context& context, const Value& x);

/// `counts[0]` zeros, then `counts[1]` ones, and so on, for an int64 vector with no negative count.
NodePtr repeated_positions(Context& context, const NodePtr& counts);

}  // namespace ricci::core
