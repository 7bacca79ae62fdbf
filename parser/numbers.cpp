// Numeric literals. X3 finds their extent and std::from_chars their value, since X3's own reader misrounds.

#include <algorithm>
#include <boost/spirit/home/x3/char.hpp>
#include <charconv>
#include <limits>

#include "parser/characters.hpp"
#include "parser/rules.hpp"

namespace ricci::core::parsing {
namespace {

std::string without_underscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

template <class Number, class... Options>
bool read_in_range(std::string_view text, Number& value, Options... options) {
  return std::from_chars(text.data(), text.data() + text.size(), value, options...).ec == std::errc();
}

Literal integer_value(std::string digits, int base) {
  std::int64_t value = 0;
  if (read_in_range(digits, value, base)) {
    return value;
  }
  return LongDigits{std::move(digits), base};
}

/// Whether a decimal that no double holds is too large, rather than too small.
bool overflows(std::string_view text) {
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const auto point = static_cast<std::int64_t>(std::min(mantissa.find('.'), mantissa.size()));
  const auto leading_digit = static_cast<std::int64_t>(mantissa.find_first_not_of("0."));
  std::string_view exponent_text = text.substr(std::min(mantissa.size() + 1, text.size()));
  if (exponent_text.starts_with('+')) {
    exponent_text.remove_prefix(1);
  }
  std::int64_t exponent = 0;
  if (!exponent_text.empty() && !read_in_range(exponent_text, exponent)) {
    return !exponent_text.starts_with('-');
  }
  return exponent > leading_digit - point;
}

double float_value(std::string_view digits) {
  double value = 0;
  if (read_in_range(digits, value)) {
    return value;
  }
  return overflows(digits) ? std::numeric_limits<double>::infinity() : 0.0;
}

/// The letters and digits that touch the end of `text`.
std::string_view suffix_of(const State& state, std::string_view text) {
  return leading_word({text.data() + text.size(), state.reader.end()});
}

void reject_suffix(State& state, std::string_view text, std::string_view suffix) {
  if (suffix.empty()) {
    return;
  }
  const std::string_view whole(text.data(), text.size() + suffix.size());
  if (state.reader.peek(suffix.data()).kind == TokenKind::name && !suffix.starts_with('_')) {
    state.reject(state.reader.span(whole), fmt::format("there is no implicit multiplication; write {}",
                                                       quoted(fmt::format("{}*{}", text, suffix))));
  }
  state.reject(state.reader.span(whole), fmt::format("{} is not a number", quoted(whole)));
}

template <int base>
void push_prefixed(State& state, std::string_view text) {
  reject_suffix(state, text, suffix_of(state, text));
  state.tree.push_literal(integer_value(without_underscores(text.substr(2)), base), state.reader.span(text));
}

void push_decimal(State& state, std::string_view text) {
  const Span span = state.reader.span(text);
  if (text.ends_with('j') || text.ends_with('J')) {
    state.tree.push_literal(Imaginary{float_value(without_underscores(text.substr(0, text.size() - 1)))},
                            span);
    return;
  }
  reject_suffix(state, text, suffix_of(state, text));
  std::string digits = without_underscores(text);
  if (digits.find_first_of(".eE") != std::string::npos) {
    state.tree.push_literal(float_value(digits), span);
    return;
  }
  if (digits.starts_with('0') && digits.find_first_not_of('0') != std::string::npos) {
    state.reject(span, "an integer cannot have leading zeros; drop them, or write `0o` for octal");
  }
  state.tree.push_literal(integer_value(std::move(digits), 10), span);
}

constexpr Primitive word_boundary([](Iterator& first, State& state) {
  return leading_word({first, state.reader.end()}).empty();
});

constexpr auto between(char low, char high) {
  return x3::omit[x3::char_(low, high)];
}

constexpr auto either(char one, char other) {
  return x3::lit(one) | x3::lit(other);
}

template <int base>
constexpr auto prefixed_integer(const auto& letter, const auto& digit) {
  return with_text<push_prefixed<base>>('0' >> letter >> +(-x3::lit('_') >> digit));
}

constexpr auto decimal_digit = between('0', '9');
constexpr auto digits = decimal_digit >> *(-x3::lit('_') >> decimal_digit);
constexpr auto mantissa = (digits >> -('.' >> -digits)) | ('.' >> digits);
constexpr auto exponent = either('e', 'E') >> -either('+', '-') >> digits;
constexpr auto decimal = mantissa >> -exponent >> -(either('j', 'J') >> word_boundary);

constexpr auto number_def = &token(TokenKind::number) >> blanks >>
                            (prefixed_integer<16>(either('x', 'X'),
                                                  decimal_digit | between('a', 'f') | between('A', 'F')) |
                             prefixed_integer<8>(either('o', 'O'), between('0', '7')) |
                             prefixed_integer<2>(either('b', 'B'), between('0', '1')) |
                             with_text<push_decimal>(decimal));

}  // namespace

BOOST_SPIRIT_DEFINE(number)
BOOST_SPIRIT_INSTANTIATE(NumberRule, Iterator, Context)

}  // namespace ricci::core::parsing
