#pragma once

#include "eval/pictures/picture.hpp"
#include "eval/strings.hpp"
#include "ricci/display.hpp"

namespace ricci::core::pictures {

// Each fails if there is nothing finite to draw.

void write_for_terminal(StringBuilder& out, const Chart& chart, const Display& display);
void write_for_terminal(StringBuilder& out, const Image& image, const Display& display);

void write_svg(StringBuilder& out, const Chart& chart);
void write_svg(StringBuilder& out, const Image& image);

}  // namespace ricci::core::pictures
