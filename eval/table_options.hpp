#pragma once

#include <cstddef>
#include <optional>

namespace ricci::core {

/// What the caller of `load` knows about a text table. The reader finds out the rest.
struct TableOptions {
  std::optional<char> delimiter;  ///< A space stands for any run of blanks.
  std::optional<char> decimal;
  std::optional<std::size_t> skip_rows;
  unsigned threads = 0;  ///< The host sets it; 0 for one on each core. No result depends on it.
};

}  // namespace ricci::core
