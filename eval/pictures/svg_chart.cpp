#include "eval/pictures/drawing.hpp"
#include "eval/pictures/label.hpp"
#include "eval/pictures/marks.hpp"
#include "eval/pictures/palette.hpp"
#include "eval/pictures/svg_frame.hpp"

namespace ricci::core::pictures {
namespace {

constexpr int chart_width = 600;
constexpr int chart_height = 360;
constexpr int inset = 10;  // Between the border and the ends of an axis.
constexpr int y_intervals = 8;

constexpr double line_width = 1.5;
constexpr double dot_width = 5;
constexpr double crowded_dot_width = 2;

/// A layer with more points than this is written as the pixels that it covers.
constexpr std::size_t most_points = 10'000;

constexpr int key_width = 26;

void write_strokes(SvgFrame& frame, const Style& style, double width, const std::string& path) {
  if (!path.empty()) {
    frame.write("<path stroke=\"{}\" stroke-width=\"{}\" d=\"{}\"/>\n", style.svg_colour, width, path);
  }
}

void write_points(SvgFrame& frame, const Style& style, const std::vector<Point>& points) {
  std::string lines;
  std::string dots;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const Point& point = points[index];
    if (point.joined || (index + 1 < points.size() && points[index + 1].joined)) {
      lines += fmt::format("{}{:.1f} {:.1f}", point.joined ? 'L' : 'M', point.x, point.y);
    } else {
      dots += fmt::format("M{:.1f} {:.1f}h0", point.x, point.y);
    }
  }
  write_strokes(frame, style, line_width, lines);
  write_strokes(frame, style, dot_width, dots);
}

/// A stroke for each run of pixels in a row.
std::string runs_of(const Bitmap& bitmap) {
  std::string path;
  for (int y = 0; y < bitmap.height(); ++y) {
    std::optional<int> pen;
    for (int x = 0; x < bitmap.width(); ++x) {
      if (!bitmap.has({x, y})) {
        continue;
      }
      const int start = x;
      while (x + 1 < bitmap.width() && bitmap.has({x + 1, y})) {
        ++x;
      }
      path += pen ? fmt::format("m{} 0h{}", start - *pen, x - start)
                  : fmt::format("M{} {}h{}", start, y, x - start);
      pen = x;
    }
  }
  return path;
}

void write_lines_or_dots(Context& context, SvgFrame& frame, const Chart& chart,
                         const Projection& projection) {
  for (std::size_t index = 0; index < chart.layers.size(); ++index) {
    const Layer& layer = chart.layers[index];
    if (const auto points = outline(context, layer, chart.mark, projection, most_points)) {
      write_points(frame, styles[index], *points);
    } else {
      Bitmap bitmap(context.budget(), frame.box().right(), frame.box().bottom());
      rasterise(context, layer, chart.mark, projection, bitmap);
      write_strokes(frame, styles[index], chart.mark == Mark::dot ? crowded_dot_width : line_width,
                    runs_of(bitmap));
    }
  }
}

void write_bars(Context& context, SvgFrame& frame, const Chart& chart, const Projection& projection) {
  const auto columns = static_cast<int>(projection.bottom_right.x - projection.top_left.x);
  const double base = projection.bottom_right.y;
  for (std::size_t layer = 0; layer < chart.layers.size(); ++layer) {
    const std::vector<double> heights = skyline(context, chart, layer, projection.x, projection.y, columns);
    std::string path;
    for (int start = 0, end = 0; start < columns; start = end) {
      while (end < columns && heights[end] == heights[start]) {
        ++end;
      }
      if (heights[start] > 0) {
        const double height = std::max(heights[start] * (base - projection.top_left.y), 1.0);
        path += fmt::format("M{} {}V{:.1f}h{}V{}z", projection.top_left.x + start, base, base - height,
                            end - start, base);
      }
    }
    frame.write("<path fill=\"{}\" fill-opacity=\"{}\" d=\"{}\"/>\n", styles[layer].svg_colour,
                chart.layers.size() > 1 ? 0.7 : 1, path);
  }
}

void write_grid(SvgFrame& frame, const Projection& projection) {
  const Box& box = frame.box();
  std::string path;
  for (const Tick& tick : projection.x.ticks()) {
    const double x = std::lerp(projection.top_left.x, projection.bottom_right.x, tick.fraction);
    path += fmt::format("M{:.1f} {}v{}", x, box.top, box.height);
  }
  for (const Tick& tick : projection.y.ticks()) {
    const double y = std::lerp(projection.bottom_right.y, projection.top_left.y, tick.fraction);
    path += fmt::format("M{} {:.1f}h{}", box.left, y, box.width);
  }
  frame.write("<path stroke=\"#e8e8e8\" d=\"{}\"/>\n", path);
}

struct LegendEntry {
  std::string label;
  int x = 0;
  int line = 0;
};

/// The legend stands under the chart, where it hides no data.
std::vector<LegendEntry> lay_out_legend(const Chart& chart) {
  std::vector<std::string> labels = chart.legend;
  if (chart.unlisted > 0) {
    labels.push_back(fmt::format("and {} more", chart.unlisted));
  }
  std::vector<LegendEntry> entries;
  int x = 0;
  int line = 0;
  for (const std::string& label : labels) {
    std::string shown = clipped_label(label, (chart_width - key_width) / SvgFrame::character_width);
    const int width = key_width + label_width(shown) * SvgFrame::character_width;
    if (x + width > chart_width) {
      x = 0;
      ++line;
    }
    entries.push_back({std::move(shown), x, line});
    x += width + 2 * SvgFrame::character_width;
  }
  return entries;
}

void write_legend(SvgFrame& frame, const Chart& chart, const std::vector<LegendEntry>& entries) {
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const int x = frame.box().left + entries[index].x;
    const int y = frame.footer() + entries[index].line * SvgFrame::line_height + SvgFrame::line_height / 2;
    if (index < chart.legend.size()) {
      const std::string_view colour = styles[index].svg_colour;
      const int height = chart.mark == Mark::bar ? 10 : 2;
      if (chart.mark == Mark::dot) {
        frame.write("<circle cx=\"{}\" cy=\"{}\" r=\"3\" fill=\"{}\"/>\n", x + 14, y, colour);
      } else {
        frame.write("<rect x=\"{}\" y=\"{}\" width=\"20\" height=\"{}\" fill=\"{}\"/>\n", x, y - height / 2,
                    height, colour);
      }
    }
    frame.write_text(x + key_width, y, "start", entries[index].label);
  }
}

}  // namespace

