#include "eval/pictures/axis.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

namespace ricci::core::pictures {
namespace {

/// Values closer than this, for their size, differ only by rounding.
constexpr long double finest_span = 1e-14L;

/// The part of a step by which data may pass a tick and still count as ending there.
constexpr long double slack = 1e-3L;

/// The part of a step by which data may fall short of a tick through rounding.
constexpr long double shortfall = 1e-6L;

/// The distance between ticks: `digit` times ten to the `exponent`.
struct Step {
  int digit = 1;
  int exponent = 0;

  [[nodiscard]] long double size() const { return digit * std::pow(10.0L, exponent); }
  [[nodiscard]] Step coarser() const {
    return digit == 5 ? Step{1, exponent + 1} : Step{digit == 1 ? 2 : 5, exponent};
  }
};

/// The multiples of a step that are ticks.
struct Multiples {
  std::int64_t first = 0;
  std::int64_t last = 0;

  [[nodiscard]] std::int64_t intervals() const { return last - first; }
};

Multiples multiples_of(Step step, long double low, long double high, Ends ends) {
  const long double start = low / step.size();
  const long double stop = high / step.size();
  if (ends == Ends::round) {
    return {std::llround(std::floor(start + slack)), std::llround(std::ceil(stop - slack))};
  }
  return {std::llround(std::ceil(start - shortfall)), std::llround(std::floor(stop + shortfall))};
}

Step step_for(long double low, long double high, bool whole, Ends ends, int intervals) {
  Step step{1, static_cast<int>(std::floor(std::log10((high - low) / intervals)))};
  if (whole && step.exponent < 0) {
    step = {};
  }
  // A scale cannot be read from a single tick.
  while (multiples_of(step, low, high, ends).intervals() > intervals &&
         multiples_of(step.coarser(), low, high, ends).intervals() > 0) {
    step = step.coarser();
  }
  return step;
}

// Labels are made from the digits of an integer and a power of ten, so that they are exact.

std::string fixed_text(std::string digits, int exponent) {
  if (exponent >= 0) {
    return digits == "0" ? digits : digits.append(exponent, '0');
  }
  const std::size_t decimals = -exponent;
  digits.insert(0, std::max(digits.size(), decimals + 1) - digits.size(), '0');
  return digits.insert(digits.size() - decimals, ".");
}

std::string scientific_text(std::string digits, int exponent) {
  if (digits == "0") {
    return digits;
  }
  exponent += static_cast<int>(digits.size()) - 1;
  digits.erase(digits.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}e{}", digits.front(), digits.size() > 1 ? "." : "", digits.substr(1), exponent);
}

bool reads_better_fixed(Step step, Multiples multiples) {
  const std::int64_t largest = std::max(std::abs(multiples.first), std::abs(multiples.last)) * step.digit;
  const int whole_digits = static_cast<int>(std::to_string(largest).size()) + step.exponent;
  return whole_digits > -4 && (whole_digits <= 7 || step.exponent < 3);
}

}  // namespace

Axis::Axis(const Extent& extent, Ends ends, int intervals) : low_(extent.low), high_(extent.high) {
  const long double size = std::max(std::abs(low_), std::abs(high_));
  if (high_ - low_ <= size * finest_span) {
    const long double margin = std::max(size / 10, extent.whole || size == 0 ? 1.0L : 0.0L);
    low_ -= margin;
    high_ += margin;
  }
  const Step step = step_for(low_, high_, extent.whole, ends, std::max(intervals, 2));
  const Multiples multiples = multiples_of(step, low_, high_, ends);
  if (ends == Ends::round) {
    low_ = multiples.first * step.size();
    high_ = multiples.last * step.size();
  }
  const auto text = reads_better_fixed(step, multiples) ? fixed_text : scientific_text;
  for (std::int64_t multiple = multiples.first; multiple <= multiples.last; ++multiple) {
    const auto place = static_cast<double>((multiple * step.size() - low_) / (high_ - low_));
    const std::string digits = std::to_string(std::abs(multiple) * step.digit);
    ticks_.push_back({std::clamp(place, 0.0, 1.0), (multiple < 0 ? "-" : "") + text(digits, step.exponent)});
  }
}

Axis Axis::across(const Extent& extent, Ends ends, int characters) {
  constexpr int least_spacing = 7;
  constexpr int most_intervals = 10;
  for (int intervals = std::min(characters / least_spacing, most_intervals);; --intervals) {
    Axis axis(extent, ends, intervals);
    const std::vector<Tick>& ticks = axis.ticks();
    if (intervals <= 2 || ticks.size() < 2 ||
        (ticks[1].fraction - ticks[0].fraction) * characters >= 1.5 * axis.widest_label() + 1) {
      return axis;
    }
  }
}

int Axis::widest_label() const {
  std::size_t widest = 0;
  for (const Tick& tick : ticks_) {
    widest = std::max(widest, tick.label.size());
  }
  return static_cast<int>(widest);
}

}  // namespace ricci::core::pictures
