#pragma once

#include <span>
#include <string_view>

namespace ricci::core {

/// The candidate that `word` is most likely a slip for, the first of equals. Empty if none is near.
std::string_view likely_meant(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace ricci::core
