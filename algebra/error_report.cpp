// Error::report: an error as text for people.

#include <algorithm>
#include <optional>

#include "algebra/diagnosis.hpp"
#include "algebra/glyph.hpp"

namespace ricci {
namespace {

/// An excerpt's source line, its marks, and then any labels.
using Lines = std::vector<std::string>;

constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view cyan = "36";

Lines lines_of(std::string_view text) {
  Lines lines(1);
  for (const char byte : text) {
    if (byte == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += byte;
    }
  }
  return lines;
}

/// What stands in each column of a terminal. The second column of a wide character is empty.
std::vector<std::string> columns_of(std::string_view line) {
  constexpr std::size_t tab_stop = 8;
  std::vector<std::string> columns;
  std::size_t last_filled = 0;
  for (const core::Glyph& glyph : core::glyphs_between(line, 0, line.size())) {
    if (glyph.text == "\t") {
      columns.resize((columns.size() / tab_stop + 1) * tab_stop, " ");
      last_filled = columns.size() - 1;
    } else if (glyph.columns > 0) {
      last_filled = columns.size();
      columns.emplace_back(glyph.text);
      columns.resize(last_filled + glyph.columns);
    } else if (!columns.empty()) {
      columns[last_filled] += glyph.text;
    }
  }
  return columns;
}

/// Clips an excerpt around its `^`, since marks under a wrapped line mislead. Nothing if a label would be
/// cut.
std::optional<Lines> narrowed(const Lines& lines, std::size_t width) {
  constexpr std::string_view clip_mark = "...";
  constexpr std::size_t least_width = 20;
  width = std::max(width, least_width);
  if (lines.size() < 2 ||
      std::ranges::all_of(lines, [&](const std::string& line) { return columns_of(line).size() <= width; })) {
    return lines;
  }
  // One column is spare for a wide character at the edge.
  const std::size_t room = width - 2 * clip_mark.size() - 1;
  const std::size_t length = std::max(columns_of(lines[0]).size(), room);
  const std::size_t caret = columns_of(std::string_view(lines[1]).substr(0, lines[1].find('^'))).size();
  const std::size_t first = std::min(caret - std::min(caret, room / 2), length + 1 - room);

  Lines clipped;
  for (const std::string& line : lines) {
    const std::vector<std::string> columns = columns_of(line);
    const bool is_source = clipped.empty();
    const bool is_cut = columns.size() > first + room;
    if (is_cut && clipped.size() >= 2) {
      return std::nullopt;
    }
    std::string& shown = clipped.emplace_back(first == 0 ? 0 : clip_mark.size(), is_source ? '.' : ' ');
    for (std::size_t index = first; index < std::min(columns.size(), first + room); ++index) {
      shown += index == first && columns[index].empty() ? " " : columns[index];
    }
    shown += is_source && is_cut ? clip_mark : "";
  }
  return clipped;
}

std::string place_of(const Position& position) {
  return fmt::format("{}:{}:{}", position.file, position.line, position.column);
}

class ReportWriter {
 public:
  explicit ReportWriter(const Display& display) : display_(display) {}

  std::string write(const Error& error) && {
    const Position* position = error.position();
    const Diagnosis diagnosis = core::diagnosis_of(error);
    if (position != nullptr) {
      text_ = styled(place_of(*position) + ':', bold) + ' ';
    }
    text_ += styled("error:", red) + ' ' + styled(error.what(), bold);
    if (position != nullptr && (diagnosis.excerpt.empty() || !add_excerpt(diagnosis.excerpt, red))) {
      add_excerpt(position->excerpt, red);
      add_apart(diagnosis.operands);
    }
    add_calls(diagnosis);
    if (!diagnosis.hint.empty()) {
      add_line(styled("hint:", green) + ' ' + diagnosis.hint);
    }
    return std::move(text_);
  }

 private:
  [[nodiscard]] std::string styled(std::string_view text, std::string_view style) const {
    return display_.colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
  }

  void add_line(std::string_view line) {
    text_ += '\n';
    text_ += line;
  }

  /// False, and nothing is added, if its labels do not fit.
  bool add_excerpt(std::string_view excerpt, std::string_view mark_style) {
    // Excerpts come clipped for the default display.
    const bool needs_fitting = display_.columns != Display().columns;
    const std::optional<Lines> lines =
        needs_fitting ? narrowed(lines_of(excerpt), display_.columns) : lines_of(excerpt);
    if (!lines) {
      return false;
    }
    add_line(lines->front());
    for (std::size_t index = 1; index < lines->size(); ++index) {
      add_line(styled((*lines)[index], index == 1 ? mark_style : cyan));
    }
    return true;
  }

  void add_apart(const std::vector<Note>& operands) {
    for (const Note& operand : operands) {
      add_line(fmt::format("{}: {} {}", place_of(operand.position), styled("note:", cyan), operand.text));
      add_excerpt(operand.position.excerpt, cyan);
    }
  }

  void add_calls(const Diagnosis& diagnosis) {
    for (const Note& call : diagnosis.calls) {
      if (&call == &diagnosis.calls.back() && diagnosis.calls_left_out > 0) {
        add_line(fmt::format("  ... {} more calls", diagnosis.calls_left_out));
      }
      add_line(fmt::format("  in {}, called at {}", styled(call.text, bold), place_of(call.position)));
    }
  }

  Display display_;
  std::string text_;
};

}  // namespace

std::string Error::report(const Display& display) const {
  return ReportWriter(display).write(*this);
}

}  // namespace ricci
