#pragma once

#include "algebra/real_program.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// The language's `evalf`.
std::string digits_of(Context& context, const Value& formula, std::int64_t count,
                      std::span<const Keyword> values);

/// The language's `bounds`.
Bounds bounds_of(Context& context, const Value& formula, std::span<const Keyword> ranges);

}  // namespace ricci::core
