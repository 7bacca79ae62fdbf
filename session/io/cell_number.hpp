#pragma once

#include <cstdint>
#include <string_view>

namespace ricci::core {

/// How a table writes its numbers.
struct NumberStyle {
  char decimal = '.';
  bool grouped =
      false;  ///< Whether the other of point and comma, a space or an apostrophe may separate thousands.
};

enum class CellKind : std::uint8_t {
  empty,
  missing,       ///< `NA` and its like.
  integer,       ///< One that float64 holds exactly.
  long_integer,  ///< One that only int64 does.
  code,          ///< An integer past int64, whose digits no dtype would keep.
  real,
  misstyled,  ///< A number, but not as the table writes them.
  text,
};

constexpr CellKind kind_of_integer(std::int64_t integer) {
  constexpr std::int64_t exact_up_to = std::int64_t{1} << 53;
  return integer < -exact_up_to || integer > exact_up_to ? CellKind::long_integer : CellKind::integer;
}

/// Whether a cell of that kind holds a number, however it is written.
constexpr bool is_number(CellKind kind) {
  return kind > CellKind::missing && kind < CellKind::text;
}

struct CellNumber {
  double real = 0;           ///< Of any kind up to `real`; nan if the cell is empty or missing.
  std::int64_t integer = 0;  ///< Of an `integer` or `long_integer`.
};

constexpr char other_mark(char mark) {
  return mark == '.' ? ',' : '.';
}

/// Reads the number in a cell without padding. What is no number in this style is `text`.
CellKind parse_cell(std::string_view cell, NumberStyle style, CellNumber& number);

/// The same, in whichever style makes it a number.
CellKind parse_cell_in_any_style(std::string_view cell, CellNumber& number);

/// Whether the cell is a number, or a missing one, in any style.
bool is_numeric_cell(std::string_view cell);

/// Whether `mark` could separate the thousands of the cell, as in `-1,234.5`.
bool is_grouped_by(std::string_view cell, char mark);

}  // namespace ricci::core
