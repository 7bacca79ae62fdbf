#pragma once

#include "eval/machine.hpp"

namespace ricci::core {

inline constexpr std::size_t max_call_depth = 10'000;

/// A call that has to run a closure's body, in `scope`, which holds the arguments.
struct Activation {
  ClosurePtr closure;
  AmbitoPtr scope;
};

/// The values of the parameters in order, with those of a rest parameter one by one.
std::vector<Value> arguments_of(const Activation& activation);

/// The expression to evaluate before a call's arguments: a method's object, a callee that is not a plain
/// name, or null.
const SyntaxNode* receiver_of(const SyntaxNode& call);

/// Whether a call is a reduction over indices. `all[k](x)` is not, where `all` is a tuple or dict of
/// functions.
bool is_index_notation(Machine& machine, const SyntaxNode& call);

/// Refuses `sum[i + 1](…)` or `sum[i](a, b)` before the indices are taken for unknown names.
void require_no_malformed_reduction(Machine& machine, const SyntaxNode& call);

/// Whether the callee is `concatenate` or its kin, for which a first argument `[…]` lists tensors of any
/// shapes.
bool takes_sequence(Machine& machine, const SyntaxNode& call);

/// Fails at `call` if `depth` calls leave no room for another.
void require_call_room(Machine& machine, std::size_t depth, Span call);

/// Whether it is the prelude's `_speculate`, whose call is abandoned at an error or before an effect.
bool speculates(const Closure& closure);

/// Runs a built-in on arguments that are ready for it, where no tracer takes its place.
Value call_builtin(Context& context, Machine& machine, const Builtin& builtin,
                   std::span<const Value> positional, std::span<const Keyword> keywords);

/// Finds the callee and matches the arguments. A built-in's result comes back at once.
/// `operands` are the values of the receiver, if there is one, and then of the arguments.
std::variant<Value, Activation> begin_call(Context& context, Machine& machine, const SyntaxNode& call,
                                           std::span<const Value> operands);

}  // namespace ricci::core
