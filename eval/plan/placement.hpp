#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "eval/plan/pending_graph.hpp"

namespace ricci::core {

/// Lets the large parts of a concatenation be computed where they belong, so that they are not copied there.
class Placement {
 public:
  Placement(Context& context, const PendingGraph& graph, const Plan& plan);

  /// Makes `target` the place of a node's elements.
  void reserve(NodeId id, Array target) { reserved_.emplace(id, std::move(target)); }

  /// Where a node's elements are to be put: in a concatenation that is its only user, or else in new memory.
  Array output_of(NodeId id);

  /// Finishes a Concatenate's output with the parts that are not there already.
  Array concatenated(NodeId id);

 private:
  struct Place {
    NodeId whole = 0;
    std::int64_t start = 0;
  };

  void add_parts(NodeId whole);
  [[nodiscard]] std::size_t axis_of(NodeId whole) const;
  [[nodiscard]] Array part_of(NodeId whole, std::int64_t start, const Shape& shape);

  Context& context_;
  const PendingGraph& graph_;
  boost::unordered_flat_map<NodeId, Place> places_;
  boost::unordered_flat_map<NodeId, Array> reserved_;
  boost::unordered_flat_map<NodeId, Array> begun_;  // The outputs of unfinished concatenations.
};

}  // namespace ricci::core
