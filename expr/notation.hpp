#pragma once

#include <optional>
#include <span>

#include "expr/syntax.hpp"

namespace ricci::core {

// The parser reads index notation as ordinary subscripts and calls. These recognise it.

enum class Reduction : std::uint8_t { sum, prod, min, max, mean, logsumexp, any, all, argmin, argmax };

std::string_view spelling(Reduction reduction);
std::optional<Reduction> reduction_named(std::string_view name);

/// `i` or `i < extent`, where an index is introduced.
struct Binder {
  SyntaxNode* name = nullptr;
  SyntaxNode* extent = nullptr;
};

std::optional<Binder> as_binder(SyntaxNode& node);

/// What stands between the brackets of `C[i, j] := …` or `sum[k](…)`. Nothing for `t := …`.
std::span<SyntaxNode* const> binders_of(const SyntaxNode& notation);

/// The reduction that a call names, if it has the form `sum[…](…)`.
std::optional<Reduction> reduction_called(const SyntaxNode& call);

/// Whether a call has the form `sum[binders](body)`.
bool is_reduction(const SyntaxNode& call);

}  // namespace ricci::core
