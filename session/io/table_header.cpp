#include "session/io/table_header.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "session/io/cell_text.hpp"
#include "session/io/entry.hpp"
#include "session/io/table_delimiter.hpp"

namespace ricci::core {
namespace {

using Row = Sample::const_iterator;

bool has_number(const RowSummary& row) {
  return std::ranges::any_of(row.kinds, is_number);
}

/// As in `Exported:,2024`.
bool is_note(const RowSummary& row) {
  return !row.first_cell.quoted && row.first_cell.text.ends_with(':');
}

/// Whether the row's numbers are years, or rise to its end, as those that name columns do.
bool has_numbers_like_names(CellReader cells) {
  constexpr std::int64_t first_year = 1800;
  constexpr std::int64_t last_year = 2200;
  bool are_years = true;
  bool rise = true;
  std::size_t count = 0;
  double previous = -std::numeric_limits<double>::infinity();
  for (CellNumber number; cells.has_cell();) {
    const CellKind kind = parse_cell_in_any_style(without_blanks(cells.next_cell().text), number);
    if (is_number(kind)) {
      are_years = are_years && kind == CellKind::integer && number.integer >= first_year &&
                  number.integer <= last_year;
      rise = rise && number.real > previous;
      previous = number.real;
      ++count;
    } else if (kind == CellKind::text && count > 0) {
      rise = false;
    }
  }
  return are_years || (rise && count > 1);
}

class HeaderFinder {
 public:
  HeaderFinder(const Splitting& table, const TableOptions& options, Charge& charge)
      : table_(table),
        rows_(table.sample),
        start_is_given_(options.skip_rows.has_value()),
        width_(usual_width(rows_)) {
    for (const RowSummary& row : rows_) {
      columns_ = std::max(columns_, row.cells == width_ ? row.used : 0);
    }
    charge.resize(width_ * Entry::overhead_bytes);
    find_numeric_columns();
  }

  [[nodiscard]] ColumnLayout find() const {
    const auto top = find_top();
    const bool is_header = has_number(*top) ? holds_numeric_names(top) : !yields_to_comment(*top);
    check_above(top, is_header);
    CellReader body = table_.reader;
    body.skip_to_line(top->line);
    std::vector<std::string> names = is_header ? read_header(top, body) : names_in_comment(*top);
    names.resize(std::max(columns_, names.size()));
    const std::size_t line = lacks_name_of_row_names(top) ? top[1].line : top->line;
    return {{body, names.size(), line}, completed(std::move(names), top->line)};
  }

 private:
  /// Gives the names, and leaves `body` after them.
  [[nodiscard]] std::vector<std::string> read_header(Row top, CellReader& body) const {
    check_second_header(top);
    body.next_row();
    std::vector<std::string> names = read_names(body, top->line);
    if (lacks_name_of_row_names(top)) {
      names.insert(names.begin(), "");
    }
    if (std::none_of(top + 1, rows_.end(), has_number)) {
      body.expect(TableContent::strings);
    }
    return names;
  }

  /// The first row with numbers is left out if there are more, since it may be the header.
  void find_numeric_columns() {
    auto first = std::ranges::find_if(
        rows_, [&](const RowSummary& row) { return row.cells == width_ && has_number(row); });
    first += rows_.end() - first > 1 ? 1 : 0;
    for (std::size_t column = 0; column < columns_; ++column) {
      std::size_t numbers = 0;
      std::size_t texts = 0;
      for (auto row = first; row != rows_.end(); ++row) {
        if (column < row->cells) {
          numbers += is_number(row->kinds[column]) ? 1 : 0;
          texts += row->kinds[column] == CellKind::text ? 1 : 0;
        }
      }
      is_numeric_.push_back(numbers > 0 && numbers >= texts);
    }
  }

  template <class Predicate>
  [[nodiscard]] std::size_t over_numbers(const RowSummary& row, const Predicate& counts) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(row.cells, columns_); ++column) {
      count += is_numeric_[column] && counts(row.kinds[column]) ? 1 : 0;
    }
    return count;
  }

