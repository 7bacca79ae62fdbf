#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace ricci::core::pictures {

/// The span of some finite numbers.
struct Extent {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool whole = true;  ///< Whether ticks belong at integers only.

  [[nodiscard]] bool empty() const { return low > high; }

  /// Ignores NaN and infinities.
  void include(double value) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
      whole = whole && value == std::floor(value);
    }
  }
};

struct Tick {
  double fraction = 0;
  std::string label;
};

/// Whether an axis ends where its data does, or goes on to the next tick.
enum class Ends : bool { tight, round };

/// A linear scale with ticks at multiples of 1, 2 or 5 times a power of ten.
class Axis {
 public:
  /// The extent is not empty. The ticks leave about `intervals` between them, and with round ends no more.
  Axis(const Extent& extent, Ends ends, int intervals);

  /// As many ticks as fit side by side in that many characters.
  static Axis across(const Extent& extent, Ends ends, int characters);

  /// Where a finite value lies, from 0 to 1.
  [[nodiscard]] double fraction(double value) const {
    return std::clamp(static_cast<double>((value - low_) / (high_ - low_)), 0.0, 1.0);
  }

  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }
  [[nodiscard]] int widest_label() const;

 private:
  // The extra range keeps differences of doubles from overflowing, and tenths of them from vanishing.
  long double low_;
  long double high_;
  std::vector<Tick> ticks_;
};

/// Which of `count` equal cells holds that fraction of their length.
inline int cell_at(double fraction, int count) {
  return std::min(static_cast<int>(fraction * count), count - 1);
}

}  // namespace ricci::core::pictures
