#include "session/io/table_layout.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "algebra/error.hpp"
#include "session/io/table_sample.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

using Rows = std::span<const RowSummary>;

/// The rows that a delimiter splits into numbers alone, then those that it splits into at least one.
std::pair<std::size_t, std::size_t> score(const Sample& sample) {
  return {
      std::ranges::count_if(sample, is_all_numbers),
      std::ranges::count_if(sample, [](const RowSummary& row) { return row.numbers > 0 && row.cells > 1; })};
}

Splitting best_splitting(std::string_view text, const TableOptions& options, const std::stop_token& stop) {
  std::vector<Splitting> splittings;
  for (const char delimiter : candidate_delimiters(text, options)) {
    splittings.push_back(split_table(text, delimiter, TableContent::numbers, options, stop));
  }
  return *std::ranges::max_element(splittings, {}, [](const Splitting& each) { return score(each.sample); });
}

bool is_header(const RowSummary& row, std::size_t columns) {
  return row.cells == columns && row.numbers == 0 && 2 * (row.texts - row.near_numbers) > columns;
}

bool may_be_data(const RowSummary& row, std::size_t columns) {
  const bool has_numbers = row.numbers > 0 || row.near_numbers == row.texts;
  return has_numbers && (row.cells == columns || row.starts_like_number);
}

/// A row among the titles and headers that may rather be data with a faulty cell, or null.
const RowSummary* find_doubtful_row(Rows above, std::size_t columns) {
  const RowSummary* doubtful = nullptr;
  const RowSummary* previous = nullptr;
  for (const RowSummary& row : above) {
    // With one column, nothing tells a title and a header from a header and a faulty cell.
    const bool under_lone_header = columns == 1 && previous != nullptr && previous->line + 1 == row.line;
    if (may_be_data(row, columns) || under_lone_header) {
      doubtful = doubtful != nullptr ? doubtful : &row;
    } else if (is_header(row, columns)) {
      doubtful = nullptr;
    }
    previous = &row;
  }
  return doubtful;
}

std::string describe_first_text(const RowSummary& row) {
  return describe_text_cell(row.line, row.first_text_column, row.first_text);
}

[[noreturn]] void fail_without_numbers(Rows rows) {
  if (rows.empty()) {
    fail(ErrorKind::file, "it holds no rows");
  }
  if (const RowSummary* row = find_doubtful_row(rows, rows.back().cells)) {
    fail(ErrorKind::file,
         "{}; every column must hold numbers, or use load_table (delimiter= and skiprows= set the layout)",
         describe_first_text(*row));
  }
  fail(ErrorKind::file, "it holds no row of numbers: {} (delimiter= and skiprows= set the layout)",
       describe_first_text(rows.back()));
}

void check_titles(Rows above, const RowSummary& first) {
  if (const RowSummary* row = find_doubtful_row(above, first.cells)) {
    fail(ErrorKind::file, "{}; if the data starts on line {}, pass skiprows={}", describe_first_text(*row),
         first.line, first.line - 1);
  }
}

void check_numbered_header(const RowSummary& first) {
  if (first.counts_columns && first.cells > 2) {
    fail(ErrorKind::file,
         "line {0} may be a header that numbers the columns; pass skiprows={0} if so, else skiprows={1}",
         first.line, first.line - 1);
  }
}

/// Refuses rows such as `1,5` under a header that has too few names for them.
void check_split_numbers(const RowSummary& header, Rows data) {
  const bool may_be_split = std::ranges::all_of(data, [&](const RowSummary& row) {
    return !row.has_point && row.cells <= 2 * header.cells && row.cells <= header.cells + row.fractions;
  });
  if (may_be_split && header.cells < data.front().cells && header.line + 1 == data.front().line) {
    fail(ErrorKind::file,
         "line {} has more cells than the line above it, so a comma may be a decimal mark; "
         R"(pass decimal="," if so, else delimiter=",")",
         data.front().line);
  }
}

}  // namespace

void TableLayout::fail_on_ragged_row(CellReader& reader, std::size_t cells) const {
  for (; reader.has_cell(); ++cells) {
    reader.next_cell();
  }
  fail_on_widths(reader.line(), cells, first_line, columns);
}

void fail_on_widths(std::size_t line, std::size_t cells, std::size_t other_line, std::size_t other_cells) {
  fail(ErrorKind::file,
       "line {} has {} cell{}, but line {} has {} (delimiter=, decimal= and skiprows= set the layout)", line,
       cells, cells == 1 ? "" : "s", other_line, other_cells);
}

std::string describe_text_cell(std::size_t line, std::size_t column, std::string_view cell) {
  return fmt::format("line {}, cell {} is {}, which is not a number", line, column, quote(cell));
}

MatrixLayout find_matrix_layout(std::string_view text, const TableOptions& options,
                                const std::stop_token& stop) {
  Splitting splitting = best_splitting(text, options, stop);
  const Rows rows = splitting.sample;
  const auto first = std::ranges::find(rows, std::size_t{0}, &RowSummary::texts);
  if (first == rows.end()) {
    fail_without_numbers(rows);
  }
  const Rows above(rows.begin(), first);
  CellReader& body = splitting.reader;
  check_titles(above, *first);
  if (above.empty() && !options.skip_rows) {
    check_numbered_header(*first);
  }
  if (!above.empty() && body.delimiter() == ',' && !options.delimiter && !options.decimal) {
    check_split_numbers(above.back(), Rows(first, rows.end()));
  }
  body.skip_to_line(first->line);
  const bool last_column_is_named = std::ranges::any_of(
      above, [&](const RowSummary& row) { return row.cells == first->cells && row.used == row.cells; });
  return {{body, first->cells, first->line}, last_column_is_named};
}

}  // namespace ricci::core
