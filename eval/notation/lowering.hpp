#pragma once

#include "eval/notation/trace.hpp"

namespace ricci::core::notation {

// A varying value is lowered to the tensor of all its values: an axis for each of its indices, in their
// order, and then its own axes.

/// The graph of `result`, which depends on no index and on nothing recorded before `first`.
NodePtr lower(const Trace& trace, std::size_t first, const Varying& result);

/// Reduces the last `count` axes, with the dtypes of the function of that name.
NodePtr reduce_last(Context& context, Reduction reduction, const NodePtr& tensor, std::size_t count);

/// A lowered value of the indices `own`, with axes of extent 1 added so that it broadcasts against one of
/// the indices `all` and of rank `rank`.
NodePtr align(const NodePtr& tensor, const IndexSet& own, const IndexSet& all, std::size_t rank = 0);

/// The least and the greatest element of an integer tensor that is not empty.
std::array<Value, 2> extremes(Context& context, const NodePtr& tensor);

}  // namespace ricci::core::notation
