#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// New elements for a node that is finished or constant.
Array copy_of(Context& context, const GraphNode& node);

/// Whether the node is finished, and writing to its elements could change no other node's.
bool owns_storage(const GraphNode& node);

/// Finishes the node, with elements of its own instead of a view of `storage`.
void detach_from(Context& context, const NodePtr& node, const Storage& storage);

/// Makes `target` the only way to its elements, by a copy if need be, and gives them for writing.
const Array& take_ownership(Context& context, NodePtr& target);

}  // namespace ricci::core
