#include "eval/pictures/drawing.hpp"
#include "eval/pictures/png_address.hpp"
#include "eval/pictures/svg_frame.hpp"

namespace ricci::core::pictures {
namespace {

constexpr Size room{600, 400};
constexpr int least_side = 80;
constexpr int pixels_per_y_tick = 40;
constexpr int bar_gap = 20;
constexpr int bar_width = 16;

void write_colour_bar(SvgFrame& frame, const Axis& scale) {
  constexpr int stops = 16;
  frame.write("<linearGradient id=\"heat\" x1=\"0\" y1=\"1\" x2=\"0\" y2=\"0\">\n");
  for (int stop = 0; stop <= stops; ++stop) {
    const double fraction = static_cast<double>(stop) / stops;
    const Colour colour = heat_colour(fraction);
    frame.write("<stop offset=\"{}\" stop-color=\"#{:02x}{:02x}{:02x}\"/>\n", fraction, colour.red,
                colour.green, colour.blue);
  }
  const Box bar{frame.box().right() + bar_gap, frame.box().top, bar_width, frame.box().height};
  frame.write("</linearGradient>\n<rect x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\" fill=\"url(#heat)\"/>\n",
              bar.left, bar.top, bar.width, bar.height);
  frame.write_border(bar);
  frame.write_y_ticks(scale, bar.bottom(), bar.top, bar, Side::right);
}

}  // namespace

void write_svg(StringBuilder& out, const Image& image) {
  const std::optional<Extent> values = value_extent(out.context(), image);
  const Size size = fitted_size(image, room, least_side);
  const Axis x =
      Axis::across(index_extent(image.columns), Ends::tight, size.width / SvgFrame::character_width);
  const Axis y(index_extent(image.rows), Ends::tight, size.height / pixels_per_y_tick);
  const Axis scale(values.value_or(Extent{0, 1}), Ends::tight, size.height / pixels_per_y_tick);
  const int beside = values ? bar_gap + bar_width + (scale.widest_label() + 1) * SvgFrame::character_width
                            : x.widest_label() * SvgFrame::character_width / 2;
  SvgFrame frame(out, image.captions, y, size.width, size.height, beside, 0);
  const Box& box = frame.box();
  // Small images are enlarged here too, since some viewers would blur them.
  frame.write(R"(<image x="{}" y="{}" width="{}" height="{}" style="image-rendering:pixelated" xlink:href=")",
              box.left, box.top, box.width, box.height);
  write_png_address(out, resample(out.context(), image, values, size));
  frame.write("\"/>\n");
  frame.write_border(box);
  frame.write_x_ticks(x, box.left, box.right());
  frame.write_y_ticks(y, box.top, box.bottom(), box, Side::left);
  if (values) {
    write_colour_bar(frame, scale);
  }
  frame.finish();
}

}  // namespace ricci::core::pictures
