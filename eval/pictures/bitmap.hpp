#pragma once

#include <cstdint>
#include <vector>

#include "algebra/budget.hpp"

namespace ricci::core::pictures {

/// Counted from the top left.
struct Pixel {
  int x = 0;
  int y = 0;
};

/// Pixels that are set or not. Those given to it lie within it.
class Bitmap {
 public:
  Bitmap(const BudgetPtr& budget, int width, int height)
      : width_(width), height_(height), charge_(budget, width * height), pixels_(width * height) {}

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] bool has(Pixel pixel) const { return pixels_[pixel.y * width_ + pixel.x] != 0; }

  void set(Pixel pixel) { pixels_[pixel.y * width_ + pixel.x] = 1; }
  void draw_line(Pixel from, Pixel to);

 private:
  int width_;
  int height_;
  Charge charge_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace ricci::core::pictures
