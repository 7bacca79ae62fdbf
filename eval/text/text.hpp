#pragma once

#include <span>
#include <string>
#include <string_view>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// Values as text. Each refuses, with a limit error, text that the budget has no room for.

std::string to_str(Context& context, const Value& value);
std::string to_repr(Context& context, const Value& value);
std::string to_json(Context& context, const Value& value);

/// Python's `format(value, specification)`, applied to each element of a tensor.
std::string format_value(Context& context, const Value& value, std::string_view specification);

/// "; did you mean 'x'?" for the candidate that `word` is most likely a slip for, else an empty string.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace ricci::core
