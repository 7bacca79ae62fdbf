#pragma once

#include <string_view>

#include "eval/containers.hpp"

namespace ricci::core {

/// Where `index`, which may count from the end, points in a tuple, string or range. Fails if it is outside.
std::int64_t position_in_sequence(Context& context, const Value& sequence, const Value& index);

/// Fails, with a suggestion, if there is no such key.
std::size_t position_in_dict(const Dict& dict, std::string_view key);

/// Where the item of that name lies, in a tuple whose items have names. Fails, listing them, if there is
/// none.
std::size_t position_of_field(const Tuple& tuple, std::string_view name);

}  // namespace ricci::core
