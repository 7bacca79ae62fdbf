#include "session/io/cell_number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "session/io/text.hpp"

namespace ricci::core {
namespace {

constexpr std::array<std::string_view, 4> missing_marks{"", "NA", "N/A", "#N/A"};
constexpr std::string_view typographic_minus = "\u2212";

/// Longer than the exact decimal form of any double.
constexpr std::size_t longest_number = 2048;

/// Infinity or zero, for a number past the range of a double.
double saturate(std::string_view number) {
  long double wide = 0;
  const bool fits = std::from_chars(number.data(), number.end(), wide).ec == std::errc{};
  const bool is_tiny = fits ? std::abs(wide) < 1 : number.find('-', 1) != std::string_view::npos;
  return std::copysign(is_tiny ? 0 : std::numeric_limits<double>::infinity(),
                       number.starts_with('-') ? -1 : 1);
}

/// A number as C writes it.
bool parse_plain(std::string_view text, double& number) {
  const auto [end, error] = std::from_chars(text.data(), text.end(), number);
  if (error == std::errc::result_out_of_range) {
    number = saturate(text);
  }
  return end == text.end() && error != std::errc::invalid_argument;
}

/// Removes a sign, and says whether it was a minus.
bool consume_sign(std::string_view& text) {
  return !consume(text, "+") && (consume(text, "-") || consume(text, typographic_minus));
}

bool parse_styled(std::string_view cell, NumberStyle style, double& number) {
  const char separator = other_mark(style.decimal);
  if (cell.find(separator) != std::string_view::npos && !(style.grouped && is_grouped_by(cell, separator))) {
    return false;
  }
  std::array<char, longest_number> plain;  // Left uninitialised: clearing it would cost more than the parse.
  char* end = plain.data();
  if (consume_sign(cell)) {
    *end++ = '-';
  }
  for (const char byte : cell) {
    if (byte != separator) {
      *end++ = byte == style.decimal ? '.' : byte;
    }
  }
  return !cell.starts_with('-') && parse_plain({plain.data(), end}, number);
}

bool parse_missing(std::string_view cell, double& number) {
  number = std::numeric_limits<double>::quiet_NaN();
  return std::ranges::any_of(missing_marks,
                             [&](std::string_view mark) { return equal_ignoring_case(cell, mark); });
}

std::size_t count_leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

}  // namespace

bool parse_cell(std::string_view cell, NumberStyle style, double& number) {
  // Pixels, counts and labels are read several times as fast as integers.
  constexpr std::size_t longest_small_integer = 4;
  if (!cell.empty() && cell.size() <= longest_small_integer) {
    if (unsigned small = 0; std::from_chars(cell.data(), cell.end(), small).ptr == cell.end()) {
      number = small;
      return true;
    }
  }
  return cell.size() <= longest_number && ((style.decimal == '.' && parse_plain(cell, number)) ||
                                           parse_styled(cell, style, number) || parse_missing(cell, number));
}

bool is_number_with(std::string_view cell, char decimal) {
  double number = 0;
  return parse_cell(cell, {decimal, true}, number);
}

bool is_numeric_cell(std::string_view cell) {
  return is_number_with(cell, '.') || is_number_with(cell, ',');
}

bool is_grouped_by(std::string_view cell, char mark) {
  constexpr std::size_t group = 3;
  consume_sign(cell);
  const std::size_t lead = count_leading_digits(cell);
  if (lead == 0 || lead > group || cell.front() == '0' || !cell.substr(lead).starts_with(mark)) {
    return false;
  }
  cell.remove_prefix(lead);
  while (cell.starts_with(mark) && count_leading_digits(cell.substr(1)) == group) {
    cell.remove_prefix(1 + group);
  }
  return cell.find_first_of(std::string{mark, 'e', 'E'}) == std::string_view::npos;
}

}  // namespace ricci::core
