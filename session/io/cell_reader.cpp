#include "session/io/cell_reader.hpp"

#include <algorithm>
#include <utility>

#include "algebra/error.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

/// What a spreadsheet writes for a failed formula. Taken for a comment, it would hide its row.
constexpr std::array<std::string_view, 8> spreadsheet_errors{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                                             "#NAME?", "#NUM!",   "#NULL!",  "#SPILL!"};

bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

}  // namespace

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  for (const char byte : {'\n', '\r'}) {
    for (std::size_t at = text.find(byte); at != std::string_view::npos; at = text.find(byte, at + 1)) {
      count += text.substr(at).starts_with("\r\n") ? 0 : 1;
    }
  }
  return count;
}

CellReader::CellReader(std::string_view text, char delimiter, std::stop_token stop)
    : cursor_(text.data()),
      end_(text.data() + text.size()),
      line_start_(cursor_),
      delimiter_(delimiter),
      stop_(std::move(stop)) {
  for (const char byte : {delimiter, delimiter == ' ' ? '\t' : delimiter, '\n', '\r', '#'}) {
    may_end_cell_[static_cast<unsigned char>(byte)] = true;
  }
}

void CellReader::skip_lines(std::size_t count) {
  for (; count > 0 && cursor_ != end_; --count) {
    finish_line();
  }
}

bool CellReader::next_row() {
  while (cursor_ != end_ && row_is_empty()) {
    finish_line();
  }
  row_line_ = cursor_line_;
  in_row_ = cursor_ != end_;
  return in_row_;
}

std::string_view CellReader::next_cell() {
  throw_if_stopped(stop_);
  cursor_ = after_padding(cursor_);
  const char* close = cursor_ != end_ && *cursor_ == '"' ? closing_quote() : nullptr;
  const std::string_view cell = close != nullptr ? read_quoted(close) : read_plain();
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

bool CellReader::starts_comment(const char* place) const {
  const std::string_view text(place, end_);
  return (place == line_start_ || is_blank(place[-1])) &&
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
    } else if (!consume(text, "\"\"")) {
      break;
    }
  }
  return ends_row(text.data());
}

/// Null unless the quote at the cursor encloses a whole cell. Any other quote is ordinary text.
const char* CellReader::closing_quote() const {
  const char* close = std::find(cursor_ + 1, end_, '"');
  while (std::string_view(close, end_).starts_with("\"\"")) {
    close = std::find(close + 2, end_, '"');
  }
  return close != end_ && (ends_cell(close + 1) || ends_cell(after_padding(close + 1))) ? close : nullptr;
}

std::string_view CellReader::read_quoted(const char* close) {
  const std::string_view cell = trimmed(after_padding(cursor_ + 1), close);
  cursor_line_ += count_line_ends(cell);
  cursor_ = after_padding(close + 1);
  return cell;
}

inline std::string_view CellReader::read_plain() {
  const char* last = cursor_;
  while (!ends_cell(last)) {
    ++last;
  }
  return trimmed(std::exchange(cursor_, last), last);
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
