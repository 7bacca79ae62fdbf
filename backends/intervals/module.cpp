#include "backends/intervals/interval_algebra.hpp"

namespace ricci::core::intervals {

extern "C" __attribute__((visibility("default"))) const IntervalModule* ricci_interval_module() {
  static constexpr IntervalModule description{RICCI_VERSION, find_digits, find_bounds};
  return &description;
}

}  // namespace ricci::core::intervals
