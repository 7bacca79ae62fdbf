#include "eval/pictures/bitmap.hpp"

#include <algorithm>
#include <cstdlib>

namespace ricci::core::pictures {

void Bitmap::draw_line(Pixel from, Pixel to) {
  // In fixed point, so that the loop has no branch: a million long segments pass through it.
  constexpr int bits = 16;
  constexpr int unit = 1 << bits;
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  const int x_step = (to.x - from.x) * unit / steps;
  const int y_step = (to.y - from.y) * unit / steps;
  int x = from.x * unit + unit / 2;
  int y = from.y * unit + unit / 2;
  // A store of a byte could change any member, as far as the compiler knows.
  std::uint8_t* const pixels = pixels_.data();
  const int width = width_;
  for (int step = 0; step <= steps; ++step, x += x_step, y += y_step) {
    pixels[(y >> bits) * width + (x >> bits)] = 1;
  }
}

}  // namespace ricci::core::pictures
