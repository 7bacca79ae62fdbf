#include <utility>

#include "eval/pictures/drawing.hpp"
#include "eval/pictures/label.hpp"
#include "eval/pictures/marks.hpp"
#include "eval/pictures/palette.hpp"
#include "eval/pictures/terminal_frame.hpp"

namespace ricci::core::pictures {
namespace {

constexpr int tallest_chart = 19;

// The dots of a Braille character.
constexpr int dots_across = 2;
constexpr int dots_down = 4;

unsigned dots_in(const Bitmap& bitmap, int column, int row) {
  constexpr std::array<std::array<unsigned, dots_across>, dots_down> bits{
      {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
  unsigned dots = 0;
  for (int y = 0; y < dots_down; ++y) {
    for (int x = 0; x < dots_across; ++x) {
      dots |= bitmap.has({column * dots_across + x, row * dots_down + y}) ? bits[y][x] : 0;
    }
  }
  return dots;
}

/// U+2800 plus the dots, in UTF-8.
std::string braille(unsigned dots) {
  return {'\xe2', static_cast<char>(0xa0 | dots >> 6), static_cast<char>(0x80 | (dots & 0x3f))};
}

/// The cells of a chart. With several layers and no colour, each has a character of its own.
class Canvas {
 public:
  Canvas(Context& context, const Chart& chart, bool colour)
      : context_(&context), chart_(&chart), colour_(colour), lettered_(!colour && chart.layers.size() > 1) {}

  [[nodiscard]] std::vector<Row> draw(const Axis& x, const Axis& y, int width, int height) const {
    std::vector<Row> rows(height, Row(width));
    if (chart_->mark == Mark::bar) {
      draw_bars(x, y, rows);
    } else {
      draw_dots(x, y, rows);
    }
    return rows;
  }

  /// What stands for a layer in the legend.
  [[nodiscard]] Cell key(std::size_t layer) const {
    if (chart_->mark == Mark::bar) {
      return cell(layer, lettered_ ? styles[layer].fill : "█");
    }
    return cell(layer, lettered_ ? styles[layer].marker : chart_->mark == Mark::line ? "━" : "•");
  }

 private:
  [[nodiscard]] Cell cell(std::size_t layer, std::string_view glyph) const {
    return {std::string(glyph), colour_ ? fmt::format("38;5;{}", styles[layer].terminal_colour) : ""};
  }

  /// A line shows its marker at intervals, which are staggered so that lines that coincide both show.
  [[nodiscard]] bool shows_marker(std::size_t layer, int column) const {
    const std::size_t interval = std::max<std::size_t>(6, chart_->layers.size());
    return lettered_ &&
           (chart_->mark == Mark::dot || column % interval == layer * interval / chart_->layers.size());
  }

  void draw_dots(const Axis& x, const Axis& y, std::vector<Row>& rows) const {
    const auto width = static_cast<int>(rows.front().size());
    const auto height = static_cast<int>(rows.size());
    // The axis ends on the second dot of its first and last rows, so every tick is level with such a dot.
    const Projection projection{x, y, {0, 1}, {width * dots_across - 1.0, (height - 1) * dots_down + 1.0}};
    std::vector<unsigned> all_dots(width * height);
    std::vector<bool> marked(width * height);
    for (std::size_t layer = 0; layer < chart_->layers.size(); ++layer) {
      Bitmap bitmap(context_->budget(), width * dots_across, height * dots_down);
      rasterise(*context_, chart_->layers[layer], chart_->mark, projection, bitmap);
      for (int index = 0; index < width * height; ++index) {
        const int column = index % width;
        const unsigned dots = dots_in(bitmap, column, index / width);
        all_dots[index] |= dots;
        Cell& target = rows[index / width][column];
        if (dots != 0 && shows_marker(layer, column)) {
          target = key(layer);
          marked[index] = true;
        } else if (dots != 0 && !marked[index]) {
          target = cell(layer, braille(all_dots[index]));
        }
      }
    }
  }

  void draw_bars(const Axis& x, const Axis& y, std::vector<Row>& rows) const {
    const auto width = static_cast<int>(rows.front().size());
    std::vector<std::vector<double>> skylines;
    for (std::size_t layer = 0; layer < chart_->layers.size(); ++layer) {
      skylines.push_back(skyline(*context_, *chart_, layer, x, y, width));
    }
    for (int column = 0; column < width; ++column) {
      std::vector<std::pair<double, std::size_t>> bars;
      for (std::size_t layer = 0; layer < skylines.size(); ++layer) {
        bars.emplace_back(skylines[layer][column], layer);
      }
      // Where bars overlap, the shorter stands in front.
      std::ranges::sort(bars, std::greater());
      for (const auto& [fraction, layer] : bars) {
        draw_bar(layer, column, fraction, rows);
      }
    }
  }

  void draw_bar(std::size_t layer, int column, double fraction, std::vector<Row>& rows) const {
    constexpr auto blocks = std::to_array<std::string_view>({"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"});
    constexpr long eighths = blocks.size();
    const long unit = lettered_ ? eighths : 1;  // A fill has no parts.
    const double units = fraction * static_cast<double>(rows.size() * eighths) / static_cast<double>(unit);
    long left = unit * std::max(std::lround(units), fraction > 0 ? 1L : 0L);
    for (auto row = rows.rbegin(); left > 0; ++row, left -= eighths) {
      Cell& target = (*row)[column];
      const bool is_whole = left >= eighths || target.glyph == blocks.back();
      target = is_whole ? key(layer) : cell(layer, blocks[left - 1]);
    }
  }

  Context* context_;
  const Chart* chart_;
  bool colour_;
  bool lettered_;
};

void write_legend(TerminalFrame& frame, const Chart& chart, const Canvas& canvas) {
  constexpr int key_width = 2;
  constexpr int gap = 3;
  std::string line;
  int used = 0;
  const auto add = [&](const Cell& key, const std::string& label) {
    const std::string shown = clipped_label(label, frame.room() - key_width);
    const int width = key_width + label_width(shown);
    if (used > 0 && used + gap + width > frame.room()) {
      frame.write_note(std::exchange(line, {}));
      used = 0;
    }
    const int before = used > 0 ? gap : 0;
    line += fmt::format("{}{} {}", std::string(before, ' '), text_of({key}), shown);
    used += before + width;
  };
  for (std::size_t layer = 0; layer < chart.legend.size(); ++layer) {
    add(canvas.key(layer), chart.legend[layer]);
  }
  if (chart.unlisted > 0) {
    add({"…"}, fmt::format("{} more", chart.unlisted));
  }
  if (used > 0) {
    frame.write_note(line);
  }
}

/// Bins look equal only if each has the same number of columns.
int width_of(const Chart& chart, int room) {
  const std::size_t bins = chart.layers.front().front().y.size();
  const bool can_be_even = chart.mark == Mark::bar && bins <= static_cast<std::size_t>(room);
  return can_be_even ? room - room % static_cast<int>(bins) : room;
}

}  // namespace

void write_for_terminal(StringBuilder& out, const Chart& chart, const Display& display) {
  const Bounds bounds = bounds_of(out.context(), chart);
  const int most_rows = TerminalFrame::rows_within(display, tallest_chart);
  const Axis y(bounds.y, Ends::round, (most_rows + 2) / 3);
  // Ticks are a whole number of rows apart. Bars stand on the x axis, which takes their lowest tick.
  const auto intervals = static_cast<int>(y.ticks().size()) - 1;
  const int spacing = std::max((most_rows - 1) / intervals, 1);
  const bool has_bars = chart.mark == Mark::bar;
  const int height = intervals * spacing + (has_bars ? 0 : 1);

  TerminalFrame frame(out, display, y.widest_label());
  const int width = width_of(chart, frame.room());
  const Axis x = Axis::across(bounds.x, chart.mark == Mark::dot ? Ends::round : Ends::tight, width);
  const Canvas canvas(out.context(), chart, display.colour);
  const std::vector<Row> rows = canvas.draw(x, y, width, height);

  frame.write_heading(chart.captions, width);
  for (int row = 0; row < height; ++row) {
    frame.write_row(row % spacing == 0 ? y.ticks()[intervals - row / spacing].label : "", rows[row]);
  }
  frame.write_x_axis(x, width, chart.captions.x, has_bars ? y.ticks().front().label : "");
  write_legend(frame, chart, canvas);
}

}  // namespace ricci::core::pictures
