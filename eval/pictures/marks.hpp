#pragma once

#include <optional>

#include "eval/context.hpp"
#include "eval/pictures/axis.hpp"
#include "eval/pictures/bitmap.hpp"
#include "eval/pictures/picture.hpp"

namespace ricci::core::pictures {

// A chart's data, reduced to what a grid of pixels can show.

struct Bounds {
  Extent x;
  Extent y;
};

/// Fails if the chart has no finite point.
Bounds bounds_of(Context& context, const Chart& chart);

/// In pixels from the top left.
struct Point {
  double x = 0;
  double y = 0;
  bool joined = false;  ///< Whether a line comes to it from the point before.
};

/// Where data lies among pixels.
struct Projection {
  const Axis& x;
  const Axis& y;
  Point top_left;
  Point bottom_right;
};

/// Sets the pixels of a layer's lines or dots.
void rasterise(Context& context, const Layer& layer, Mark mark, const Projection& projection, Bitmap& bitmap);

/// The corners of a layer's lines, or its dots; nothing if they are more than `most`. Of each stretch of a
/// line within one column of pixels, only the ends and extremes are kept.
std::optional<std::vector<Point>> outline(Context& context, const Layer& layer, Mark mark,
                                          const Projection& projection, std::size_t most);

/// For each of the columns, the height of the tallest bar of that layer there, as a fraction of the y axis.
/// The layers share a bin side by side if it is wide enough, and otherwise overlap.
std::vector<double> skyline(Context& context, const Chart& chart, std::size_t layer, const Axis& x,
                            const Axis& y, int columns);

}  // namespace ricci::core::pictures
