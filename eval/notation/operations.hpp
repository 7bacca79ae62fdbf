#pragma once

#include "eval/builtins/builtin.hpp"
#include "eval/notation/trace.hpp"

namespace ricci::core::notation {

// The language's operations while there are indices. Each records what is right for every value of the
// indices at once, and refuses the rest. It gives nothing where the ordinary operation is right: no other
// code may look for the elements of a stand-in.

/// For a node of Machine::combine.
std::optional<Value> trace_node(Trace& trace, const SyntaxNode& node, std::span<const Value> operands);

std::optional<Value> trace_binary(Trace& trace, Operator op, const Value& left, const Value& right);

/// `left and right` or `left or right`, where `left` is a stand-in.
Value trace_logical(Trace& trace, SyntaxKind kind, const Value& left, const Value& right);

/// For a callee that is a built-in or a dtype.
std::optional<Value> trace_call(Trace& trace, const Value& callee, std::span<const Value> positional,
                                std::span<const Keyword> keywords, bool in_prelude);

/// Fails unless the value is a number or a tensor of rank 0. The error calls it `what`.
void require_scalar(const Value& value, std::string_view what);

}  // namespace ricci::core::notation
