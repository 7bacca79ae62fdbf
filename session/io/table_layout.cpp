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

/// The rows that a delimiter splits into numbers alone, then those that it splits into at least one.
std::pair<std::size_t, std::size_t> score(const Sample& sample) {
  return {
      std::ranges::count_if(sample, [](const RowSummary& row) { return row.numbers > 1 && row.texts == 0; }),
      std::ranges::count_if(sample, [](const RowSummary& row) { return row.numbers > 0 && row.cells > 1; })};
}

/// The delimiters worth trying, the one that wins a tie first.
std::string candidate_delimiters(std::string_view text, const TableOptions& options) {
  if (options.delimiter) {
    return {*options.delimiter};
  }
  // A comma can be both decimal mark and delimiter only where cells are quoted.
  const bool comma_may_delimit = options.decimal != ',' || text.find("\",") != std::string_view::npos ||
                                 text.find(",\"") != std::string_view::npos;
  return comma_may_delimit ? "\t;, " : "\t; ";
}

struct Splitting {
  CellReader reader;
  Sample sample;
};

Splitting best_splitting(std::string_view text, const TableOptions& options, const std::stop_token& stop) {
  std::vector<Splitting> splittings;
  for (const char delimiter : candidate_delimiters(text, options)) {
    CellReader reader(text, delimiter, stop);
    reader.skip_lines(options.skip_rows.value_or(0));
    splittings.push_back({reader, sample_rows(reader)});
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
    fail(ErrorKind::file, "{}; every column must hold numbers (delimiter= and skiprows= set the layout)",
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

/// The first number that shows its mark to be a decimal one decides. `1,234` does not show that.
char find_decimal_mark(CellReader reader) {
  const auto holds = [&](char byte) { return reader.rest().find(byte) != std::string_view::npos; };
  const char usual = reader.delimiter() == ';' ? ',' : '.';
  const char unusual = other_mark(usual);
  if (!holds(unusual) || (unusual == reader.delimiter() && !holds('"'))) {
    return usual;
  }
  std::string doubt;
  while (reader.has_cell() || reader.next_row()) {
    const std::string_view cell = reader.next_cell();
    for (const char mark : {'.', ','}) {
      if (cell.find(mark) == std::string_view::npos || !is_number_with(cell, mark)) {
        continue;
      }
      if (!is_grouped_by(cell, mark)) {
        return mark;
      }
      if (mark == unusual && doubt.empty()) {
        doubt = fmt::format("{} on line {} may have a decimal mark or a thousands separator", quote(cell),
                            reader.line());
      }
    }
  }
  if (!doubt.empty()) {
    fail(ErrorKind::file, R"({}; pass decimal="." or decimal=",")", doubt);
  }
  return usual;
}

}  // namespace

std::string describe_text_cell(std::size_t line, std::size_t column, std::string_view cell) {
  return fmt::format("line {}, cell {} is {}, which is not a number", line, column, quote(cell));
}

TableLayout find_layout(std::string_view text, const TableOptions& options, const std::stop_token& stop) {
  check_options(options);
  Splitting splitting = best_splitting(without_byte_order_mark(text), options, stop);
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
  body.skip_lines(first->line - 1 - options.skip_rows.value_or(0));
  const bool last_column_is_named = std::ranges::any_of(
      above, [&](const RowSummary& row) { return row.cells == first->cells && !row.ends_empty; });
  const NumberStyle style =
      options.decimal ? NumberStyle{*options.decimal, true} : NumberStyle{find_decimal_mark(body)};
  return {body, first->cells, first->line, style, last_column_is_named};
}

}  // namespace ricci::core
