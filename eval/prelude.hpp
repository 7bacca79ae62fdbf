#pragma once

#include <string_view>
#include <vector>

namespace ricci::core {

/// A function of the prelude, as text.
struct PreludeEntry {
  std::string_view name;
  std::string_view text;  ///< The comment lines just above it, and its definition.
};

/// Finds the definitions without parsing them: each starts in column 0, where its other lines have only `}`.
std::vector<PreludeEntry> split_prelude(std::string_view prelude);

}  // namespace ricci::core
