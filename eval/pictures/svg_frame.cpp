#include "eval/pictures/svg_frame.hpp"

#include "eval/pictures/label.hpp"

namespace ricci::core::pictures {
namespace {

constexpr int padding = 14;
constexpr int tick_length = 5;
constexpr int tick_room = 8;
constexpr int title_character_width = 9;
constexpr int least_page_width = 360;

std::string escaped(std::string_view label) {
  std::string text;
  for (const char& character : label) {
    text += character == '&'   ? "&amp;"
            : character == '<' ? "&lt;"
            : character == '>' ? "&gt;"
                               : std::string_view(&character, 1);
  }
  return text;
}

int room_for(const std::string& caption) {
  return caption.empty() ? 0 : SvgFrame::line_height + 4;
}

}  // namespace

SvgFrame::SvgFrame(StringBuilder& out, const Captions& captions, const Axis& y, int width, int height,
                   int more_right, int more_below)
    : out_(&out) {
  const int left = padding + room_for(captions.y) + y.widest_label() * character_width + tick_room;
  const int used_width = left + width + more_right + padding;
  const int page_width = std::max(used_width, least_page_width);
  box_ = {left + (page_width - used_width) / 2, padding + room_for(captions.title), width, height};
  footer_ = box_.bottom() + tick_room + line_height + room_for(captions.x);
  const int page_height = footer_ + more_below + padding / 2;
  write(R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{0}" )"
        R"(height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="12">)"
        "\n<rect width=\"{0}\" height=\"{1}\" fill=\"white\"/>\n",
        page_width, page_height);

  const int centre = box_.left + width / 2;
  const int across = 2 * std::min(centre, page_width - centre);
  write_text(centre, padding + line_height / 3.0, "middle",
             clipped_label(captions.title, across / title_character_width), R"( font-size="15")");
  write_text(centre, footer_ - line_height / 2.0, "middle",
             clipped_label(captions.x, across / character_width));
  const int middle = box_.top + height / 2;
  const int down = 2 * std::min(middle, page_height - middle);
  write_text(-middle, box_.left - left + padding + line_height / 3.0, "middle",
             clipped_label(captions.y, down / character_width), " transform=\"rotate(-90)\"");
}

void SvgFrame::write_text(double x, double y, std::string_view anchor, std::string_view label,
                          std::string_view attributes) {
  constexpr int middle_to_baseline = 4;
  if (!label.empty()) {
    write("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", x, y + middle_to_baseline,
          anchor, attributes, escaped(label));
  }
}

void SvgFrame::write_border(const Box& box) {
  write("<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"none\" stroke=\"#444\"/>\n",
        box.left - 0.5, box.top - 0.5, box.width + 1, box.height + 1);
}

void SvgFrame::write_x_ticks(const Axis& axis, double start, double end) {
  for (const Tick& tick : axis.ticks()) {
    const double x = std::lerp(start, end, tick.fraction);
    write("<path d=\"M{:.1f} {}v{}\" stroke=\"#444\"/>\n", x, box_.bottom(), tick_length);
    write_text(x, box_.bottom() + tick_room + line_height / 3.0, "middle", tick.label);
  }
}

void SvgFrame::write_y_ticks(const Axis& axis, double start, double end, const Box& box, Side side) {
  const int edge = side == Side::left ? box.left : box.right();
  const int outwards = side == Side::left ? -1 : 1;
  for (const Tick& tick : axis.ticks()) {
    const double y = std::lerp(start, end, tick.fraction);
    write("<path d=\"M{} {:.1f}h{}\" stroke=\"#444\"/>\n", edge, y, outwards * tick_length);
    write_text(edge + outwards * tick_room, y, side == Side::left ? "end" : "start", tick.label);
  }
}

}  // namespace ricci::core::pictures
