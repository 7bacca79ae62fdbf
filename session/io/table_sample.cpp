#include "session/io/table_sample.hpp"

#include <algorithm>
#include <string>

#include "session/io/text.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t most_rows = 1000;
constexpr std::size_t fewest_rows = 8;
constexpr std::size_t enough_bytes = std::size_t{64} << 10;

bool is_bare_digits(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, is_digit);
}

bool starts_like_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.,(<>~$'\" ");
  return first != std::string_view::npos && (is_digit(cell[first]) || cell[first] == '#');
}

CellKind kind_of(std::string_view cell, char delimiter) {
  // Elsewhere, a space between digits is more likely to be the real delimiter.
  if (delimiter != ';' && cell.find(' ') != std::string_view::npos) {
    return CellKind::text;
  }
  CellNumber number;
  return parse_cell_in_any_style(cell, number);
}

void add_cell(RowSummary& row, const Cell& whole, char delimiter) {
  const std::string_view cell = without_blanks(whole.text);
  const std::size_t index = row.cells++;
  row.kinds.push_back(kind_of(cell, delimiter));
  row.used = whole.text.empty() ? row.used : row.cells;
  row.has_stray_quote = row.has_stray_quote || (!whole.quoted && cell.find('"') != std::string_view::npos);
  row.has_point = row.has_point || cell.find('.') != std::string_view::npos;
  row.counts_columns = row.counts_columns && cell == (index == 0 ? "" : std::to_string(index - 1));
  if (index == 0) {
    row.first_cell = whole;
    row.starts_like_number = starts_like_number(cell);
  }
  if (cell.empty()) {
    return;
  }
  if (row.kinds.back() != CellKind::text) {
    ++row.numbers;
    return;
  }
  row.near_numbers += starts_like_number(cell) ? 1 : 0;
  if (row.texts++ == 0) {
    row.first_text = cell;
    row.first_text_column = index + 1;
  }
}

RowSummary summarise_row(CellReader& reader) {
  RowSummary row{.line = reader.line(), .skipped_above = reader.skipped()};
  bool after_digit = false;
  while (reader.has_cell()) {
    const bool padded = reader.rest().starts_with(' ');
    const Cell whole = reader.next_cell();
    const std::string_view cell = without_blanks(whole.text);
    add_cell(row, whole, reader.delimiter());
    row.fractions += after_digit && !padded && is_bare_digits(cell) ? 1 : 0;
    after_digit = !cell.empty() && is_digit(cell.back());
  }
  return row;
}

Sample sample_rows(CellReader reader) {
  Sample rows;
  std::size_t bytes = 0;
  while (rows.size() < most_rows && (rows.size() < fewest_rows || bytes < enough_bytes) &&
         reader.next_row()) {
    const std::size_t before = reader.rest().size();
    rows.push_back(summarise_row(reader));
    bytes += before - reader.rest().size();
  }
  return rows;
}

void check_options(const TableOptions& options) {
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',') {
    fail(ErrorKind::value, R"(decimal= must be "." or ",")");
  }
  if (options.delimiter && std::string_view("\"#\r\n").find(*options.delimiter) != std::string_view::npos) {
    fail(ErrorKind::value, "delimiter= cannot be a quote, a # or a line end");
  }
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::size_t inspected_bytes = 1024;
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    fail(ErrorKind::file, "it is UTF-16 text; save it as UTF-8");
  }
  if (text.substr(0, inspected_bytes).find('\0') != std::string_view::npos) {
    fail(ErrorKind::file, "it holds zero bytes, as UTF-16 and binary files do; save it as UTF-8 text");
  }
  consume(text, "\xef\xbb\xbf");
  return text;
}

}  // namespace

Splitting split_table(std::string_view text, char delimiter, TableContent content,
                      const TableOptions& options, const std::stop_token& stop) {
  check_options(options);
  CellReader reader(without_byte_order_mark(text), delimiter, content, stop);
  reader.skip_to_line(options.skip_rows.value_or(0) + 1);
  return {reader, sample_rows(reader)};
}

std::string candidate_delimiters(std::string_view text, const TableOptions& options) {
  if (options.delimiter) {
    return {*options.delimiter};
  }
  // A comma can be both decimal mark and delimiter only where cells are quoted.
  const bool comma_may_delimit = options.decimal != ',' || text.find("\",") != std::string_view::npos ||
                                 text.find(",\"") != std::string_view::npos;
  return comma_may_delimit ? "\t;, " : "\t; ";
}

}  // namespace ricci::core
