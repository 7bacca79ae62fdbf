#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ricci::core::pictures {

// What is to be drawn. Numbers are borrowed, and text has been through `clean_label`.

struct Captions {
  std::string title;
  std::string x;
  std::string y;
};

enum class Mark : std::uint8_t { line, dot, bar };

/// Of bars, `x` holds the edges, in order, and `y` the heights, which are one fewer and not negative.
struct Series {
  std::span<const double> x;
  std::span<const double> y;
};

/// The series that share a style. Drawing a layer at a time bounds the picture's size, however many they are.
using Layer = std::vector<Series>;

struct Chart {
  Mark mark = Mark::line;
  std::vector<Layer> layers;        ///< At most one for each style.
  std::vector<std::string> legend;  ///< A label for each layer, or none.
  std::size_t unlisted = 0;         ///< How many labels the legend has no style for.
  Captions captions;
};

/// Has either values or colours, row by row from the top.
struct Image {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::span<const double> values;
  std::span<const std::uint8_t> colours;  ///< Red, green, blue and alpha for each pixel.
  std::optional<double> lowest;           ///< The value at the start of the colour bar.
  std::optional<double> highest;
  Captions captions;
};

}  // namespace ricci::core::pictures
