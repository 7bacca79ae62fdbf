#pragma once

#include <array>
#include <cstddef>
#include <stop_token>
#include <string_view>

namespace ricci::core {

/// Splits the text of a table into rows and cells, passing over comments and empty rows. It allocates nothing
/// and knows nothing of numbers. A copy goes on from the same place.
class CellReader {
 public:
  /// A space as `delimiter` stands for any run of blanks. The text must outlive the reader.
  CellReader(std::string_view text, char delimiter, std::stop_token stop);

  /// Passes over lines whatever they hold. Call it between rows.
  void skip_lines(std::size_t count);

  /// Moves to the next row that is not empty, if any. The row before must have been read to its end.
  bool next_row();

  /// Whether the row has another cell.
  [[nodiscard]] bool has_cell() const { return in_row_; }

  /// The next cell, without its padding and outer quotes. A quote inside a quoted cell stays doubled.
  std::string_view next_cell();

  /// The line on which the row starts, counted from 1.
  [[nodiscard]] std::size_t line() const { return row_line_; }

  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] std::string_view rest() const { return {cursor_, end_}; }

 private:
  [[nodiscard]] bool is_padding(char byte) const;
  [[nodiscard]] const char* after_padding(const char* place) const;
  [[nodiscard]] std::string_view trimmed(const char* first, const char* last) const;
  [[nodiscard]] bool starts_comment(const char* place) const;
  [[nodiscard]] bool ends_row(const char* place) const;
  [[nodiscard]] bool ends_cell(const char* place) const;
  [[nodiscard]] bool row_is_empty() const;
  [[nodiscard]] const char* closing_quote() const;
  std::string_view read_quoted(const char* close);
  std::string_view read_plain();
  void finish_cell();
  void finish_line();

  const char* cursor_;
  const char* end_;
  const char* line_start_;
  char delimiter_;
  std::stop_token stop_;
  std::array<bool, 256> may_end_cell_{};
  std::size_t cursor_line_ = 1;
  std::size_t row_line_ = 0;
  bool in_row_ = false;
};

/// The number of line ends: LF, CRLF or CR.
std::size_t count_line_ends(std::string_view text);

}  // namespace ricci::core
