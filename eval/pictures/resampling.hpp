#pragma once

#include "eval/context.hpp"
#include "eval/pictures/axis.hpp"
#include "eval/pictures/palette.hpp"
#include "eval/pictures/picture.hpp"

namespace ricci::core::pictures {

// An image, at the size at which it is shown.

struct Size {
  int width = 0;
  int height = 0;
};

/// The largest size within `room` that has square pixels, except that no side is below `least`.
Size fitted_size(const Image& image, Size room, int least);

/// The span of an axis along that many pixels, whose centres are at the integers.
Extent index_extent(std::size_t count);

/// What the colour bar spans; nothing for an image of colours. Fails if no value is finite.
std::optional<Extent> value_extent(Context& context, const Image& image);

struct Sample {
  Colour colour;    ///< Transparent where no value is finite.
  float level = 0;  ///< The place on the colour bar, or else the brightness.
};

struct Samples {
  Charge charge;
  Size size;
  std::vector<Sample> items;

  [[nodiscard]] const Sample& at(int x, int y) const { return items[y * size.width + x]; }
};

/// Each sample is the mean of the pixels under it, or else the nearest. `scale` spans the value_extent.
Samples resample(Context& context, const Image& image, const std::optional<Extent>& scale, Size size);

}  // namespace ricci::core::pictures
