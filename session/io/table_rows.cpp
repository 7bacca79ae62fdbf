#include "session/io/table_rows.hpp"

#include <algorithm>
#include <bit>

namespace ricci::core::table {
namespace {

class RowReader {
 public:
  RowReader(const ColumnLayout& table, CellReader& cells, NumberReader& numbers, Labels& labels, Pass& pass)
      : table_(table), cells_(cells), numbers_(numbers), labels_(labels), pass_(pass) {}

  std::int64_t read(std::int64_t first_row, std::int64_t most_rows) {
    is_at_top_ = first_row == 0;
    std::int64_t rows = 0;
    for (; rows < most_rows && next_row(); ++rows) {
      read_row(first_row + rows);
    }
    return rows;
  }

 private:
  bool next_row() {
    const bool found = cells_.next_row();
    if (!cells_.skipped().empty()) {
      look_for_row_among_comments();
    }
    return found;
  }

  void read_row(std::int64_t row) {
    std::size_t index = 0;
    for (Column& column : pass_.columns) {
      if (!cells_.has_cell()) {
        table_.fail_on_ragged_row(cells_, index);
      }
      if (column.form == Form::strings) {
        column.words[row] = std::bit_cast<Word>(labels_.label_of(cells_.next_cell(), cells_.line()));
      } else if (column.kinds.has(CellKind::text)) {
        cells_.next_cell();  // The next pass reads it.
      } else {
        CellNumber number;
        const CellKind kind = numbers_.next(cells_, number);
        if (kind < CellKind::integer || kind > CellKind::real) {
          note_odd_cell(kind, index);
        }
        column.kinds.add(kind);
        column.words[row] = column.form == Form::reals ? std::bit_cast<Word>(number.real) : number.integer;
      }
      ++index;
    }
    for (; cells_.has_cell(); ++index) {
      if (!cells_.next_cell().text.empty()) {
        table_.fail_on_ragged_row(cells_, index + 1);
      }
    }
  }

  void note_odd_cell(CellKind kind, std::size_t index) {
    const Cell& cell = numbers_.odd_cell();
    Kinds& kinds = pass_.columns[index].kinds;
    if (kind == CellKind::misstyled && pass_.fault.empty()) {
      pass_.fault = numbers_.describe_fault(cells_.line(), index);
    }
    if (kind == CellKind::text && (kinds.has_more_than_gaps() || !is_at_top_) &&
        cell.text == table_.names[index]) {
      fail(ErrorKind::file, "line {} repeats the header, as in tables that were joined; remove it",
           cells_.line());
    }
    if (!cell.quoted) {
      kinds.add_unquoted();
    }
  }

  /// Such as `#ff0000,red`.
  void look_for_row_among_comments() {
    for (std::string_view text = cells_.skipped(); !text.empty() && pass_.doubtful_comment == 0;) {
      throw_if_stopped(cells_.stop());
      const std::string_view line(text.begin(), std::ranges::find_if(text, is_line_end));
      if (line.size() > 1 && line[0] == '#' && line[1] != '#' && line[1] != ' ' &&
          std::ranges::count(line, cells_.delimiter()) + 1 == std::ssize(pass_.columns)) {
        pass_.doubtful_comment = cells_.line() - count_line_ends(text, cells_.stop());
      }
      text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
  }

  const ColumnLayout& table_;
  CellReader& cells_;
  NumberReader& numbers_;
  Labels::Reader labels_;
  Pass& pass_;
  bool is_at_top_ = true;
};

}  // namespace

std::int64_t read_rows(const ColumnLayout& table, CellReader& cells, NumberReader& numbers, Labels& labels,
                       Pass& pass, std::int64_t first_row, std::int64_t most_rows) {
  return RowReader(table, cells, numbers, labels, pass).read(first_row, most_rows);
}

}  // namespace ricci::core::table
