#pragma once

#include <cstddef>

namespace ricci {

/// Where text is shown. The defaults suit a file or a pipe.
struct Display {
  std::size_t columns = 100;
  std::size_t rows = 30;
  bool colour = false;  ///< Whether it takes ANSI's escape sequences.
};

}  // namespace ricci
