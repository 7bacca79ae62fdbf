#pragma once

#include <cstddef>
#include <stop_token>
#include <string>
#include <string_view>

#include "eval/table_options.hpp"
#include "session/io/cell_number.hpp"
#include "session/io/cell_reader.hpp"

namespace ricci::core {

/// Where the numbers of a text table stand, and how they are written.
struct TableLayout {
  CellReader body;  ///< Its next row is the first row of numbers.
  std::size_t columns;
  std::size_t first_line;
  NumberStyle style;
  bool last_column_is_named;
};

/// Finds out what `options` leave open. Where two readings are likely, fails and names the option that
/// decides.
TableLayout find_layout(std::string_view text, const TableOptions& options, const std::stop_token& stop);

/// For errors. Lines and columns are counted from 1.
std::string describe_text_cell(std::size_t line, std::size_t column, std::string_view cell);

}  // namespace ricci::core
