#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string_view>

#include "algebra/error.hpp"

namespace ricci::core {

struct Cell {
  std::string_view text;  ///< Without outer padding and quotes. A quote inside a quoted cell stays doubled.
  bool quoted = false;
};

/// What the cells of a table may hold, which decides what is a comment or an empty row.
enum class TableContent : std::uint8_t {
  numbers,  ///< Any `#` after a blank starts a comment.
  mixed,    ///< One that follows text is part of it, as in `Flat #5`.
  strings,  ///< Also, a row of `""` is not empty.
};

/// Splits the text of a table into rows and cells, passing over comments and empty rows. It allocates
/// nothing. A copy goes on from the same place.
class CellReader {
 public:
  /// A space as `delimiter` stands for any run of blanks. The text must outlive the reader.
  CellReader(std::string_view text, char delimiter, TableContent content, std::stop_token stop);

  /// A reader of the same kind for other whole lines, which it counts from 1.
  [[nodiscard]] CellReader over(std::string_view text) const { return {text, delimiter_, content_, stop_}; }

  void expect(TableContent content) { content_ = content; }

  /// Passes over lines whatever they hold, up to the one of that number. Call it between rows.
  void skip_to_line(std::size_t line);

  /// Moves to the next row that is not empty, if any. The row before must have been read to its end.
  bool next_row() {
    const char* start = cursor_;
    if (cursor_ != end_ && may_start_empty_row_[static_cast<unsigned char>(*cursor_)]) {
      skip_empty_rows();
    }
    skipped_ = {start, cursor_};
    row_line_ = cursor_line_;
    in_row_ = cursor_ != end_;
    return in_row_;
  }

  /// Whether the row has another cell.
  [[nodiscard]] bool has_cell() const { return in_row_; }

  Cell next_cell();

  /// For a caller that has read a bare cell from `rest` itself. Moves past it if it ends at `place`.
  bool end_cell_at(const char* place) {
    throw_if_stopped(stop_);
    if (place != end_ && *place == delimiter_ && delimiter_ != ' ') {
      cursor_ = place + 1;
    } else if (place != end_ && *place == '\n') {
      line_start_ = cursor_ = place + 1;
      ++cursor_line_;
      in_row_ = false;
    } else {
      return end_padded_cell_at(place);
    }
    return true;
  }

  /// The line on which the row starts, counted from 1.
  [[nodiscard]] std::size_t line() const { return row_line_; }

  /// The comments and empty lines that `next_row` has just passed over.
  [[nodiscard]] std::string_view skipped() const { return skipped_; }

  /// Whether a cell has started with a quote that more text might have closed.
  [[nodiscard]] bool met_open_quote() const { return met_open_quote_; }

  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] std::string_view rest() const { return {cursor_, end_}; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

 private:
  [[nodiscard]] bool is_padding(char byte) const;
  [[nodiscard]] const char* after_padding(const char* place) const;
  [[nodiscard]] std::string_view trimmed(const char* first, const char* last) const;
  [[nodiscard]] bool is_part_of_text(const char* hash) const;
  [[nodiscard]] bool starts_comment(const char* place) const;
  [[nodiscard]] bool ends_row(const char* place) const;
  [[nodiscard]] bool ends_cell(const char* place) const;
  [[nodiscard]] bool row_is_empty() const;
  [[nodiscard]] const char* closing_quote();
  Cell read_quoted(const char* close);
  Cell read_plain();
  bool end_padded_cell_at(const char* place);
  void skip_empty_rows();
  void finish_cell();
  void finish_line();

  const char* cursor_;
  const char* end_;
  const char* line_start_;
  char delimiter_;
  TableContent content_;
  bool in_row_ = false;
  bool met_open_quote_ = false;
  std::stop_token stop_;
  std::size_t cursor_line_ = 1;
  std::size_t row_line_ = 0;
  std::string_view skipped_;
  std::array<bool, 256> may_end_cell_{};
  std::array<bool, 256> may_start_empty_row_{};
};

/// The number of line ends: LF, CRLF or CR.
std::size_t count_line_ends(std::string_view text, const std::stop_token& stop);

}  // namespace ricci::core
