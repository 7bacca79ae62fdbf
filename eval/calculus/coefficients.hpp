#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "eval/context.hpp"
#include "expr/simplify/scalar.hpp"

namespace ricci::core {

/// Keeps the coefficients of series simple while they are worked on. Null stands for zero.
///
/// They are multiplied out, so that what cancels does. A long one is sealed, and from then on counts as one
/// factor, since the number of terms could otherwise double at every step.
class Coefficients {
 public:
  Coefficients(Context& context, const Workshop& workshop);

  /// Of a formula in earlier coefficients.
  NodePtr reduced(const NodePtr& coefficient);

  /// Of a part of the user's formula, which is not multiplied out.
  NodePtr constant(const NodePtr& formula);

  /// In its simplest form, with nothing sealed.
  NodePtr finished(const NodePtr& coefficient);

  bool vanishes(const NodePtr& coefficient);

  /// The value of a real scalar that holds no symbol.
  std::optional<double> number(const NodePtr& coefficient);

 private:
  NodePtr sealed(const NodePtr& coefficient);
  NodePtr unsealed(const NodePtr& coefficient);

  Context& context_;
  const Workshop& workshop_;
  ScalarSimplifier expander_;
  boost::unordered_flat_map<NodePtr, NodePtr> seals_;

  /// Each node, which this keeps alive, and its form without seals.
  boost::unordered_flat_map<const GraphNode*, std::pair<NodePtr, NodePtr>> unsealed_;
};

}  // namespace ricci::core
