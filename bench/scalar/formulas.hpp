#pragma once

#include <span>
#include <string_view>

namespace ricci::bench {

/// One function of `x` in (0.1, 4) and `y` in (-2, 2), in three languages.
struct Case {
  std::string_view name;
  std::string_view ricci;
  double (*by_hand)(double x, double y);
  std::string_view exprtk = ricci;
};

std::span<const Case> cases();

}  // namespace ricci::bench
