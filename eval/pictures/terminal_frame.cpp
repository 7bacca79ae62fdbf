#include "eval/pictures/terminal_frame.hpp"

#include "eval/pictures/label.hpp"

namespace ricci::core::pictures {
namespace {

constexpr std::size_t widest_picture = 100;
constexpr int narrowest_picture = 8;
constexpr int axis_width = 2;  // A space and the line.

int line_width(const Display& display) {
  // Some terminals wrap a line that fills the last column.
  return static_cast<int>(std::min(display.columns, widest_picture)) - 1;
}

}  // namespace

std::string text_of(const Row& row) {
  std::string text;
  std::string_view colour;
  for (const Cell& cell : row) {
    if (cell.colour != colour) {
      colour = cell.colour;
      text += colour.empty() ? "\33[0m" : fmt::format("\33[0;{}m", colour);
    }
    text += cell.glyph;
  }
  text += colour.empty() ? "" : "\33[0m";
  return text.erase(text.find_last_not_of(' ') + 1);
}

TerminalFrame::TerminalFrame(StringBuilder& out, const Display& display, int widest_y_label)
    : out_(&out),
      margin_(widest_y_label + axis_width),
      room_(std::max(line_width(display) - margin_, narrowest_picture)) {}

int TerminalFrame::rows_within(const Display& display, int most) {
  constexpr std::size_t around = 9;
  constexpr std::size_t least = 4;
  return static_cast<int>(std::clamp(display.rows, around + least, around + most) - around);
}

void TerminalFrame::write_heading(const Captions& captions, int width) {
  write_centred(captions.title, width);
  if (!captions.y.empty()) {
    out_->append(clipped_label(captions.y, margin_ + room_) + '\n');
  }
}

void TerminalFrame::write_row(std::string_view y_label, const Row& row) {
  out_->append(
      fmt::format("{:>{}} {}{}\n", y_label, margin_ - axis_width, y_label.empty() ? "│" : "┤", text_of(row)));
}

void TerminalFrame::write_x_axis(const Axis& axis, int width, std::string_view caption,
                                 std::string_view y_label) {
  Row line(width, {"─"});
  for (const Tick& tick : axis.ticks()) {
    line[cell_at(tick.fraction, width)].glyph = "┬";
  }
  out_->append(fmt::format("{:>{}} └{}\n", y_label, margin_ - axis_width, text_of(line)));
  write_x_labels(axis, width);
  write_centred(caption, width);
}

void TerminalFrame::write_x_labels(const Axis& axis, int width) {
  std::string line;
  for (const Tick& tick : axis.ticks()) {
    const auto size = static_cast<int>(tick.label.size());
    const int centred = margin_ + cell_at(tick.fraction, width) - size / 2;
    const int start = std::max(std::min(centred, margin_ + room_ - size), 0);
    if (line.empty() || start > static_cast<int>(line.size())) {
      line.resize(start, ' ');
      line += tick.label;
    }
  }
  out_->append(line + '\n');
}

void TerminalFrame::write_note(std::string_view text) {
  out_->append(fmt::format("{:{}}{}\n", "", margin_, text));
}

void TerminalFrame::write_centred(std::string_view label, int width) {
  if (!label.empty()) {
    const std::string shown = clipped_label(label, room_);
    write_note(std::string(std::max(width - label_width(shown), 0) / 2, ' ') + shown);
  }
}

}  // namespace ricci::core::pictures
