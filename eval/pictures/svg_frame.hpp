#pragma once

#include "eval/pictures/axis.hpp"
#include "eval/pictures/picture.hpp"
#include "eval/strings.hpp"

namespace ricci::core::pictures {

/// A rectangle, in pixels.
struct Box {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] int right() const { return left + width; }
  [[nodiscard]] int bottom() const { return top + height; }
};

enum class Side : bool { left, right };

/// Writes an SVG document: the axes and captions around a picture.
class SvgFrame {
 public:
  /// The viewer chooses the font, so widths of text are estimates.
  static constexpr int character_width = 8;
  static constexpr int line_height = 20;

  /// Begins the document, which leaves further room to the right of the picture and below its captions.
  SvgFrame(StringBuilder& out, const Captions& captions, const Axis& y, int width, int height, int more_right,
           int more_below);

  /// Where the picture goes.
  [[nodiscard]] const Box& box() const { return box_; }

  /// The top of the further room below.
  [[nodiscard]] int footer() const { return footer_; }

  template <class... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    out_->append(fmt::vformat(format, fmt::make_format_args(arguments...)));
  }

  /// `y` is the middle of the line, and `anchor` is start, middle or end.
  void write_text(double x, double y, std::string_view anchor, std::string_view label,
                  std::string_view attributes = {});

  void write_border(const Box& box);

  /// Ticks under the picture. The axis runs from `start` to `end`.
  void write_x_ticks(const Axis& axis, double start, double end);

  /// Ticks on one side of a box.
  void write_y_ticks(const Axis& axis, double start, double end, const Box& box, Side side);

  void finish() { out_->append("</svg>\n"); }

 private:
  StringBuilder* out_;
  Box box_;
  int footer_ = 0;
};

}  // namespace ricci::core::pictures
