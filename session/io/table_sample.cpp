#include "session/io/table_sample.hpp"

#include <algorithm>
#include <string>

#include "session/io/cell_number.hpp"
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

void add_cell(RowSummary& row, std::string_view cell) {
  const std::size_t index = row.cells++;
  row.ends_empty = cell.empty();
  row.has_point = row.has_point || cell.find('.') != std::string_view::npos;
  row.counts_columns = row.counts_columns && cell == (index == 0 ? "" : std::to_string(index - 1));
  if (index == 0) {
    row.starts_like_number = starts_like_number(cell);
  }
  if (cell.empty()) {
    return;
  }
  if (is_numeric_cell(cell)) {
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
  RowSummary row{.line = reader.line()};
  bool after_digit = false;
  while (reader.has_cell()) {
    const bool padded = reader.rest().starts_with(' ');
    const std::string_view cell = reader.next_cell();
    add_cell(row, cell);
    row.fractions += after_digit && !padded && is_bare_digits(cell) ? 1 : 0;
    after_digit = !cell.empty() && is_digit(cell.back());
  }
  return row;
}

}  // namespace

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

}  // namespace ricci::core
