#include "session/io/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "algebra/error.hpp"
#include "session/io/table_layout.hpp"

namespace ricci::core {
namespace {

[[noreturn]] void fail_on_text(const TableLayout& table, std::size_t column, std::string_view cell) {
  const std::string fault = describe_text_cell(table.body.line(), column + 1, cell);
  if (is_numeric_cell(cell)) {
    fail(ErrorKind::file, R"({0} with "{1}" as the decimal mark{2})", fault, table.style.decimal,
         table.style.grouped ? "" : "; name the mark with decimal=, and the other may separate thousands");
  }
  fail(ErrorKind::file, "{}", fault);
}

[[noreturn]] void fail_on_ragged_row(TableLayout& table, std::size_t cells) {
  for (; table.body.has_cell(); ++cells) {
    table.body.next_cell();
  }
  fail(ErrorKind::file,
       "line {} has {} cell{}, but line {} has {} (delimiter=, decimal= and skiprows= set the layout)",
       table.body.line(), cells, cells == 1 ? "" : "s", table.first_line, table.columns);
}

/// Converts the row at hand, and says whether its last cell holds anything.
bool read_row(TableLayout& table, double* row) {
  std::string_view cell;
  std::size_t column = 0;
  for (; column < table.columns && table.body.has_cell(); ++column) {
    cell = table.body.next_cell();
    if (!parse_cell(cell, table.style, row[column])) {
      fail_on_text(table, column, cell);
    }
  }
  if (column < table.columns || table.body.has_cell()) {
    fail_on_ragged_row(table, column);
  }
  return !cell.empty();
}

/// No fewer than the rows that `read_row` will start on: each takes a line, and each whole one a byte a cell.
std::int64_t most_rows(const TableLayout& table) {
  const std::string_view text = table.body.rest();
  return static_cast<std::int64_t>(std::min(count_line_ends(text), text.size() / table.columns) + 1);
}

template <class T>
void append_number(std::string& text, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    number = std::isnan(number) ? std::abs(number) : number;  // Other programs reject `-nan`.
  }
  std::array<char, 32> digits{};
  // The unary plus turns a bool into 0 or 1.
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +number).ptr);
}

}  // namespace

Array read_table(InputFile& file, const TableOptions& options, Allocator& allocator,
                 const std::stop_token& stop) {
  Charge text_charge(allocator.budget(), 0);
  const std::string text = file.read_rest(std::numeric_limits<std::ptrdiff_t>::max(), text_charge);
  TableLayout table = find_layout(text, options, stop);
  const auto columns = static_cast<std::int64_t>(table.columns);
  const Array matrix = allocator.allocate(DType::float64, {most_rows(table), columns});

  std::int64_t rows = 0;
  bool last_column_is_used = table.last_column_is_named || columns == 1;
  for (; table.body.next_row(); ++rows) {
    last_column_is_used |= read_row(table, matrix.elements<double>() + rows * columns);
  }
  // A delimiter at the end of every line makes no column.
  const std::int64_t kept = last_column_is_used ? columns : columns - 1;
  return matrix.with_layout(kept == 1 ? Layout{{rows}, {columns}} : Layout{{rows, kept}, {columns, 1}});
}

void write_table(OutputFile& file, const Array& array, char delimiter) {
  constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
  if (array.layout.rank() > 2) {
    fail(ErrorKind::shape,
         "a text table has at most 2 axes, but the shape is {}; reshape it, or save it as .npy",
         to_string(array.shape()));
  }
  const std::int64_t columns = array.layout.rank() == 2 ? array.shape()[1] : 1;
  std::string text;
  visit_dtype(array.dtype, [&]<class T>(T) {
    std::int64_t written = 0;
    for (const T element : std::span(array.elements<T>(), array.size())) {
      if constexpr (ComplexElement<T>) {
        fail(ErrorKind::type, "a text table cannot hold complex numbers");
      } else if constexpr (HalfElement<T>) {
        append_number(text, element.widened());
      } else {
        append_number(text, element);
      }
      text += ++written % columns == 0 ? '\n' : delimiter;
      if (text.size() >= buffer_bytes) {
        file.write(text);
        text.clear();
      }
    }
  });
  file.write(text);
}

}  // namespace ricci::core
