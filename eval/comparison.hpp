#pragma once

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// Whether it is a tensor, plain number, tuple or range.
bool converts_to_tensor(const Value& value);

/// Whether the two meet element by element: one is a tensor, and the other converts to one.
bool meet_as_tensors(const Value& left, const Value& right);

/// An ordering, `==`, `!=`, `in`, `not in`, `is` or `is not`, as one answer for the whole of both operands.
bool comparison_holds(Context& context, Operator op, const Value& left, const Value& right);

}  // namespace ricci::core
