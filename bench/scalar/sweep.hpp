#pragma once

#include <functional>
#include <span>
#include <string>

namespace ricci::bench {

struct Point {
  double x;
  double y;
};

/// Writes a formula's value at each point. It holds the loop, so each side pays for just one call a point.
using Sweep = std::function<void(std::span<const Point> points, std::span<double> values)>;

template <class Formula>
Sweep sweep_of(Formula formula) {
  return [formula](std::span<const Point> points, std::span<double> values) {
    for (std::size_t index = 0; index < points.size(); ++index) {
      values[index] = formula(points[index].x, points[index].y);
    }
  };
}

/// Of text in ExprTk's syntax, in `x` and `y`. Throws if it does not parse.
Sweep exprtk_sweep(const std::string& text);

}  // namespace ricci::bench
