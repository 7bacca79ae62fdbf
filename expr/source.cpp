#include "expr/source.hpp"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <string_view>
#include <vector>

namespace ricci::core {
namespace {

namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

constexpr std::size_t excerpt_columns = 120;
constexpr std::string_view clip_mark = "...";

/// One column of an excerpt.
struct Cell {
  std::size_t offset;
  std::string_view text;
};

bool is_printable(utf::code_point code) {
  const bool control = (code < 0x20 && code != '\t') || (code >= 0x7f && code < 0xa0);
  return !control && utf::is_valid_codepoint(code);
}

std::vector<Cell> cells_between(std::string_view text, std::size_t begin, std::size_t end) {
  std::vector<Cell> cells;
  for (std::size_t offset = begin; offset < end;) {
    const char* next = text.data() + offset;
    const utf::code_point code = Utf8::decode(next, text.data() + end);
    const std::size_t width = utf::is_valid_codepoint(code) ? Utf8::width(code) : 1;
    cells.push_back({offset, is_printable(code) ? text.substr(offset, width) : "\uFFFD"});
    offset += width;
  }
  return cells;
}

/// Decodes only a window around the place. The window is wider than what is shown, so a character that its
/// edge cuts in two is never seen.
std::string excerpt(std::string_view text, std::size_t line_begin, std::size_t place, std::size_t place_end) {
  constexpr std::size_t window = (excerpt_columns + 2) * 4;
  std::size_t line_end = std::min(text.substr(0, place + window).find('\n', place), place + window);
  line_end = std::min(line_end, text.size());
  if (line_end > line_begin && text[line_end - 1] == '\r') {
    --line_end;
  }
  const auto before =
      cells_between(text, std::max(line_begin, place - std::min(place, window)), std::min(place, line_end));
  const auto after = cells_between(text, place, line_end);
  const std::size_t shown_before =
      std::min(before.size(), excerpt_columns - std::min(after.size(), excerpt_columns / 2));
  const std::size_t shown_after = std::min(after.size(), excerpt_columns - shown_before);

  std::string line(shown_before < before.size() ? clip_mark : "");
  std::string mark(line.size(), ' ');
  for (std::size_t i = before.size() - shown_before; i < before.size(); ++i) {
    line += before[i].text;
    mark += before[i].text == "\t" ? '\t' : ' ';
  }
  mark += '^';
  for (std::size_t i = 0; i < shown_after; ++i) {
    line += after[i].text;
    if (i > 0 && after[i].offset < place_end) {
      mark += after[i].text == "\t" ? '\t' : '~';
    }
  }
  if (shown_after < after.size()) {
    line += clip_mark;
  }
  return line + '\n' + mark;
}

}  // namespace

Position Source::position(Span span) const {
  const std::string_view before = std::string_view(text).substr(0, span.begin);
  const std::size_t last_break = before.rfind('\n');
  const std::size_t line_begin = last_break == std::string_view::npos ? 0 : last_break + 1;
  const auto breaks = std::ranges::count(before.substr(0, line_begin), '\n');
  const auto characters =
      std::ranges::count_if(before.substr(line_begin), [](char byte) { return Utf8::is_lead(byte); });
  return {.file = name,
          .line = static_cast<std::size_t>(breaks) + 1,
          .column = static_cast<std::size_t>(characters) + 1,
          .excerpt = excerpt(text, line_begin, before.size(), span.end)};
}

void Source::locate(Error& error, Span span) const {
  if (error.position() == nullptr) {
    error.set_position(position(span));
  }
}

}  // namespace ricci::core
