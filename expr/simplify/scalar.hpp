#pragma once

#include <memory>

#include "expr/simplify.hpp"

namespace ricci::core {

/// The simplifier of element-wise formulas.
class ScalarSimplifier {
 public:
  ScalarSimplifier(const Workshop& workshop, Goal goal);
  ScalarSimplifier(const ScalarSimplifier&) = delete;
  ScalarSimplifier& operator=(const ScalarSimplifier&) = delete;
  ~ScalarSimplifier();

  /// Simplifies the Maps at the top of `node`, at any shape; same dtype and shape out. Every operand that is
  /// not a Map of a formula, nor a Fill or Exact, is an atom, compared by address (the caller has interned
  /// them). Memoised across calls, both ways, so repeated calls over one graph are linear in all.
  ///
  /// Equal results are one node. An exact float64 zero or one is an Exact leaf.
  NodePtr operator()(const NodePtr& node);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ricci::core
