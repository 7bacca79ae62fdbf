#include "session/io/cell_text.hpp"

#include "session/io/cell_number.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

CellKind kind_of(std::string_view text) {
  CellNumber number;
  return parse_cell_in_any_style(without_blanks(text), number);
}

/// Leading apostrophes are looked past, so that a text which has its own gets them back.
bool needs_apostrophe(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  if (text.substr(0, 1).find_first_of("=+-@\t\r") == 0) {
    return true;
  }
  return is_number(kind_of(text));
}

/// Whatever the delimiter, since the reader has to find it.
bool needs_quotes(std::string_view text) {
  return text.find_first_of(",;\t \"#\r\n") != std::string_view::npos || text.ends_with(':') ||
         text.starts_with("\ufeff") || kind_of(text) != CellKind::text;
}

}  // namespace

void append_text_cell(std::string& line, std::string_view text) {
  if (text.find('\0') != std::string_view::npos || !is_utf8(text)) {
    fail(ErrorKind::value, "a table holds UTF-8 text without null characters, not {}", quote(text));
  }
  const bool is_marked = needs_apostrophe(text);
  if (!is_marked && !needs_quotes(text)) {
    line += text;
    return;
  }
  line += is_marked ? "\"'" : "\"";
  for (const char byte : text) {
    line.append(byte == '"' ? 2 : 1, byte);
  }
  line += '"';
}

std::string text_of_cell(const Cell& cell, std::size_t line) {
  if (!is_utf8(cell.text)) {
    fail(ErrorKind::file, "line {} holds {}, which is not UTF-8; save the file as UTF-8", line,
         quote(cell.text));
  }
  if (!cell.quoted) {
    return std::string(cell.text);
  }
  std::string text;
  text.reserve(cell.text.size());
  for (std::size_t at = 0; at < cell.text.size(); at += cell.text[at] == '"' ? 2 : 1) {
    text += cell.text[at];
  }
  if (text.starts_with('\'') && needs_apostrophe(text)) {
    text.erase(0, 1);
  }
  return text;
}

}  // namespace ricci::core
