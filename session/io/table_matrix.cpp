#include <algorithm>

#include "session/io/table.hpp"
#include "session/io/table_parts.hpp"

namespace ricci::core {
namespace {

/// Converts the row at hand, and says whether its last cell holds anything.
bool read_row(const TableLayout& table, CellReader& cells, NumberReader& numbers, double* row) {
  CellKind kind = CellKind::empty;
  std::size_t column = 0;
  for (CellNumber number; column < table.columns && cells.has_cell(); ++column) {
    kind = numbers.next(cells, number);
    if (kind > CellKind::real) {
      fail(ErrorKind::file, "{}", numbers.describe_fault(cells.line(), column));
    }
    row[column] = number.real;
  }
  if (column < table.columns || cells.has_cell()) {
    table.fail_on_ragged_row(cells, column);
  }
  return kind != CellKind::empty;
}

}  // namespace

Array read_matrix(InputFile& file, const TableOptions& options, Allocator& allocator) {
  const PaddedText input = file.read_rest(allocator);
  const MatrixLayout table = find_matrix_layout(input.text, options, file.stop());
  const auto columns = static_cast<std::int64_t>(table.columns);
  TableParts parts(table, options);
  const Array matrix = allocator.allocate(DType::float64, {parts.most_rows(), columns});

  std::vector<char> fills_last_column(parts.count());
  parts.read([&](TablePart& part, CellReader& cells, NumberReader& numbers) {
    bool fills = false;
    std::int64_t rows = 0;
    for (auto* row = matrix.elements<double>() + part.first_row * columns; cells.next_row();
         ++rows, row += columns) {
      fills |= read_row(table, cells, numbers, row);
    }
    part.rows = rows;
    fills_last_column[part.index] = static_cast<char>(fills);
    return true;
  });
  parts.check_mark();
  parts.close_gaps(matrix.data(), table.columns * sizeof(double));
  const std::int64_t rows = parts.rows();
  const bool last_column_is_used = table.last_column_is_named || columns == 1 ||
                                   std::ranges::any_of(parts.parts(), [&](const TablePart& part) {
                                     return fills_last_column[part.index] != 0;
                                   });
  // A delimiter at the end of every line makes no column.
  const std::int64_t kept = last_column_is_used ? columns : columns - 1;
  return matrix.with_layout(kept == 1 ? Layout{{rows}, {columns}} : Layout{{rows, kept}, {columns, 1}});
}

}  // namespace ricci::core
