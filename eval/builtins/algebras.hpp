#pragma once

#include "eval/builtins/builtin.hpp"
#include "eval/semiring/semiring.hpp"

namespace ricci::core {

/// What the prelude's `_prepared` gave, for these operands, which are cast to its dtype. Null for None, which
/// stands for the ordinary sum and product.
std::unique_ptr<Semiring> to_semiring(Context& context, const Value& prepared, Operands& operands);

/// Whether the built-in wants its arguments' text read in exact constants even if none holds a symbol.
bool takes_exact_constants(const Builtin& builtin);

/// Fails if such a built-in's formula is a float that its own text computed, whose digits would mislead.
void require_unrounded(const Builtin& builtin, const Value& formula, const SyntaxNode& text);

}  // namespace ricci::core
