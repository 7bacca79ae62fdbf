#include "expr/excerpt.hpp"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>

#include "algebra/glyph.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t excerpt_columns = 120;
constexpr std::string_view clip_mark = "...";

std::size_t width_of(const std::vector<Glyph>& glyphs) {
  std::size_t columns = 0;
  for (const Glyph& glyph : glyphs) {
    columns += glyph.columns;
  }
  return columns;
}

/// The end of as many glyphs as fit in `columns`.
auto end_of_fitting(auto first, auto last, std::size_t columns) {
  for (; first != last && first->columns <= columns; ++first) {
    columns -= first->columns;
  }
  return first;
}

std::size_t character_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && !boost::nowide::utf::utf_traits<char>::is_lead(text[offset])) {
    --offset;
  }
  return offset;
}

/// The part of one line that an excerpt shows.
class Window {
 public:
  /// Decodes only the bytes near the place, since a line may have millions.
  Window(std::string_view text, std::size_t place) : place_(std::min(place, text.size())) {
    constexpr std::size_t reach = (excerpt_columns + 2) * 4;
    const std::size_t last_break = text.substr(0, place_).rfind('\n');
    const std::size_t line_begin = last_break == std::string_view::npos ? 0 : last_break + 1;
    std::size_t line_end = std::min(text.find('\n', place_), text.size());
    if (line_end > line_begin && text[line_end - 1] == '\r') {
      --line_end;
    }
    const std::size_t begin =
        place_ - line_begin > reach ? character_start(text, place_ - reach) : line_begin;
    const std::size_t end = line_end > place_ + reach ? character_start(text, place_ + reach) : line_end;
    const std::vector<Glyph> before = glyphs_between(text, begin, std::min(place_, end));
    const std::vector<Glyph> after = glyphs_between(text, place_, end);

    const std::size_t room_before = excerpt_columns - std::min(width_of(after), excerpt_columns / 2);
    const auto first = end_of_fitting(before.rbegin(), before.rend(), room_before).base();
    glyphs_.assign(first, before.end());
    const auto last = end_of_fitting(after.begin(), after.end(), excerpt_columns - width_of(glyphs_));
    glyphs_.insert(glyphs_.end(), after.begin(), last);
    is_cut_before_ = first != before.begin() || begin > line_begin;
    is_cut_after_ = last != after.end() || end < line_end;
  }

  [[nodiscard]] bool shows(std::size_t offset) const {
    return std::ranges::find(glyphs_, offset, &Glyph::offset) != glyphs_.end();
  }

  [[nodiscard]] std::string line() const {
    std::string line(is_cut_before_ ? clip_mark : "");
    for (const Glyph& glyph : glyphs_) {
      line += glyph.text;
    }
    return line.append(is_cut_after_ ? clip_mark : "");
  }

  /// `^` under the place and `~` under the labels' spans.
  [[nodiscard]] std::string marks(std::span<const Label> labels) const {
    std::string marks = indent(place_, {});
    const std::size_t caret = marks.size();
    for (const Glyph& glyph : glyphs_) {
      const auto covers = [&](const Label& label) {
        return label.span.begin <= glyph.offset && glyph.offset < label.span.end;
      };
      if (glyph.offset >= place_) {
        marks += under(glyph, std::ranges::any_of(labels, covers) ? '~' : ' ');
      }
    }
    marks.replace(caret, 1, "^");
    marks.erase(marks.find_last_not_of(" \t") + 1);
    return marks;
  }

  /// Blanks as far as `offset`, but for a `|` under the start of each label.
  [[nodiscard]] std::string indent(std::size_t offset, std::span<const Label> labels) const {
    std::string blanks(is_cut_before_ ? clip_mark.size() : 0, ' ');
    for (const Glyph& glyph : glyphs_) {
      if (glyph.offset >= offset) {
        break;
      }
      const std::size_t column = blanks.size();
      blanks += under(glyph, ' ');
      if (std::ranges::any_of(labels, [&](const Label& label) { return label.span.begin == glyph.offset; })) {
        blanks.replace(column, 1, "|");
      }
    }
    return blanks;
  }

 private:
  /// A tab stays one, so that it is as wide as the one above it in any terminal.
  static std::string under(const Glyph& glyph, char mark) {
    return std::string(glyph.columns, glyph.text == "\t" ? '\t' : mark);
  }

  std::size_t place_;
  std::vector<Glyph> glyphs_;
  bool is_cut_before_ = false;
  bool is_cut_after_ = false;
};

}  // namespace

std::string excerpt(std::string_view text, Span place) {
  const Window window(text, place.begin);
  const Label whole{place, {}};
  return window.line() + '\n' + window.marks({&whole, 1});
}

std::string labelled_excerpt(std::string_view text, Span place, std::span<const Label> labels) {
  const Window window(text, place.begin);
  if (!std::ranges::all_of(labels, [&](const Label& label) { return window.shows(label.span.begin); })) {
    return {};
  }
  std::string lines = window.line() + '\n' + window.marks(labels);
  // From the right, so that no label's line crosses another's text.
  for (; !labels.empty(); labels = labels.first(labels.size() - 1)) {
    lines += '\n' + window.indent(labels.back().span.begin, labels) + labels.back().text;
  }
  return lines;
}

}  // namespace ricci::core
