#pragma once

#include <cstdint>
#include <span>

#include "parser/state.hpp"

// Targets and parameters cannot be told from values until the `=` or `->` after them. So that no text is read
// twice, they are read as values, and checked or converted here.

namespace ricci::core::parsing {

enum class TargetForm : std::uint8_t {
  any,           ///< A name, an index or attribute of one, or a tuple of these.
  single,        ///< As `any`, but not a tuple.
  names,         ///< A name or a tuple of names.
  indexed_name,  ///< A name, or one index of a name.
};

void check_target(const State& state, const SyntaxNode& target, TargetForm form);

/// A function of `arguments`, which are names, keywords and spreads of names.
SyntaxNode make_function(State& state, Span span, std::span<SyntaxNode* const> arguments, SyntaxNode* body);

/// Checks the order and keywords of a call's arguments, and moves the keywords to the end.
void arrange_arguments(const State& state, std::span<SyntaxNode*> arguments);

}  // namespace ricci::core::parsing
