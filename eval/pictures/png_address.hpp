#pragma once

#include "eval/pictures/resampling.hpp"
#include "eval/strings.hpp"

namespace ricci::core::pictures {

/// Writes a `data:` address that holds the samples' colours as a PNG, which is how an SVG embeds pixels.
void write_png_address(StringBuilder& out, const Samples& samples);

}  // namespace ricci::core::pictures
