#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ricci/display.hpp"

namespace ricci::repl {

enum class Stream : std::uint8_t { input, output, errors };

bool is_terminal(Stream stream);

/// Whether it is a terminal that takes escape sequences.
bool has_cursor(Stream stream);

/// Its size now, and whether it is to have colour. Any stream but a terminal has the defaults.
Display display_of(Stream stream);

enum class Style : std::uint8_t { bold = 1, faint = 2, green = 32 };

/// The text as it is, if the display has no colour.
std::string styled(std::string_view text, Style style, const Display& display);

/// Makes the C library's wide characters Unicode's, and its bytes UTF-8 as source text is, whatever the
/// locale.
void use_utf8();

std::wstring widened(std::string_view text);
std::string narrowed(std::wstring_view text);

/// On a terminal. Needs `use_utf8`.
std::size_t columns_of(std::string_view text);

/// With `?` for each control character, which a terminal would obey.
std::string printable(std::string_view text);

}  // namespace ricci::repl
