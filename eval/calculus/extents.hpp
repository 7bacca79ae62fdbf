#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "algebra/extent.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

// Symbolic extents in the language, where they are Length scalars. Each name stands for 1 or more.
namespace ricci::core {

/// Null unless the value is a symbolic extent.
const Extent* symbolic_extent(const Value& value);

/// A count as a plain integer, and a code as a Length.
Value extent_value(Context& context, std::int64_t extent);

/// As to_integer, and a symbolic extent as its code.
std::int64_t to_extent(Context& context, const Value& value, std::string_view what);

/// Arithmetic and comparisons of a symbolic extent with another or with a plain integer. Nothing for other
/// operands, and where the answer is no polynomial, or depends on the names' values.
std::optional<Value> extent_operator(Context& context, Operator op, const Value& left, const Value& right);

/// What a slice picks from an axis of symbolic extent, which is taken to be long enough for its bounds.
/// The start and the size are counts or codes.
Range slice_of_extent(const Slice& slice, std::int64_t extent);

/// Fails if a tensor of symbolic shape is among the arguments of a built-in that has to know its extents.
void require_usable_extents(const Builtin& builtin, std::span<const Value> arguments);

}  // namespace ricci::core
