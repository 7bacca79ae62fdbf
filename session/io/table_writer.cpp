#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "eval/containers.hpp"
#include "session/io/cell_text.hpp"
#include "session/io/table.hpp"

namespace ricci::core {
namespace {

using AppendElement = void (*)(std::string& text, const std::byte* element);

template <class T>
void append_number(std::string& text, T number) {
  if constexpr (std::is_floating_point_v<T>) {
    number = std::isnan(number) ? std::abs(number) : number;  // Other programs reject `-nan`.
  }
  std::array<char, 32> digits{};
  // The unary plus turns a bool into 0 or 1.
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), +number).ptr);
}

AppendElement appender_for(DType dtype) {
  return visit_dtype(dtype, [&]<class T>(T) -> AppendElement {
    if constexpr (ComplexElement<T>) {
      fail(ErrorKind::type, "a text table holds no {}; save real(x) and imag(x), or use .npy",
           info(dtype).name);
    } else if constexpr (HalfElement<T>) {
      return [](std::string& text, const std::byte* element) {
        append_number(text, reinterpret_cast<const T*>(element)->widened());
      };
    } else {
      return [](std::string& text, const std::byte* element) {
        append_number(text, *reinterpret_cast<const T*>(element));
      };
    }
  });
}

/// Writes `rows` lines of `columns` cells, which `append_cell(text, row, column)` gives.
template <class AppendCell>
void write_rows(OutputFile& file, std::size_t rows, std::size_t columns, char delimiter,
                const AppendCell& append_cell) {
  constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
  std::string text;
  for (std::size_t row = 0; row < rows && columns > 0; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      append_cell(text, row, column);
      text += column + 1 == columns ? '\n' : delimiter;
      if (text.size() >= buffer_bytes) {
        file.write(text);
        text.clear();
      }
    }
  }
  file.write(text);
}

class ColumnWriter {
 public:
  explicit ColumnWriter(const Entry& entry)
      : entry_(&entry), append_element_(entry.strings ? nullptr : appender_for(entry.array.dtype)) {
    if (entry.key.empty()) {
      fail(ErrorKind::value, "a column needs a name");
    }
    if (entry.array.layout.rank() > 1) {
      fail(ErrorKind::shape, "a column has one axis, but the shape is {}; split it, or save the dict as .npz",
           to_string(entry.array.shape()));
    }
  }

  [[nodiscard]] std::size_t rows() const {
    return entry_->strings ? entry_->strings->size() : static_cast<std::size_t>(entry_->array.size());
  }

  void append(std::string& text, std::size_t row) const {
    if (entry_->strings) {
      naming_the_entry(entry_->key,
                       [&] { append_text_cell(text, entry_->strings->items()[row].as<StringPtr>()->text); });
      return;
    }
    const Array& array = entry_->array;
    const std::size_t start = text.size();
    append_element_(text, array.data() + row * info(array.dtype).size);
    // Without a point, a column of whole floats would load as integers.
    if (is_floating(array.dtype) && text.find_first_of(".en", start) == std::string::npos) {
      text += ".0";
    }
  }

 private:
  const Entry* entry_;
  AppendElement append_element_;
};

}  // namespace

void write_matrix(OutputFile& file, const Array& array, char delimiter) {
  const Shape& shape = array.shape();
  if (shape.size() > 2) {
    fail(ErrorKind::shape,
         "a text table has at most 2 axes, but the shape is {}; reshape it, or save it as .npy",
         to_string(shape));
  }
  const AppendElement append_element = appender_for(array.dtype);
  const std::size_t columns = shape.size() == 2 ? shape[1] : 1;
  write_rows(file, shape.empty() ? 1 : shape[0], columns, delimiter,
             [&](std::string& text, std::size_t row, std::size_t column) {
               append_element(text, array.data() + (row * columns + column) * info(array.dtype).size);
             });
}

void write_columns(OutputFile& file, const Entries& columns, char delimiter) {
  if (columns.empty()) {
    fail(ErrorKind::value, "a table needs a column, but the dict is empty");
  }
  std::vector<ColumnWriter> writers;
  for (const Entry& column : columns) {
    const ColumnWriter& writer =
        writers.emplace_back(naming_the_entry(column.key, [&] { return ColumnWriter(column); }));
    if (writer.rows() != writers.front().rows()) {
      fail(ErrorKind::shape, "columns must be of one length, but {} has {} and {} has {}",
           quote_key(columns.front().key), writers.front().rows(), quote_key(column.key), writer.rows());
    }
  }
  write_rows(file, 1, columns.size(), delimiter,
             [&](std::string& text, std::size_t /*row*/, std::size_t column) {
               append_text_cell(text, columns[column].key);
             });
  write_rows(
      file, writers.front().rows(), columns.size(), delimiter,
      [&](std::string& text, std::size_t row, std::size_t column) { writers[column].append(text, row); });
}

}  // namespace ricci::core
