#pragma once

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// The language's operators on values of every kind. Those on tensors go to eval/tensor.

Value apply_unary(Context& context, Operator op, const Value& operand);

/// Any operator of a `binary` or `comparison` node.
Value apply_binary(Context& context, Operator op, const Value& left, const Value& right);

/// `target op= operand`. A string or tuple that only `target` holds grows in place.
void apply_update(Context& context, Operator op, Value& target, const Value& operand);

/// As a condition: Python's rules. A tensor must hold one element, or the error suggests `any` and `all`.
bool truth(Context& context, const Value& value);

Value literal_value(Context& context, const Literal& literal);

}  // namespace ricci::core
