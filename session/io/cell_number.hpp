#pragma once

#include <string_view>

namespace ricci::core {

/// How a table writes its numbers.
struct NumberStyle {
  char decimal = '.';
  bool grouped = false;  ///< Whether the other of point and comma may separate thousands.
};

constexpr char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Reads the number in a cell, with nan for a missing one. Returns false if the cell holds text.
/// Returning an optional instead would stall the processor on every cell, as g++ builds it in memory.
[[nodiscard]] bool parse_cell(std::string_view cell, NumberStyle style, double& number);

/// Whether the cell is a number, or a missing one, with this decimal mark and any thousands separators.
bool is_number_with(std::string_view cell, char decimal);

/// Whether the cell is a number, or a missing one, in any style.
bool is_numeric_cell(std::string_view cell);

/// Whether `mark` could separate the thousands of the cell, as in `-1,234.5`.
bool is_grouped_by(std::string_view cell, char mark);

}  // namespace ricci::core
