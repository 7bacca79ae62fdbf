#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ricci::core::pictures {

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;
  std::uint8_t alpha = 0;

  bool operator==(const Colour&) const = default;
};

/// How a layer of a chart is told from the others.
struct Style {
  std::string_view svg_colour;
  int terminal_colour;      ///< Among xterm's 256.
  std::string_view marker;  ///< For a terminal without colour, as is `fill`.
  std::string_view fill;
};

/// The colours are Tableau's ten, in Matplotlib's order.
inline constexpr auto styles = std::to_array<Style>({
    {"#1f77b4", 32, "o", "█"},
    {"#ff7f0e", 208, "x", "░"},
    {"#2ca02c", 34, "+", "▓"},
    {"#d62728", 160, "*", "▒"},
    {"#9467bd", 134, "#", "#"},
    {"#8c564b", 130, "@", "@"},
    {"#e377c2", 212, "%", "%"},
    {"#7f7f7f", 244, "=", "="},
    {"#bcbd22", 142, "&", "&"},
    {"#17becf", 44, "$", "$"},
});

/// The colour that far along the colour bar, from 0 to 1.
Colour heat_colour(double fraction);

/// From 0 for black to 1 for white.
double brightness(Colour colour);

}  // namespace ricci::core::pictures
