#pragma once

#include "expr/formula.hpp"

namespace ricci::core {

enum class Goal : std::uint8_t {
  /// A canonical, compact form, at a cost that is linear in the graph whatever it shares. For derivatives.
  tidy,
  /// The shortest form that a bounded search finds, with small tensors of scalars written entry by entry.
  simplest,
  /// Products and whole powers of sums multiplied out.
  expanded,
};

/// A formula of the same type that is equal wherever this one is defined over the reals. It always ends,
/// polls the stop token, and charges what it builds to the budget.
NodePtr simplify(const Workshop& workshop, const NodePtr& formula, Goal goal);

}  // namespace ricci::core
