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

constexpr std::array<std::string_view, 3> missing_marks{"NA", "N/A", "#N/A"};
constexpr std::string_view typographic_minus = "\u2212";
constexpr std::array<std::string_view, 6> thousands_spacers{" ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"};

/// Longer than the exact decimal form of any double.
constexpr std::size_t longest_number = 2048;
constexpr std::size_t longest_spaced_number = 64;

/// Infinity or zero, for a number past the range of a double.
double saturate(std::string_view number) {
  long double wide = 0;
  const bool fits = std::from_chars(number.data(), number.end(), wide).ec == std::errc{};
  const bool is_tiny = fits ? std::abs(wide) < 1 : number.find('-', 1) != std::string_view::npos;
  return std::copysign(is_tiny ? 0 : std::numeric_limits<double>::infinity(),
                       number.starts_with('-') ? -1 : 1);
}

CellKind classify_integer(std::string_view text, CellNumber& number) {
  const auto [end, error] = std::from_chars(text.data(), text.end(), number.integer);
  if (end != text.end()) {
    return CellKind::real;
  }
  return error == std::errc{} ? kind_of_integer(number.integer) : CellKind::code;
}

/// A number as C writes it.
CellKind parse_plain(std::string_view text, CellNumber& number) {
  const auto [end, error] = std::from_chars(text.data(), text.end(), number.real);
  if (end != text.end() || error == std::errc::invalid_argument) {
    return CellKind::text;
  }
  if (error == std::errc::result_out_of_range) {
    number.real = saturate(text);
  }
  return classify_integer(text, number);
}

/// Removes a sign, and says whether it was a minus.
bool consume_sign(std::string_view& text) {
  return !consume(text, "+") && (consume(text, "-") || consume(text, typographic_minus));
}

/// The cell with `separator` in place of each other thing that may separate thousands.
std::string with_one_separator(std::string_view cell, char separator) {
  std::string text;
  while (!cell.empty()) {
    const auto take = [&](std::string_view spacer) {
      return cell.front() == spacer.front() && consume(cell, spacer);
    };
    if (std::ranges::any_of(thousands_spacers, take)) {
      text += separator;
    } else {
      text += cell.front();
      cell.remove_prefix(1);
    }
  }
  return text;
}

CellKind parse_styled(std::string_view cell, NumberStyle style, CellNumber& number) {
  const char separator = other_mark(style.decimal);
  if (cell.find(separator) != std::string_view::npos && !(style.grouped && is_grouped_by(cell, separator))) {
    return CellKind::text;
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
  return cell.starts_with('-') ? CellKind::text : parse_plain({plain.data(), end}, number);
}

bool is_missing(std::string_view cell) {
  return std::ranges::any_of(missing_marks,
                             [&](std::string_view mark) { return equal_ignoring_case(cell, mark); });
}

std::size_t count_leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

}  // namespace

CellKind parse_cell(std::string_view cell, NumberStyle style, CellNumber& number) {
  if (cell.empty() || is_missing(cell)) {
    number.real = std::numeric_limits<double>::quiet_NaN();
    return cell.empty() ? CellKind::empty : CellKind::missing;
  }
  if (cell.size() > longest_number) {
    return CellKind::text;
  }
  const CellKind kind = parse_styled(cell, style, number);
  if (kind == CellKind::text && style.grouped && cell.size() <= longest_spaced_number &&
      is_digit(cell.back())) {
    return parse_styled(with_one_separator(cell, other_mark(style.decimal)), style, number);
  }
  return kind;
}

CellKind parse_cell_in_any_style(std::string_view cell, CellNumber& number) {
  const CellKind kind = parse_cell(cell, {'.', true}, number);
  return kind != CellKind::text ? kind : parse_cell(cell, {',', true}, number);
}

bool is_numeric_cell(std::string_view cell) {
  CellNumber number;
  return parse_cell_in_any_style(cell, number) != CellKind::text;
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
