#pragma once

#include <stop_token>
#include <unordered_set>

#include "expr/syntax.hpp"

namespace ricci::core::parsing {

/// The statements whose text starts with `+` or `-`. The tree cannot tell, since it drops parentheses.
using SignedStatements = std::unordered_set<const SyntaxNode*>;

/// Refuses statements that make no sense where they stand: `break` and `continue` outside a loop, `return`
/// outside a function, and a signed statement whose value is thrown away. Tells the program of a last one.
void check_placement(Program& program, const SignedStatements& signed_statements,
                     const std::stop_token& stop);

}  // namespace ricci::core::parsing