  [[nodiscard]] std::size_t texts_over_numbers(const RowSummary& row) const {
    return over_numbers(row, [](CellKind kind) { return kind == CellKind::text; });
  }

  /// A reader at the first cell of the row.
  [[nodiscard]] CellReader at(const RowSummary& row) const {
    CellReader cells = table_.reader;
    cells.skip_to_line(row.line);
    cells.next_row();
    return cells;
  }

  /// R writes the names of its rows in a first column that the header leaves out.
  [[nodiscard]] bool lacks_name_of_row_names(Row row) const {
    const auto next = row + 1;
    return row->cells + 1 == columns_ && row->used == row->cells && next != rows_.end() &&
           (row->first_cell.quoted || (row->cells > 1 && table_.reader.delimiter() == '\t')) &&
           next->skipped_above.empty() && (row->cells > 1 || has_number(*next)) &&
           (has_number(*next) || texts_over_numbers(*next) == 0) && next->used == columns_;
  }

  /// Whether the row has the length of a header or of data, rather than that of a title.
  [[nodiscard]] bool fits(Row row) const {
    const bool is_lone_text = row->used == 1 && columns_ > 1 && !has_number(*row);
    const bool heads_numbers =
        !has_number(*row) && row + 1 != rows_.end() && row[1].skipped_above.empty() && is_all_numbers(row[1]);
    return (row->cells >= columns_ && row->used <= width_ && !is_lone_text &&
            (!is_note(*row) || heads_numbers)) ||
           lacks_name_of_row_names(row);
  }

  /// Whether a row of text after a gap is the header, and the earlier candidate a note.
  [[nodiscard]] bool displaces(Row row, Row earlier, std::size_t widest_above) const {
    if (row->skipped_above.empty() || has_number(*row)) {
      return false;
    }
    if (row->used > widest_above) {
      return true;
    }
    const bool is_double_spaced =
        rows_.end() - row > 2 && !row[1].skipped_above.empty() && !row[2].skipped_above.empty();
    if (texts_over_numbers(*row) == 0 || (is_double_spaced && texts_over_numbers(*row) < columns_)) {
      return false;
    }
    if (texts_over_numbers(*row) < columns_ && !has_number(*earlier)) {
      fail(ErrorKind::file, "line {} or line {} may be the header; pass skiprows={} or skiprows={}",
           earlier->line, row->line, earlier->line - 1, row->line - 1);
    }
    return true;
  }

  /// The header, or else the first row of data. Notes that an empty line sets apart from it come before.
  [[nodiscard]] Row find_top() const {
    auto top = rows_.end();
    std::size_t widest = 0;
    for (auto row = rows_.begin(); row != rows_.end(); widest = std::max(widest, row->used), ++row) {
      if (!fits(row)) {
        continue;
      }
      top = top == rows_.end() || displaces(row, top, widest) ? row : top;
      if ((start_is_given_ && row == rows_.begin()) ||
          (has_number(*row) && (row->used == columns_ || row->texts == 0))) {
        break;
      }
    }
    return top != rows_.end() ? top : rows_.begin();
  }

  [[nodiscard]] bool holds_numeric_names(Row row) const {
    if (over_numbers(*row, is_number) == 0 || (row->counts_columns && row->cells > 1)) {
      return true;
    }
    const bool has_text_name = texts_over_numbers(*row) > 0;
    const bool has_like_names = has_numbers_like_names(at(*row));
    if (!has_text_name && (!has_like_names || !names_in_comment(*row).empty())) {
      return false;
    }
    if (!start_is_given_ && !(has_text_name && has_like_names)) {
      check_above(row, has_text_name);
      fail(ErrorKind::file,
           "line {} may be a header that has numbers for names, or data; pass skiprows={} if it is a header, "
           "else add one or use load",
           row->line, row->line - 1);
    }
    return true;
  }

