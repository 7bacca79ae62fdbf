#include "eval/pictures/marks.hpp"

#include <array>

#include "eval/pace.hpp"

namespace ricci::core::pictures {
namespace {

/// Calls `visit` with each finite point, until it gives false. Any other point breaks the line.
template <class Visit>
bool for_each_point(Context& context, const Layer& layer, Mark mark, const Projection& projection,
                    Visit visit) {
  const Point origin = projection.top_left;
  const double width = projection.bottom_right.x - origin.x;
  const double height = projection.bottom_right.y - origin.y;
  Pace pace(context);
  for (const Series& series : layer) {
    bool joined = false;
    for (std::size_t index = 0; index < series.y.size(); ++index) {
      pace.step();
      const double x = series.x[index];
      const double y = series.y[index];
      const bool is_finite = std::isfinite(x) && std::isfinite(y);
      if (is_finite && !visit(Point{origin.x + projection.x.fraction(x) * width,
                                    origin.y + (1 - projection.y.fraction(y)) * height, joined})) {
        return false;
      }
      joined = is_finite && mark == Mark::line;
    }
  }
  return true;
}

Pixel pixel_at(Point point) {
  return {static_cast<int>(std::lround(point.x)), static_cast<int>(std::lround(point.y))};
}

/// Successive points of a line within one column of pixels.
class Stretch {
 public:
  explicit Stretch(Point first) { kept_.fill({first, 0}); }

  [[nodiscard]] bool takes(Point point) const {
    return point.joined && static_cast<int>(point.x) == static_cast<int>(kept_.front().point.x);
  }

  void add(Point point) {
    auto& [first, top, bottom, last] = kept_;
    last = {point, last.order + 1};
    top = point.y < top.point.y ? last : top;
    bottom = point.y > bottom.point.y ? last : bottom;
  }

  void append_to(std::vector<Point>& points) const {
    auto kept = kept_;
    if (kept[1].order > kept[2].order) {
      std::swap(kept[1], kept[2]);
    }
    for (std::size_t index = 0; index < kept.size(); ++index) {
      if (index == 0 || kept[index].order != kept[index - 1].order) {
        points.push_back(kept[index].point);
      }
    }
  }

 private:
  struct Kept {
    Point point;
    std::size_t order = 0;
  };

  std::array<Kept, 4> kept_;  // The first, top, bottom and last.
};

struct Columns {
  int first = 0;
  int end = 0;
};

/// The columns of one of the bars that share a bin. There is at least one.
Columns bar_within(Columns bin, int place, int bars, int columns) {
  constexpr int narrowest_with_gap = 4;
  int width = bin.end - bin.first;
  width -= width >= narrowest_with_gap && width > bars ? 1 : 0;
  if (width >= bars) {
    return {bin.first + place * (width / bars), bin.first + (place + 1) * (width / bars)};
  }
  const int first = std::min(bin.first, columns - 1);
  return {first, first + std::max(width, 1)};
}

}  // namespace

Bounds bounds_of(Context& context, const Chart& chart) {
  Bounds bounds;
  Pace pace(context);
  for (const Layer& layer : chart.layers) {
    for (const Series& series : layer) {
      for (std::size_t index = 0; index < series.x.size(); ++index) {
        pace.step();
        bounds.x.include(series.x[index]);
        if (index < series.y.size() && std::isfinite(series.x[index])) {
          bounds.y.include(series.y[index]);
        }
      }
    }
  }
  if (bounds.y.empty()) {
    fail(ErrorKind::value, "there is nothing to draw: no point is finite");
  }
  if (chart.mark == Mark::bar) {
    bounds.y.include(0);
    bounds.y.include(bounds.y.high > 0 ? 0 : 1);
  }
  return bounds;
}

void rasterise(Context& context, const Layer& layer, Mark mark, const Projection& projection,
               Bitmap& bitmap) {
  Pixel previous;
  for_each_point(context, layer, mark, projection, [&](Point point) {
    const Pixel pixel = pixel_at(point);
    if (point.joined) {
      bitmap.draw_line(previous, pixel);
    } else {
      bitmap.set(pixel);
    }
    previous = pixel;
    return true;
  });
}

std::optional<std::vector<Point>> outline(Context& context, const Layer& layer, Mark mark,
                                          const Projection& projection, std::size_t most) {
  std::vector<Point> points;
  std::optional<Stretch> stretch;
  const bool fits = for_each_point(context, layer, mark, projection, [&](Point point) {
    if (stretch && stretch->takes(point)) {
      stretch->add(point);
      return true;
    }
    if (stretch) {
      stretch->append_to(points);
    }
    stretch.emplace(point);
    return points.size() < most;
  });
  if (!fits) {
    return std::nullopt;
  }
  if (stretch) {
    stretch->append_to(points);
  }
  return points;
}

std::vector<double> skyline(Context& context, const Chart& chart, std::size_t layer, const Axis& x,
                            const Axis& y, int columns) {
  const auto column_at = [&](double edge) {
    return static_cast<int>(std::lround(x.fraction(edge) * columns));
  };
  std::vector<double> heights(columns);
  Pace pace(context);
  for (const Series& series : chart.layers[layer]) {
    for (std::size_t bin = 0; bin < series.y.size(); ++bin) {
      pace.step();
      if (!std::isfinite(series.y[bin])) {
        continue;
      }
      const Columns bar = bar_within({column_at(series.x[bin]), column_at(series.x[bin + 1])},
                                     static_cast<int>(layer), static_cast<int>(chart.layers.size()), columns);
      for (int column = bar.first; column < bar.end; ++column) {
        heights[column] = std::max(heights[column], y.fraction(series.y[bin]));
      }
    }
  }
  return heights;
}

}  // namespace ricci::core::pictures
