#pragma once

#include <string>
#include <string_view>

#include "session/io/cell_reader.hpp"

// Strings as cells. One that a spreadsheet would run as a formula, or that any reader would take for a
// number, is written in quotes behind an apostrophe, which spreadsheets know as the mark of text.

namespace ricci::core {

/// Fails if no table could hold the text.
void append_text_cell(std::string& line, std::string_view text);

/// The inverse. Fails, naming the line, unless the text is UTF-8.
std::string text_of_cell(const Cell& cell, std::size_t line);

}  // namespace ricci::core
