#include "algebra/glyph.hpp"

#include <algorithm>
#include <array>
#include <boost/nowide/utf/utf.hpp>
#include <boost/spirit/home/support/char_encoding/unicode/query.hpp>

namespace ricci::core {
namespace {

namespace ucd = boost::spirit::ucd;
namespace utf = boost::nowide::utf;
using Utf8 = utf::utf_traits<char>;

struct CodeRange {
  char32_t first;
  char32_t last;

  [[nodiscard]] constexpr bool holds(char32_t code) const { return first <= code && code <= last; }
};

/// East_Asian_Width W and F in Unicode 14, joined across unassigned code points. Boost lacks the property.
constexpr auto wide_ranges = std::to_array<CodeRange>({
    {0x1100, 0x115F},   {0x231A, 0x231B},   {0x2329, 0x232A},   {0x23E9, 0x23EC},   {0x23F0, 0x23F0},
    {0x23F3, 0x23F3},   {0x25FD, 0x25FE},   {0x2614, 0x2615},   {0x2648, 0x2653},   {0x267F, 0x267F},
    {0x2693, 0x2693},   {0x26A1, 0x26A1},   {0x26AA, 0x26AB},   {0x26BD, 0x26BE},   {0x26C4, 0x26C5},
    {0x26CE, 0x26CE},   {0x26D4, 0x26D4},   {0x26EA, 0x26EA},   {0x26F2, 0x26F3},   {0x26F5, 0x26F5},
    {0x26FA, 0x26FA},   {0x26FD, 0x26FD},   {0x2705, 0x2705},   {0x270A, 0x270B},   {0x2728, 0x2728},
    {0x274C, 0x274C},   {0x274E, 0x274E},   {0x2753, 0x2755},   {0x2757, 0x2757},   {0x2795, 0x2797},
    {0x27B0, 0x27B0},   {0x27BF, 0x27BF},   {0x2B1B, 0x2B1C},   {0x2B50, 0x2B50},   {0x2B55, 0x2B55},
    {0x2E80, 0x303E},   {0x3041, 0x3247},   {0x3250, 0x4DBF},   {0x4E00, 0xA4C6},   {0xA960, 0xA97C},
    {0xAC00, 0xD7A3},   {0xF900, 0xFAD9},   {0xFE10, 0xFE19},   {0xFE30, 0xFE6B},   {0xFF01, 0xFF60},
    {0xFFE0, 0xFFE6},   {0x16FE0, 0x1B2FB}, {0x1F004, 0x1F004}, {0x1F0CF, 0x1F0CF}, {0x1F18E, 0x1F18E},
    {0x1F191, 0x1F19A}, {0x1F200, 0x1F320}, {0x1F32D, 0x1F335}, {0x1F337, 0x1F37C}, {0x1F37E, 0x1F393},
    {0x1F3A0, 0x1F3CA}, {0x1F3CF, 0x1F3D3}, {0x1F3E0, 0x1F3F0}, {0x1F3F4, 0x1F3F4}, {0x1F3F8, 0x1F43E},
    {0x1F440, 0x1F440}, {0x1F442, 0x1F4FC}, {0x1F4FF, 0x1F53D}, {0x1F54B, 0x1F54E}, {0x1F550, 0x1F567},
    {0x1F57A, 0x1F57A}, {0x1F595, 0x1F596}, {0x1F5A4, 0x1F5A4}, {0x1F5FB, 0x1F64F}, {0x1F680, 0x1F6C5},
    {0x1F6CC, 0x1F6CC}, {0x1F6D0, 0x1F6D2}, {0x1F6D5, 0x1F6DF}, {0x1F6EB, 0x1F6EC}, {0x1F6F4, 0x1F6FC},
    {0x1F7E0, 0x1F7F0}, {0x1F90C, 0x1F93A}, {0x1F93C, 0x1F945}, {0x1F947, 0x1F9FF}, {0x1FA70, 0x1FAFF},
    {0x20000, 0x3FFFD},
});

/// Controls but the tab, line separators, and what changes the direction of the text.
constexpr auto steering_ranges =
    std::to_array<CodeRange>({{0x00, 0x08}, {0x0A, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}});

bool is_among(const auto& ranges, char32_t code) {
  return std::ranges::any_of(ranges, [code](CodeRange range) { return range.holds(code); });
}

bool takes_no_room(char32_t code) {
  constexpr char32_t soft_hyphen = 0xAD;
  constexpr CodeRange hangul_vowels_and_finals{0x1160, 0x11FF};
  const auto category = ucd::get_category(code);
  return category == ucd::properties::nonspacing_mark || category == ucd::properties::enclosing_mark ||
         (category == ucd::properties::format && code != soft_hyphen) || hangul_vowels_and_finals.holds(code);
}

std::size_t columns_of(char32_t code) {
  if (takes_no_room(code)) {
    return 0;
  }
  return code >= wide_ranges.front().first && is_among(wide_ranges, code) ? 2 : 1;
}

}  // namespace

std::vector<Glyph> glyphs_between(std::string_view text, std::size_t begin, std::size_t end) {
  std::vector<Glyph> glyphs;
  for (std::size_t offset = begin; offset < end;) {
    const char* next = text.data() + offset;
    const utf::code_point code = Utf8::decode(next, text.data() + end);
    const bool is_valid = utf::is_valid_codepoint(code);
    const std::size_t bytes = is_valid ? Utf8::width(code) : 1;
    if (is_valid && !is_among(steering_ranges, code)) {
      glyphs.push_back({offset, text.substr(offset, bytes), columns_of(code)});
    } else {
      glyphs.push_back({offset, "\uFFFD", 1});
    }
    offset += bytes;
  }
  return glyphs;
}

std::size_t valid_utf8_size(std::string_view text) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const character = next;
    if (!utf::is_valid_codepoint(Utf8::decode(next, end))) {
      return character - text.data();
    }
  }
  return text.size();
}

}  // namespace ricci::core
