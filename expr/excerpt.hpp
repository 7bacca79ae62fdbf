#pragma once

#include <span>
#include <string>
#include <string_view>

#include "expr/source.hpp"

namespace ricci::core {

/// What to say under a part of the text.
struct Label {
  Span span;
  std::string text;
};

/// The line where `place` starts, clipped around it if long, and under it `^~~~` along the place.
std::string excerpt(std::string_view text, Span place);

/// The same line with `^` at the place, `~~~` along each label's span, and the labels below. They must be in
/// the order of the text. Empty unless each starts in what is shown.
std::string labelled_excerpt(std::string_view text, Span place, std::span<const Label> labels);

}  // namespace ricci::core
