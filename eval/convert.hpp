#pragma once

#include <optional>
#include <string_view>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// Values as the C++ types that built-ins need. Errors call the value `what`: "axis", "an index".

/// A plain integer within int64, or an integer tensor of rank 0.
std::int64_t to_integer(Context& context, const Value& value, std::string_view what);

/// A real plain number, or a tensor of rank 0.
double to_real(Context& context, const Value& value, std::string_view what);

const std::string& to_text(const Value& value, std::string_view what);

/// Likewise, but `absent` for None.
std::string_view text_or(const Value& value, std::string_view what, std::string_view absent);

/// The dtype that a value names: a dtype, or the built-in `int`, `float` or `bool`.
std::optional<DType> named_dtype(const Value& value);

/// As named_dtype, and also a dtype's name in a string.
DType to_dtype(const Value& value, std::string_view what);

/// A real plain number as a double, rounded to nearest; infinite if it is too large.
double number_as_double(const Value& number);

/// A plain integer from decimal digits with an optional sign.
Value integer_from_decimal(const BudgetPtr& budget, std::string_view decimal);

}  // namespace ricci::core
