#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <optional>
#include <string>

#include "session/io/cell_number.hpp"
#include "session/io/cell_reader.hpp"
#include "session/io/text.hpp"

namespace ricci::core {

/// Reads the cells of a table as numbers. Unless it is told the decimal mark, the first number with one
/// decides.
class NumberReader {
 public:
  NumberReader(std::optional<char> decimal, char delimiter);

  /// Takes the next cell from `cells`, which reads a PaddedText.
  [[gnu::always_inline]] CellKind next(CellReader& cells, CellNumber& number) {
    const CellKind kind = delimiter_is_plain_ ? next_if_plain(cells, number) : CellKind::text;
    return kind != CellKind::text ? kind : next_of_any_form(cells, number);
  }

  /// The cell last read, if it was empty, missing, misstyled or text.
  [[nodiscard]] const Cell& odd_cell() const { return cell_; }

  /// Says what is wrong with the cell last read, which was misstyled or text. Columns are counted from 0.
  [[nodiscard]] std::string describe_fault(std::size_t line, std::size_t column) const;

  [[nodiscard]] std::optional<char> settled_mark() const {
    return mark_is_settled_ ? std::optional(style_.decimal) : std::nullopt;
  }

  /// Fails if every number with a mark could as well have had a thousands separator, as `1,234` could.
  void check_mark() const;

 private:
  static constexpr int no_mark = 256;
  static constexpr std::size_t longest_integer = std::numeric_limits<std::uint64_t>::digits10;

  /// With so few digits, mantissa and scale are exact doubles, and their quotient is correctly rounded.
  static constexpr auto powers_of_ten = [] {
    std::array<std::int64_t, 16> powers{1};
    for (std::size_t exponent = 1; exponent < powers.size(); ++exponent) {
      powers[exponent] = 10 * powers[exponent - 1];
    }
    return powers;
  }();

  /// Appends the digits at `place` to `mantissa`, eight at a time: a branch on each would be mispredicted at
  /// every change of length.
  [[gnu::always_inline]] static const char* take_digits(const char* place, std::uint64_t& mantissa) {
    constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
    if (is_digit(place[0]) && !is_digit(place[1])) {
      mantissa = 10 * mantissa + static_cast<std::uint64_t>(*place - '0');
      return place + 1;
    }
    for (int count = 8; count == 8; place += count) {
      std::uint64_t word = 0;
      std::memcpy(&word, place, sizeof word);
      word ^= '0' * each_byte;
      count = std::countr_zero((word | (word + 0x76 * each_byte)) & 0x80 * each_byte) / 8;
      word = word << (32 - 4 * count) << (32 - 4 * count);
      word = (word * 10 + (word >> 8)) & 0x00ff'00ff'00ff'00ff;
      word = (word * 100 + (word >> 16)) & 0x0000'ffff'0000'ffff;
      mantissa = mantissa * powers_of_ten[count] + ((word * 10'000 + (word >> 32)) & 0xffff'ffff);
    }
    return place;
  }

  /// Splits and converts the usual cell in one pass. For any other, takes nothing and gives `text`.
  [[gnu::always_inline]] CellKind next_if_plain(CellReader& cells, CellNumber& number) const {
    const char* start = cells.rest().data();
    while (*start == ' ') {
      ++start;
    }
    const std::int64_t negative = *start == '-' ? 1 : 0;
    const char* first = start + negative;
    std::uint64_t mantissa = 0;
    const char* end = take_digits(first, mantissa);
    const auto whole_digits = static_cast<std::size_t>(end - first);
    std::size_t decimals = 0;
    CellKind kind = CellKind::integer;
    if (*end == sure_mark_) {
      const char* fraction = end + 1;
      end = take_digits(fraction, mantissa);
      decimals = static_cast<std::size_t>(end - fraction);
      kind = CellKind::real;
    }
    const std::size_t digits = whole_digits + decimals;
    const auto magnitude = static_cast<std::int64_t>(mantissa);
    const bool is_exact = digits < powers_of_ten.size();
    const bool is_long =
        !is_exact && kind == CellKind::integer && digits <= longest_integer && magnitude >= 0;
    if (whole_digits > 0 && (is_exact || is_long) && cells.end_cell_at(end)) {
      const std::int64_t sign = 1 - 2 * negative;
      number.integer = sign * magnitude;
      number.real = static_cast<double>(magnitude) * static_cast<double>(sign);  // Zero keeps its sign.
      if (decimals > 0) {
        number.real /= static_cast<double>(powers_of_ten[decimals]);
      }
      return is_long ? kind_of_integer(magnitude) : kind;
    }
    if (sure_mark_ != '.' || kind != CellKind::real) {
      return CellKind::text;
    }
    const auto [last, error] = std::from_chars(start, cells.rest().end(), number.real);
    return error == std::errc{} && cells.end_cell_at(last) ? kind : CellKind::text;
  }

  CellKind next_of_any_form(CellReader& cells, CellNumber& number);
  void learn_mark(std::string_view cell, std::size_t line);
  void settle_mark();

  NumberStyle style_;
  char delimiter_;
  bool delimiter_is_plain_;  // It could not be part of a number.
  bool mark_is_settled_ = false;
  int sure_mark_ = no_mark;  // The settled mark, unless it is the delimiter too.
  std::string doubt_;        // Not empty while the only marks seen could have separated thousands.
  Cell cell_;
};

}  // namespace ricci::core
