#pragma once

#include <span>
#include <string>

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Plans and runs the deferred work under the roots, which are finished afterwards. If it fails or is
/// stopped, every node still denotes what it did. Of a traced root, it is the node beneath that is finished.
void force(Context& context, std::span<const NodePtr> roots);
const Array& force(Context& context, const NodePtr& root);

/// Puts an untraced root's elements in `target`, which shares none with anything under it. If a kernel gives
/// them, it writes them there, and the root is left with that for its value.
void force_into(Context& context, const NodePtr& root, const Array& target);

/// Forces a node with so much deferred work under it that planning it would no longer be quick. A traced
/// node is charged to the budget instead.
void bound_pending(Context& context, const NodePtr& node);

/// Announces a pass over that many elements to the context, if it is long.
void expect_pass(const Context& context, double elements);

/// The steps that forcing the node would take, as text.
std::string explain(Context& context, const NodePtr& root);

}  // namespace ricci::core
