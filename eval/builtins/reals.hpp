#pragma once

#include "eval/builtins/builtin.hpp"
#include "expr/syntax.hpp"

namespace ricci::core {

/// Whether the built-in wants its arguments' text read in exact constants even if none holds a symbol.
bool takes_exact_constants(const Builtin& builtin);

/// Fails if such a built-in's formula is a float that its own text computed, whose digits would mislead.
void require_unrounded(const Builtin& builtin, const Value& formula, const SyntaxNode& text);

}  // namespace ricci::core
