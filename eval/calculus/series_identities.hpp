#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// A Map in the few operations whose kinks, jumps and zeros a series knows how to find; null if it is one.
NodePtr in_simpler_operations(Context& context, const GraphNode& node, Op op);

}  // namespace ricci::core
