#include "eval/number/reading.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "eval/number/integer.hpp"

namespace ricci::core {
namespace {

bool is_digit(char character, int base) {
  const char lower = static_cast<char>(character | ('a' - 'A'));
  return (character >= '0' && character <= '9' && character - '0' < base) ||
         (lower >= 'a' && lower <= 'z' && lower - 'a' + 10 < base);
}

/// Removes the blanks around the text and its sign, and says whether that was a minus.
bool strip_sign(std::string_view& text) {
  constexpr std::string_view blanks = " \t\n\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  return negative;
}

void strip_base_prefix(std::string_view& text, int base) {
  const std::string_view letters = base == 16 ? "xX" : base == 8 ? "oO" : base == 2 ? "bB" : "";
  if (text.size() > 2 && text[0] == '0' && letters.find(text[1]) != std::string_view::npos) {
    text.remove_prefix(text[2] == '_' ? 3 : 2);
  }
}

/// Keeps an underscore that is not between digits, for the reader to refuse.
std::string without_separators(std::string_view text, int base) {
  std::string bare;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool separates = text[at] == '_' && at > 0 && at + 1 < text.size() &&
                           is_digit(text[at - 1], base) && is_digit(text[at + 1], base);
    if (!separates) {
      bare += text[at];
    }
  }
  return bare;
}

/// For a number that from_chars finds out of range, without saying at which end.
bool overflows(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double nearest = 0;
  stream >> nearest;
  return nearest > 1;
}

}  // namespace

std::optional<Value> read_integer(const BudgetPtr& budget, std::string_view text, int base) {
  const bool negative = strip_sign(text);
  strip_base_prefix(text, base);
  const std::string digits = without_separators(text, base);
  if (digits.empty() || !std::ranges::all_of(digits, [&](char digit) { return is_digit(digit, base); })) {
    return std::nullopt;
  }
  return integer_from_digits(budget, digits, base, negative);
}

std::optional<double> read_real(std::string_view text) {
  const bool negative = strip_sign(text);
  const std::string bare = without_separators(text, 10);
  double magnitude = 0;
  const auto [end, failure] = std::from_chars(bare.data(), bare.data() + bare.size(), magnitude);
  // from_chars also takes a second sign and `nan(…)`.
  if (bare.empty() || end != bare.data() + bare.size() || bare.starts_with('-') || bare.ends_with(')')) {
    return std::nullopt;
  }
  if (failure == std::errc::result_out_of_range) {
    magnitude = overflows(bare) ? HUGE_VAL : 0;
  }
  return negative ? -magnitude : magnitude;
}

}  // namespace ricci::core
