#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ricci::core::parsing {

/// What to write instead, if the valid UTF-8 `text` fails at `place` through a habit from another language or
/// a misspelt reserved word. Else empty. `expects_block` says that the grammar wanted a `{` there.
std::string habit_hint(std::string_view text, std::size_t place, bool expects_block);

}  // namespace ricci::core::parsing
