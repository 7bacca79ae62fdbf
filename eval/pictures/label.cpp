#include "eval/pictures/label.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <span>

namespace ricci::core::pictures {
namespace {

namespace utf = boost::locale::utf;

/// Far more than any picture has room for.
constexpr std::size_t longest_label_bytes = 4096;

struct Block {
  utf::code_point first;
  utf::code_point last;
};

/// Controls, line separators and marks of direction, and the two characters that XML forbids.
constexpr auto hidden =
    std::to_array<Block>({{0, 0x1f}, {0x7f, 0x9f}, {0x2028, 0x202e}, {0x2066, 0x2069}, {0xfffe, 0xffff}});

constexpr auto combining =
    std::to_array<Block>({{0x300, 0x36f}, {0x200b, 0x200f}, {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}});

constexpr auto wide = std::to_array<Block>({{0x1100, 0x115f},
                                            {0x2e80, 0xa4cf},
                                            {0xac00, 0xd7a3},
                                            {0xf900, 0xfaff},
                                            {0xfe30, 0xfe6f},
                                            {0xff00, 0xff60},
                                            {0xffe0, 0xffe6},
                                            {0x1f300, 0x1faff},
                                            {0x20000, 0x3fffd}});

bool is_among(utf::code_point code, std::span<const Block> blocks) {
  return std::ranges::any_of(blocks, [&](Block block) { return block.first <= code && code <= block.last; });
}

int width_of(utf::code_point code) {
  return is_among(code, combining) ? 0 : is_among(code, wide) ? 2 : 1;
}

/// Calls `visit` with each valid code point and its bytes.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  for (const char* at = text.begin(); at != text.end();) {
    const char* start = at;
    const utf::code_point code = utf::utf_traits<char>::decode(at, text.end());
    if (utf::is_valid_codepoint(code)) {
      visit(code, std::string_view(start, at));
    }
  }
}

}  // namespace

std::string clean_label(std::string_view text) {
  std::string label;
  for_each_character(text.substr(0, longest_label_bytes), [&](utf::code_point code, std::string_view bytes) {
    label += is_among(code, hidden) ? "" : bytes;
  });
  return label;
}

int label_width(std::string_view label) {
  int width = 0;
  for_each_character(label, [&](utf::code_point code, std::string_view) { width += width_of(code); });
  return width;
}

std::string clipped_label(std::string_view label, int width) {
  if (label_width(label) <= width) {
    return std::string(label);
  }
  std::string start;
  for_each_character(label, [&](utf::code_point code, std::string_view bytes) {
    width -= width_of(code);
    start += width > 0 ? bytes : "";
  });
  return start + "…";
}

}  // namespace ricci::core::pictures
