#pragma once

#include <functional>
#include <span>

#include "algebra/budget.hpp"
#include "eval/plan/plan.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The unfinished work under some roots, operands first, with equal subexpressions merged.
struct PendingGraph {
  struct Entry {
    NodePtr node;
    std::vector<NodePtr> twins;  ///< Other unfinished nodes that denote the same tensor.
  };

  PendingGraph(std::span<const NodePtr> roots, const MemoryBudget& budget);

  [[nodiscard]] GraphNode& node(NodeId id) const { return *entries[id].node; }

  /// A guess, in additions, at the work of finishing the roots.
  [[nodiscard]] double work() const;

  std::vector<Entry> entries;
  Outline outline;
};

/// Visits each distinct node under `root` once, `root` and the finished ones at the bottom included.
void for_each_node(const GraphNode& root, const std::function<void(const GraphNode&)>& visit);

}  // namespace ricci::core
