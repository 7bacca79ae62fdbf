#include "eval/pictures/label.hpp"

#include "algebra/glyph.hpp"

namespace ricci::core::pictures {
namespace {

/// Far more than any picture has room for.
constexpr std::size_t longest_label_bytes = 4096;

std::vector<Glyph> glyphs_of(std::string_view text) {
  return glyphs_between(text, 0, text.size());
}

}  // namespace

std::string clean_label(std::string_view text) {
  text = text.substr(0, longest_label_bytes);
  std::string label;
  for (const Glyph& glyph : glyphs_of(text)) {
    const bool is_replaced = !text.substr(glyph.offset).starts_with(glyph.text);
    const bool is_barred_from_xml = glyph.text == "\uFFFE" || glyph.text == "\uFFFF";
    if (!is_replaced && !is_barred_from_xml && glyph.text != "\t") {
      label += glyph.text;
    }
  }
  return label;
}

int label_width(std::string_view label) {
  std::size_t width = 0;
  for (const Glyph& glyph : glyphs_of(label)) {
    width += glyph.columns;
  }
  return static_cast<int>(width);
}

std::string clipped_label(std::string_view label, int width) {
  if (label_width(label) <= width) {
    return std::string(label);
  }
  std::string start;
  for (const Glyph& glyph : glyphs_of(label)) {
    width -= static_cast<int>(glyph.columns);
    start += width > 0 ? glyph.text : "";
  }
  return start + "…";
}

}  // namespace ricci::core::pictures
