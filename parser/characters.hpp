#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ricci::core::parsing {

/// Appends a code point as UTF-8. False if it is a surrogate or out of range.
bool append_utf8(std::string& text, char32_t code);

// The functions below take valid UTF-8.

/// The first character of `text`, which is not empty.
std::string_view first_character(std::string_view text);

/// Whether `text`, which is not empty, starts with a letter or an underscore.
bool starts_name(std::string_view text);

/// The letters, digits, combining marks and underscores that `text` starts with.
std::string_view leading_word(std::string_view text);

/// Names a character that is no part of the language, and what to write if it only looks like one that is.
std::string describe_character(std::string_view character);

/// `text` in backquotes for a message, shortened if it is long.
std::string quoted(std::string_view text);

}  // namespace ricci::core::parsing
