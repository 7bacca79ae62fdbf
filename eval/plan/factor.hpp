#pragma once

#include "eval/plan/labels.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// A tensor with a label on each axis.
struct Factor {
  NodePtr node;
  Labels labels;
};

/// The factor as a view with those axes, broadcast along the ones that it lacks. Any that are left out must
/// have extent 1.
NodePtr arranged(const Factor& factor, const Labels& labels, const Shape& extents);

/// Where the node's elements lie, or most likely will.
Layout expected_layout(const GraphNode& node);

}  // namespace ricci::core
