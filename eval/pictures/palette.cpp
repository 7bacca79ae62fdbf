#include "eval/pictures/palette.hpp"

#include <algorithm>
#include <cmath>

namespace ricci::core::pictures {

Colour heat_colour(double fraction) {
  // Evenly spaced samples of viridis, whose brightness rises steadily.
  static constexpr auto stops = std::to_array<Colour>({{68, 1, 84},
                                                       {71, 45, 123},
                                                       {59, 82, 139},
                                                       {44, 114, 142},
                                                       {33, 145, 140},
                                                       {40, 174, 128},
                                                       {94, 201, 98},
                                                       {173, 220, 48},
                                                       {253, 231, 37}});
  const double place = fraction * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mixed = [&](std::uint8_t Colour::*channel) {
    const double beyond = place - static_cast<double>(below);
    return static_cast<std::uint8_t>(
        std::lround(std::lerp(stops[below].*channel, stops[below + 1].*channel, beyond)));
  };
  return {mixed(&Colour::red), mixed(&Colour::green), mixed(&Colour::blue), UINT8_MAX};
}

double brightness(Colour colour) {
  return (0.299 * colour.red + 0.587 * colour.green + 0.114 * colour.blue) / UINT8_MAX;
}

}  // namespace ricci::core::pictures
