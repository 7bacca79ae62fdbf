#pragma once

#include <string>

#include "eval/calculus/rules.hpp"
#include "expr/graph.hpp"

// From a traced node to its value. Each step down applies its graph again, without the highest who traces it.
namespace ricci::core {

// As everywhere, an empty tensor is a constant.

NodePtr make_variable(Level level, const NodePtr& value);

/// A Variable that has no value.
NodePtr make_placeholder(Level level, TensorType type, Device device);

/// The same tensor, traced only by those under `level`. Fails if that needs a value that it lacks.
NodePtr below(Context& context, NodePtr node, Level level);

inline NodePtr untraced(Context& context, NodePtr node) {
  return below(context, std::move(node), formula_level);
}

/// As `reapply`, but an exact constant is rounded.
NodePtr reapply_in_numbers(const Primitive& primitive, Reapplication given);

/// The same tensor, with no derivative.
NodePtr detached(const NodePtr& node);

/// Whether a running transform follows the node, so that a plain number in its place would lose a derivative.
inline bool carries_derivative(const GraphNode& node) {
  return node.level() > formula_level && is_inexact(node.dtype()) && !is_one_of<Detach>(node.primitive());
}

/// Whether there are elements, for an operation that would fail on some. If not, that is put off until it is
/// applied again; or this fails, in a trace whose unused work never is.
bool can_check(Context& context, const GraphNode& node);

/// For errors, what a node that lacks a value depends on: "the symbol 'x'".
std::string describe_unknown(const GraphNode& node);

}  // namespace ricci::core
