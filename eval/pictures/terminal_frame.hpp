#pragma once

#include "eval/pictures/axis.hpp"
#include "eval/pictures/picture.hpp"
#include "eval/strings.hpp"

namespace ricci::core::pictures {

/// One character of a picture.
struct Cell {
  std::string glyph = " ";
  std::string colour;  ///< The parameters of an escape sequence; empty for the terminal's own colours.
};

using Row = std::vector<Cell>;

/// Ends in the terminal's own colours, and not in blanks.
std::string text_of(const Row& row);

/// Writes the lines of a picture, from the top, with its axes and captions around them.
class TerminalFrame {
 public:
  TerminalFrame(StringBuilder& out, const Display& display, int widest_y_label);

  /// The most rows that a picture should take, leaving room for its captions and the next prompt.
  static int rows_within(const Display& display, int most);

  /// The most columns that a picture can take.
  [[nodiscard]] int room() const { return room_; }

  void write_heading(const Captions& captions, int width);

  /// An empty label has no tick.
  void write_row(std::string_view y_label, const Row& row);

  /// The line under the picture, its labels, and the caption.
  void write_x_axis(const Axis& axis, int width, std::string_view caption, std::string_view y_label = {});

  /// The labels of the ticks alone, under a picture of that width.
  void write_x_labels(const Axis& axis, int width);

  /// A line that starts where the picture does.
  void write_note(std::string_view text);

 private:
  void write_centred(std::string_view label, int width);

  StringBuilder* out_;
  int margin_;
  int room_;
};

}  // namespace ricci::core::pictures
