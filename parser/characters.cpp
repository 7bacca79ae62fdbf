#include "parser/characters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <boost/spirit/home/support/char_encoding/unicode/query.hpp>
#include <iterator>

namespace ricci::core::parsing {
namespace {

namespace ucd = boost::spirit::ucd;
namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

struct Lookalike {
  char32_t code;
  std::string_view name;
  std::string_view replacement;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {0x00A0, "a no-break space", "a plain space"},
    {0x00B2, "a superscript two", "`^2`"},
    {0x00B3, "a superscript three", "`^3`"},
    {0x00B7, "a middle dot", "`*`"},
    {0x00D7, "a multiplication sign", "`*`"},
    {0x00F7, "a division sign", "`/`"},
    {0x200B, "a zero-width space", "a plain space"},
    {0x2013, "an en dash", "`-`"},
    {0x2014, "an em dash", "`-`"},
    {0x2018, "a curly quote", "`'`"},
    {0x2019, "a curly quote", "`'`"},
    {0x201C, "a curly quote", "`\"`"},
    {0x201D, "a curly quote", "`\"`"},
    {0x2026, "an ellipsis", "`...`"},
    {0x2192, "an arrow", "`->`"},
    {0x2212, "a minus sign", "`-`"},
    {0x2217, "an asterisk operator", "`*`"},
    {0x221A, "a square root sign", "`sqrt(x)`"},
    {0x221E, "an infinity sign", "`inf`"},
    {0x2260, "a not-equal sign", "`!=`"},
    {0x2264, "a less-or-equal sign", "`<=`"},
    {0x2265, "a greater-or-equal sign", "`>=`"},
    {0x22C5, "a dot operator", "`*`"},
    {0xFF08, "a full-width parenthesis", "`(`"},
    {0xFF09, "a full-width parenthesis", "`)`"},
    {0xFF0C, "a full-width comma", "`,`"},
});

char32_t first_code(std::string_view text) {
  const char* next = text.data();
  return Utf8::decode_valid(next);
}

bool is_letter(char32_t code) {
  return code == '_' || ucd::get_major_category(code) == ucd::properties::letter ||
         ucd::get_category(code) == ucd::properties::letter_number;
}

bool continues_name(char32_t code) {
  return is_letter(code) || ucd::is_decimal_number(code) ||
         ucd::get_major_category(code) == ucd::properties::mark;
}

}  // namespace

bool append_utf8(std::string& text, char32_t code) {
  if (!utf::is_valid_codepoint(code)) {
    return false;
  }
  Utf8::encode(code, std::back_inserter(text));
  return true;
}

std::string_view first_character(std::string_view text) {
  return text.substr(0, 1 + Utf8::trail_length(text.front()));
}

bool starts_name(std::string_view text) {
  return is_letter(first_code(text));
}

std::string_view leading_word(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty() && continues_name(first_code(rest))) {
    rest.remove_prefix(first_character(rest).size());
  }
  return text.substr(0, text.size() - rest.size());
}

std::string describe_character(std::string_view character) {
  const char32_t code = first_code(character);
  const auto major = ucd::get_major_category(code);
  const bool visible = major != ucd::properties::separator && major != ucd::properties::other;
  const std::string number = fmt::format("U+{:04X}", static_cast<std::uint32_t>(code));
  const std::string shown = visible ? fmt::format("`{}` ({})", character, number) : number;
  const auto* const known = std::ranges::find(lookalikes, code, &Lookalike::code);
  if (known == lookalikes.end()) {
    return "the character " + shown;
  }
  return fmt::format("{}, {}; write {}", known->name, shown, known->replacement);
}

std::string quoted(std::string_view text) {
  const std::string start = fmt::format("{:.40}", text);
  return fmt::format("`{}{}`", start, start.size() < text.size() ? "..." : "");
}

}  // namespace ricci::core::parsing
