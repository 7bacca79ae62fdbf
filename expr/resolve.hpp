#pragma once

#include <span>
#include <vector>

#include "expr/syntax.hpp"

namespace ricci::core {

/// A program that is ready to run, and what it needs from outside and leaves there.
struct Resolved {
  ProgramPtr program;
  std::vector<Name> defined;             ///< The top-level variables that it may set.
  std::vector<const SyntaxNode*> free;   ///< The first use of each name that it needs and never sets.
  std::vector<const SyntaxNode*> unset;  ///< Uses of a function's own names that it changes but never sets.
  std::vector<const SyntaxNode*> imports;
  bool changes_variables = false;  ///< Whether it may set, change or delete any at the top level.
};

/// Fills in each node's `immediate`, `declares` and `variables`.
Resolved resolve(std::shared_ptr<Program> program, const std::stop_token& stop = {});

/// The variable that a target changes: `x` in `x.w[0]`.
const SyntaxNode& root_of(const SyntaxNode& target);

/// The extents in one target of a `sym` statement.
std::span<SyntaxNode* const> extents_of(const SyntaxNode& symbol);

}  // namespace ricci::core
