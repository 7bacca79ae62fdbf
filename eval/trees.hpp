#pragma once

#include <span>
#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"

// Nested tuples and dicts, as JAX's trees: None is an empty one, and any other value is a leaf.
namespace ricci::core {

std::vector<Value> leaves_of(Context& context, const Value& tree);

/// The tree with other leaves, one for each of its own.
Value with_leaves(Context& context, const Value& tree, std::span<const Value> leaves);

/// For each leaf of `tree`, what stands in its place in `other`; nothing if they differ in structure. Dicts
/// match by key. With `shorter`, a leaf or None in `other` stands for all that is under its place.
std::optional<std::vector<Value>> matching_leaves(Context& context, const Value& tree, const Value& other,
                                                  bool shorter = false);

}  // namespace ricci::core