  /// Refuses to skip as a title what may be a header or a row of another length.
  void check_above(Row top, bool is_header) const {
    auto doubtful = std::find_if(rows_.begin(), top, is_all_numbers);
    if (doubtful == top && top != rows_.begin() && top->skipped_above.empty()) {
      const RowSummary& above = top[-1];
      const bool is_title =
          (above.used == 1 && above.cells > 1) || is_note(above) || texts_over_numbers(*top) > 0;
      doubtful -= is_header && is_title ? 0 : 1;
    }
    if (doubtful != top) {
      fail_on_widths(top->line, top->used, doubtful->line, doubtful->used);
    }
  }

  /// A row of units or of further names would turn every column into strings.
  void check_second_header(Row top) const {
    if (!start_is_given_ && rows_.end() - top > 2 && !has_number(top[1]) && texts_over_numbers(top[1]) > 1 &&
        has_number(top[2])) {
      fail(ErrorKind::file,
           "line {0} holds text above numbers, as a second header or a row of units does; pass skiprows={1} "
           "if it "
           "has the names, skiprows={2} if it is data, or else start it with \"# \"",
           top[1].line, top[1].line - 1, top->line - 1);
    }
  }

  /// The line just above the row, without its `#`, if that is a comment.
  static std::string_view comment_above(const RowSummary& row) {
    std::string_view line = row.skipped_above;
    line.remove_suffix(line.ends_with("\r\n") ? 2 : std::min<std::size_t>(line.size(), 1));
    line = line.substr(line.find_last_of("\r\n") + 1);
    return consume(line, "#") && is_utf8(line) ? line : "";
  }

  /// `numpy.savetxt` writes its header as a comment. Empty unless the comment has a name for each column.
  [[nodiscard]] std::vector<std::string> names_in_comment(const RowSummary& row) const {
    CellReader cells(comment_above(row), table_.reader.delimiter(), TableContent::mixed,
                     table_.reader.stop());
    std::vector<std::string> names =
        cells.next_row() ? read_names(cells, row.line - 1) : std::vector<std::string>{};
    const auto is_numeric = [](const std::string& name) { return !name.empty() && is_numeric_cell(name); };
    if (names.size() != columns_ || std::ranges::any_of(names, is_numeric)) {
      names.clear();
    }
    return names;
  }

  /// Whether a row of text is data, under a header such as `#id,name`.
  [[nodiscard]] bool yields_to_comment(const RowSummary& row) const {
    const std::string_view comment = comment_above(row);
    return columns_ > 1 && table_.reader.delimiter() != ' ' && !comment.starts_with(' ') &&
           texts_over_numbers(row) == 0 && !names_in_comment(row).empty();
  }

  /// Up to the last that is not empty.
  [[nodiscard]] std::vector<std::string> read_names(CellReader& cells, std::size_t line) const {
    std::vector<std::string> names;
    for (std::size_t index = 0; cells.has_cell(); ++index) {
      const Cell cell = cells.next_cell();
      if (index <= width_) {  // One too many is enough to show that a row has another length.
        names.push_back(text_of_cell(cell, line));
      }
    }
    while (!names.empty() && names.back().empty()) {
      names.pop_back();
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> completed(std::vector<std::string> names, std::size_t line) const {
    std::map<std::string_view, std::size_t> places;
    for (std::size_t index = 0; index < names.size(); ++index) {
      throw_if_stopped(table_.reader.stop());
      if (names[index].empty()) {
        names[index] = fmt::format("column{}", index + 1);
      }
      if (const auto [first, is_new] = places.emplace(names[index], index); !is_new) {
        fail(ErrorKind::file, "the header on line {} names both column {} and column {} {}; rename one", line,
             first->second + 1, index + 1, quote_key(names[index]));
      }
    }
    return names;
  }

  const Splitting& table_;
  const Sample& rows_;
  bool start_is_given_;
  std::size_t width_;        // The cells of a usual row.
  std::size_t columns_ = 1;  // Without those that a delimiter at the end of each line adds.
  std::vector<bool> is_numeric_;
};

}  // namespace

ColumnLayout find_column_layout(const Splitting& table, const TableOptions& options, Charge& charge) {
  if (table.sample.empty()) {
    fail(ErrorKind::file, "it holds no rows");
  }
  return HeaderFinder(table, options, charge).find();
}

}  // namespace ricci::core
