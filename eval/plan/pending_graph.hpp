#pragma once

#include <functional>
#include <span>

#include "eval/context.hpp"
#include "eval/plan/plan.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The unfinished work under some roots, operands first, with equal subexpressions merged. A Contract is
/// replaced by the work that computes it, and is a twin of its last node.
struct PendingGraph {
  struct Entry {
    NodePtr node;
    std::vector<NodePtr> twins;  ///< Other unfinished nodes that denote the same tensor.
    bool is_held = false;        ///< By something outside the graph, which may need it again.
  };

  PendingGraph(Context& context, std::span<const NodePtr> roots);

  [[nodiscard]] GraphNode& node(NodeId id) const { return *entries[id].node; }

  /// Where a kernel finds the elements of a node that has that layout.
  [[nodiscard]] Layout through_views(Layout layout, const Access& access) const;

  /// A guess, in additions, at the work of finishing the roots.
  [[nodiscard]] double work() const;

  std::vector<Entry> entries;
  Outline outline;
};

/// Visits each distinct node under `root` once, `root` and the finished ones at the bottom included.
void for_each_node(const GraphNode& root, const std::function<void(const GraphNode&)>& visit);

}  // namespace ricci::core
