#pragma once

#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>

#include "eval/table_options.hpp"
#include "session/io/cell_reader.hpp"

namespace ricci::core {

/// Where the data of a text table stands.
struct TableLayout {
  CellReader body;  ///< Its next row is the first row of data.
  std::size_t columns;
  std::size_t first_line;  ///< A line that has that many cells.

  /// For a row of another length, of which `cells` have been read.
  [[noreturn]] void fail_on_ragged_row(CellReader& reader, std::size_t cells) const;
};

struct MatrixLayout : TableLayout {
  bool last_column_is_named;
};

/// Finds out what `options` leave open about a table of numbers. Where two readings are likely, fails and
/// names the option that decides.
MatrixLayout find_matrix_layout(std::string_view text, const TableOptions& options,
                                const std::stop_token& stop);

[[noreturn]] void fail_on_widths(std::size_t line, std::size_t cells, std::size_t other_line,
                                 std::size_t other_cells);

/// For errors. Lines and columns are counted from 1.
std::string describe_text_cell(std::size_t line, std::size_t column, std::string_view cell);

}  // namespace ricci::core
