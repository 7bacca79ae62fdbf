#include "eval/text/specification.hpp"

#include <charconv>

#include "eval/strings.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view alignments = "<>=^";

/// Removes and gives the first letter if it is one of `choices`, else gives 0.
char take_letter(std::string_view& rest, std::string_view choices) {
  if (rest.empty() || choices.find(rest.front()) == std::string_view::npos) {
    return 0;
  }
  const char letter = rest.front();
  rest.remove_prefix(1);
  return letter;
}

std::optional<std::size_t> take_count(std::string_view& rest) {
  constexpr std::size_t most = 1'000'000'000;
  std::size_t count = 0;
  const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), count);
  if (failure == std::errc::invalid_argument) {
    return std::nullopt;
  }
  if (failure != std::errc() || count > most) {
    fail(ErrorKind::limit, "a format's width or precision passes the limit of {}", most);
  }
  rest.remove_prefix(end - rest.data());
  return count;
}

}  // namespace

FormatSpecification FormatSpecification::parse(std::string_view text) {
  FormatSpecification parsed{text};
  std::string_view rest = text;
  const std::string_view first = code_point_at(text, 0);
  if (text.size() > first.size() && alignments.find(text[first.size()]) != std::string_view::npos) {
    parsed.fill = first;
    rest.remove_prefix(first.size());
  }
  parsed.align = take_letter(rest, alignments);
  parsed.sign = take_letter(rest, "+- ");
  parsed.unsigned_zero = take_letter(rest, "z") != 0;
  parsed.alternate = take_letter(rest, "#") != 0;
  parsed.zero_padded = parsed.fill.empty() && take_letter(rest, "0") != 0;
  parsed.width = take_count(rest).value_or(0);
  parsed.grouping = take_letter(rest, ",_");
  if (take_letter(rest, ".") != 0) {
    parsed.precision = take_count(rest);
    if (!parsed.precision) {
      parsed.refuse("digits must follow the '.'");
    }
  }
  parsed.type = take_letter(rest, "sdboxXceEfFgG%");
  if (!rest.empty()) {
    parsed.refuse("write [[fill]align][sign][z][#][0][width][,][.precision][type], as in >10.3f");
  }
  if (parsed.zero_padded) {
    parsed.fill = "0";
  }
  return parsed;
}

void FormatSpecification::refuse(std::string_view reason) const {
  fail(ErrorKind::value, "invalid format '{:.40}': {}", text, reason);
}

}  // namespace ricci::core
