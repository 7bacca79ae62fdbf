#include "eval/pictures/drawing.hpp"
#include "eval/pictures/resampling.hpp"
#include "eval/pictures/terminal_frame.hpp"

namespace ricci::core::pictures {
namespace {

constexpr int tallest_image = 32;
constexpr int least_side = 6;
constexpr int colour_bar_width = 40;

/// A terminal cannot blend with its background, so a pixel is shown wholly or not at all.
bool is_shown(const Sample& sample) {
  return sample.colour.alpha > UINT8_MAX / 2;
}

Cell shade(const Sample& sample) {
  constexpr auto shades = std::to_array<const char*>({"·", "░", "▒", "▓", "█"});
  return is_shown(sample) ? Cell{shades[cell_at(sample.level, shades.size())]} : Cell{};
}

Cell half_blocks(const Sample& upper, const Sample& lower) {
  const auto code = [](const char* ground, Colour colour) {
    return fmt::format("{};2;{};{};{}", ground, colour.red, colour.green, colour.blue);
  };
  if (!is_shown(upper)) {
    return is_shown(lower) ? Cell{"▄", code("38", lower.colour)} : Cell{};
  }
  return {"▀", code("38", upper.colour) + (is_shown(lower) ? code(";48", lower.colour) : "")};
}

/// In colour, a row shows two of the samples' rows.
Row row_of(const Samples& samples, int row, bool colour) {
  Row cells;
  for (int x = 0; x < samples.size.width; ++x) {
    if (colour) {
      const bool has_lower = 2 * row + 1 < samples.size.height;
      cells.push_back(half_blocks(samples.at(x, 2 * row), has_lower ? samples.at(x, 2 * row + 1) : Sample{}));
    } else {
      cells.push_back(shade(samples.at(x, row)));
    }
  }
  return cells;
}

void write_colour_bar(TerminalFrame& frame, const Extent& scale, bool colour) {
  const int width = std::min(colour_bar_width, frame.room());
  Row bar;
  for (int column = 0; column < width; ++column) {
    const double fraction = (column + 0.5) / width;
    const Sample sample{heat_colour(fraction), static_cast<float>(fraction)};
    bar.push_back(colour ? half_blocks({}, sample) : shade(sample));
  }
  frame.write_note(text_of(bar));
  frame.write_x_labels(Axis::across(scale, Ends::tight, width), width);
}

}  // namespace

void write_for_terminal(StringBuilder& out, const Image& image, const Display& display) {
  const std::optional<Extent> scale = value_extent(out.context(), image);
  TerminalFrame frame(out, display, static_cast<int>(std::to_string(image.rows).size()));
  // A cell is about twice as tall as it is wide.
  const int most_rows = TerminalFrame::rows_within(display, tallest_image);
  const Size size = fitted_size(image, {frame.room(), 2 * most_rows}, least_side);
  const int height = (size.height + 1) / 2;
  const Samples samples =
      resample(out.context(), image, scale, display.colour ? size : Size{size.width, height});

  const Axis y(index_extent(image.rows), Ends::tight, height / 3);
  const double rows_filled = display.colour ? size.height / 2.0 : height;
  std::vector<std::string> y_labels(height);
  for (const Tick& tick : y.ticks()) {
    y_labels[cell_at(tick.fraction * rows_filled / height, height)] = tick.label;
  }
  frame.write_heading(image.captions, size.width);
  for (int row = 0; row < height; ++row) {
    frame.write_row(y_labels[row], row_of(samples, row, display.colour));
  }
  frame.write_x_axis(Axis::across(index_extent(image.columns), Ends::tight, size.width), size.width,
                     image.captions.x);
  if (scale) {
    write_colour_bar(frame, *scale, display.colour);
  }
}

}  // namespace ricci::core::pictures
