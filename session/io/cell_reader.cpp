#include "session/io/cell_reader.hpp"

#include <algorithm>
#include <utility>

#include "session/io/text.hpp"

namespace ricci::core {
namespace {

/// What a spreadsheet writes for a failed formula. Taken for a comment, it would hide its row.
constexpr std::array<std::string_view, 8> spreadsheet_errors{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                             "#NAME?", "#NUM!",   "#NULL!",  "#SPILL!"};

/// Whether a line ends with the byte at `place`, which is not the last.
constexpr bool ends_line(const char* place) {
  return (place[0] == '\n') | ((place[0] == '\r') & (place[1] != '\n'));
}

}  // namespace

std::size_t count_line_ends(std::string_view text, const std::stop_token& stop) {
  // Blocks of a fixed size, whose count fits a byte, are vectorised.
  constexpr std::size_t block = 128;
  std::size_t count = 0;
  for (; text.size() > block; text.remove_prefix(block)) {
    throw_if_stopped(stop);
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < block; ++at) {
      in_block += static_cast<std::uint8_t>(ends_line(text.data() + at));
    }
    count += in_block;
  }
  for (; text.size() > 1; text.remove_prefix(1)) {
    count += ends_line(text.data()) ? 1 : 0;
  }
  return count + (!text.empty() && is_line_end(text.front()) ? 1 : 0);
}

CellReader::CellReader(std::string_view text, char delimiter, TableContent content, std::stop_token stop)
    : cursor_(text.data()),
      end_(text.data() + text.size()),
      line_start_(cursor_),
      delimiter_(delimiter),
      content_(content),
      stop_(std::move(stop)) {
  for (const char byte : {delimiter, delimiter == ' ' ? '\t' : delimiter, '\n', '\r', '#'}) {
    may_end_cell_[static_cast<unsigned char>(byte)] = true;
  }
  for (const char byte : {delimiter, ' ', '\t', '\n', '\r', '#', '"'}) {
    may_start_empty_row_[static_cast<unsigned char>(byte)] = true;
  }
}

void CellReader::skip_to_line(std::size_t line) {
  while (cursor_line_ < line && cursor_ != end_) {
    finish_line();
  }
}

Cell CellReader::next_cell() {
  throw_if_stopped(stop_);
  cursor_ = after_padding(cursor_);
  const char* close = cursor_ != end_ && *cursor_ == '"' ? closing_quote() : nullptr;
  const Cell cell = close != nullptr ? read_quoted(close) : read_plain();
  finish_cell();
  return cell;
}

inline bool CellReader::is_padding(char byte) const {
  return byte == ' ' || (byte == '\t' && delimiter_ != '\t');
}

inline const char* CellReader::after_padding(const char* place) const {
  while (place != end_ && is_padding(*place)) {
    ++place;
  }
  return place;
}

inline std::string_view CellReader::trimmed(const char* first, const char* last) const {
  while (last != first && is_padding(last[-1])) {
    --last;
  }
  return {first, last};
}

/// Whether a `#` after a blank belongs to a cell. It does not if it stands alone after a number or a quote.
bool CellReader::is_part_of_text(const char* hash) const {
  constexpr std::ptrdiff_t look_back = 256;
  std::string_view before = without_blanks({hash - std::min(look_back, hash - line_start_), hash});
  if (before.empty()) {
    return false;
  }
  if (hash + 1 != end_ && !is_blank(hash[1]) && !is_line_end(hash[1])) {
    return true;
  }
  before = without_blanks(before.substr(before.rfind(delimiter_) + 1));
  const bool follows_number = !before.empty() && is_digit(before.back()) &&
                              before.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
  return delimiter_ != ' ' && (hash[-1] == delimiter_ || !(follows_number || before.ends_with('"')));
}

bool CellReader::starts_comment(const char* place) const {
  const std::string_view text(place, end_);
  return (place == line_start_ || is_blank(place[-1])) &&
         (content_ == TableContent::numbers || !is_part_of_text(place)) &&
         std::ranges::none_of(spreadsheet_errors,
                              [&](std::string_view error) { return text.starts_with(error); });
}

inline bool CellReader::ends_row(const char* place) const {
  return place == end_ || is_line_end(*place) || (*place == '#' && starts_comment(place));
}

inline bool CellReader::ends_cell(const char* place) const {
  return place == end_ ||
         (may_end_cell_[static_cast<unsigned char>(*place)] && (*place != '#' || starts_comment(place)));
}

bool CellReader::row_is_empty() const {
  std::string_view text = rest();
  while (!text.empty()) {
    if (is_blank(text.front()) || text.front() == delimiter_) {
      text.remove_prefix(1);
    } else if (content_ == TableContent::strings || text.starts_with(R"(""")") || !consume(text, R"("")")) {
      break;
    }
  }
  return ends_row(text.data());
}

/// Null unless the quote at the cursor encloses a whole cell. Any other quote is ordinary text.
const char* CellReader::closing_quote() {
  const char* close = std::find(cursor_ + 1, end_, '"');
  while (std::string_view(close, end_).starts_with("\"\"")) {
    close = std::find(close + 2, end_, '"');
  }
  met_open_quote_ = met_open_quote_ || close == end_;
  return close != end_ && (ends_cell(close + 1) || ends_cell(after_padding(close + 1))) ? close : nullptr;
}

Cell CellReader::read_quoted(const char* close) {
  const std::string_view text(cursor_ + 1, close);
  cursor_line_ += count_line_ends(text, stop_);
  cursor_ = after_padding(close + 1);
  return {text, true};
}

inline Cell CellReader::read_plain() {
  const char* last = cursor_;
  while (!ends_cell(last)) {
    ++last;
  }
  return {trimmed(std::exchange(cursor_, last), last)};
}

bool CellReader::end_padded_cell_at(const char* place) {
  const char* next = delimiter_ == ' ' ? place : after_padding(place);
  if (!ends_cell(next)) {
    return false;
  }
  cursor_ = next;
  finish_cell();
  return true;
}

void CellReader::skip_empty_rows() {
  while (cursor_ != end_ && row_is_empty()) {
    finish_line();
  }
}

inline void CellReader::finish_cell() {
  if (delimiter_ == ' ') {
    cursor_ = after_padding(cursor_);
  }
  if (ends_row(cursor_)) {
    in_row_ = false;
    finish_line();
  } else if (delimiter_ != ' ') {
    ++cursor_;
  }
}

void CellReader::finish_line() {
  throw_if_stopped(stop_);
  cursor_ = std::find_if(cursor_, end_, is_line_end);
  if (cursor_ != end_) {
    cursor_ += rest().starts_with("\r\n") ? 2 : 1;
    ++cursor_line_;
  }
  line_start_ = cursor_;
}

}  // namespace ricci::core
