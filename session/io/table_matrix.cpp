#include "session/io/number_reader.hpp"
#include "session/io/table.hpp"
#include "session/io/table_layout.hpp"

namespace ricci::core {
namespace {

/// Converts the row at hand, and says whether its last cell holds anything.
bool read_row(TableLayout& table, NumberReader& numbers, double* row) {
  CellReader& cells = table.body;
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
  MatrixLayout table = find_matrix_layout(input.text, options, file.stop());
  const auto columns = static_cast<std::int64_t>(table.columns);
  const Array matrix = allocator.allocate(DType::float64, {table.most_rows(), columns});

  NumberReader numbers(options.decimal, table.body.delimiter());
  std::int64_t rows = 0;
  bool last_column_is_used = table.last_column_is_named || columns == 1;
  for (auto* row = matrix.elements<double>(); table.body.next_row(); ++rows, row += columns) {
    last_column_is_used |= read_row(table, numbers, row);
  }
  numbers.check_mark();
  // A delimiter at the end of every line makes no column.
  const std::int64_t kept = last_column_is_used ? columns : columns - 1;
  return matrix.with_layout(kept == 1 ? Layout{{rows}, {columns}} : Layout{{rows, kept}, {columns, 1}});
}

}  // namespace ricci::core
