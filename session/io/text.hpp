#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

// Unlike <cctype>, nothing here depends on the locale.

namespace ricci::core {

constexpr bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

constexpr bool is_blank(char byte) {
  return byte == ' ' || byte == '\t';
}

constexpr bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

constexpr char to_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

constexpr bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_lower, to_lower);
}

/// Removes `prefix` if the text starts with it, and says whether it did.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

bool is_utf8(std::string_view bytes);

/// Untrusted bytes for an error message: in quotes, escaped and clipped.
std::string quote(std::string_view bytes, std::size_t longest = 40);

}  // namespace ricci::core
