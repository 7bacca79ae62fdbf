#pragma once

#include <exception>
#include <span>

#include "eval/machine.hpp"

// Each function here is called once an operation has failed. It gives the error its position, labels what the
// operation was given, and adds a hint if the mistake is a common one. It does nothing in the prelude.

namespace ricci::core {

/// For the operator before operand number `next` of a chain.
void diagnose_operator(Error& error, Machine& machine, const SyntaxNode& chain, std::size_t next,
                       const Value& left, const Value& right);

/// For a statement such as `x += y`.
void diagnose_update(Error& error, Machine& machine, const SyntaxNode& statement, const Value& target,
                     const Value& operand);

/// For a call that failed before any body ran. `operands` are as `begin_call` takes them.
void diagnose_call(Error& error, Machine& machine, const SyntaxNode& call, std::span<const Value> operands);

/// For a call that failed inside `function` of the prelude, whose variables are in `scope`.
void diagnose_prelude_call(const std::exception_ptr& failure, Machine& machine, const SyntaxNode& call,
                           const SyntaxNode& function, Ambito& scope);

}  // namespace ricci::core
