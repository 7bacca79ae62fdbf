#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace ricci::core {

/// A character as a terminal shows it.
struct Glyph {
  std::size_t offset;     ///< Of its first byte.
  std::string_view text;  ///< U+FFFD for a byte that is not UTF-8, or for what would steer the terminal.
  std::size_t columns;    ///< 0 for a combining character, 2 for a wide one. A tab counts as 1.
};

/// The characters between two offsets of `text`. Their widths are Unicode's, whatever the locale.
std::vector<Glyph> glyphs_between(std::string_view text, std::size_t begin, std::size_t end);

/// The offset of the first byte that is not part of a UTF-8 character, or the size of `text`.
std::size_t valid_utf8_size(std::string_view text);

}  // namespace ricci::core
