#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The tidied derivative, of shape `formula.shape + variable.shape`, by a symbol, an element of one, or a
/// tensor of those.
NodePtr derivative(Context& context, const NodePtr& formula, const NodePtr& variable);

}  // namespace ricci::core
