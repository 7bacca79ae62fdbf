#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

// A derivative keeps the products of a chain, so their order has to be chosen before it is taken.
namespace ricci::core {

/// Whether the node is a Contract that a transform traces, and that may be part of a chain.
bool may_reassociate(const GraphNode& node);

/// Restates such a node as products of pairs, in the cheapest order.
void reassociate(Context& context, GraphNode& node);

}  // namespace ricci::core
