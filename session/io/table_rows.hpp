#pragma once

#include <string>
#include <vector>

#include "session/io/labels.hpp"
#include "session/io/number_reader.hpp"
#include "session/io/table_header.hpp"

namespace ricci::core::table {

/// What the word of each cell holds: a double, an int64 or a pointer to a label.
enum class Form : std::uint8_t { reals, integers, strings };
using Word = std::int64_t;

/// The kinds of cell in a column that is read as numbers.
class Kinds {
 public:
  void add(CellKind kind) { bits_ |= bit(kind); }
  void add(Kinds others) { bits_ |= others.bits_; }
  void add_unquoted() { bits_ |= unquoted; }

  [[nodiscard]] bool has(CellKind kind) const { return (bits_ & bit(kind)) != 0; }
  [[nodiscard]] bool has_only(CellKind kind) const { return bits_ == bit(kind); }
  [[nodiscard]] bool has_more_than_gaps() const { return (bits_ & ~(gaps | unquoted)) != 0; }

  /// The form that loses nothing of the cells.
  [[nodiscard]] Form form() const {
    if (has(CellKind::text)) {
      return Form::strings;
    }
    if (has(CellKind::real) || has(CellKind::misstyled)) {
      return Form::reals;
    }
    const bool is_all_quoted_gaps = (bits_ & ~gaps) == 0;
    if (has(CellKind::code) || ((bits_ & gaps) != 0 && (is_all_quoted_gaps || has(CellKind::long_integer)))) {
      return Form::strings;
    }
    return has(CellKind::long_integer) ? Form::integers : Form::reals;
  }

 private:
  static constexpr unsigned bit(CellKind kind) { return 1U << static_cast<unsigned>(kind); }
  static constexpr unsigned gaps = (1U << static_cast<unsigned>(CellKind::integer)) - 1;
  static constexpr unsigned unquoted = 2U << static_cast<unsigned>(CellKind::text);

  unsigned bits_ = 0;
};

struct Column {
  Form form = Form::reals;
  Kinds kinds;
  Word* words = nullptr;
};

/// One pass over some rows, and what it finds out.
struct Pass {
  std::vector<Column> columns;
  std::string fault;                 ///< Of the first misstyled number.
  std::size_t doubtful_comment = 0;  ///< The line of the first comment that looks like a row.
};

/// Stores up to `most_rows` rows in the words of the pass's columns, from `first_row` on. Gives their number.
std::int64_t read_rows(const ColumnLayout& table, CellReader& cells, NumberReader& numbers, Labels& labels,
                       Pass& pass, std::int64_t first_row, std::int64_t most_rows);

}  // namespace ricci::core::table
