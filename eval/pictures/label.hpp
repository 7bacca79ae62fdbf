#pragma once

#include <string>
#include <string_view>

namespace ricci::core::pictures {

/// The start of a user's text, without control characters or anything else that XML or a terminal cannot
/// show.
std::string clean_label(std::string_view text);

/// How many columns of a terminal a clean label takes.
int label_width(std::string_view label);

/// The label, or as much as fits in that width with an ellipsis.
std::string clipped_label(std::string_view label, int width);

}  // namespace ricci::core::pictures
