#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <vector>

namespace ricci::bench {

using Clock = std::chrono::steady_clock;

/// What a cancellation may take.
constexpr double most_milliseconds = 50;

inline double milliseconds(Clock::duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

/// Measured times, in milliseconds.
class Samples {
 public:
  void add(Clock::duration time) { times_.push_back(milliseconds(time)); }

  [[nodiscard]] std::size_t size() const { return times_.size(); }
  [[nodiscard]] double median() const { return quantile(0.5); }
  [[nodiscard]] double max() const { return quantile(1); }

  /// The least time that this share of them do not exceed.
  [[nodiscard]] double quantile(double share) const {
    if (times_.empty()) {
      return std::numeric_limits<double>::infinity();
    }
    std::vector<double> sorted = times_;
    std::ranges::sort(sorted);
    return sorted[static_cast<std::size_t>(std::ceil(share * static_cast<double>(size()))) - 1];
  }

 private:
  std::vector<double> times_;
};

}  // namespace ricci::bench