void write_svg(StringBuilder& out, const Chart& chart) {
  const Bounds bounds = bounds_of(out.context(), chart);
  const Axis x = Axis::across(bounds.x, chart.mark == Mark::dot ? Ends::round : Ends::tight,
                              chart_width / SvgFrame::character_width);
  const Axis y(bounds.y, Ends::round, y_intervals);
  const std::vector<LegendEntry> legend = lay_out_legend(chart);
  SvgFrame frame(out, chart.captions, y, chart_width, chart_height,
                 x.widest_label() * SvgFrame::character_width / 2,
                 legend.empty() ? 0 : (legend.back().line + 1) * SvgFrame::line_height);
  const Box& box = frame.box();
  const auto corner = [](double left, double top) { return Point{left, top}; };
  const Projection projection{
      x, y, corner(box.left + inset, box.top + inset),
      corner(box.right() - inset, box.bottom() - (chart.mark == Mark::bar ? 0 : inset))};
  write_grid(frame, projection);
  frame.write("<g fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n");
  if (chart.mark == Mark::bar) {
    write_bars(out.context(), frame, chart, projection);
  } else {
    write_lines_or_dots(out.context(), frame, chart, projection);
  }
  frame.write("</g>\n");
  frame.write_border(box);
  frame.write_x_ticks(x, projection.top_left.x, projection.bottom_right.x);
  frame.write_y_ticks(y, projection.bottom_right.y, projection.top_left.y, box, Side::left);
  write_legend(frame, chart, legend);
  frame.finish();
}

}  // namespace ricci::core::pictures
