// One run over the whole box overstates, wherever a symbol occurs twice. So the part that holds an extreme is
// halved, again and again.
#include <cmath>
#include <numeric>
#include <queue>

#include "algebra/error.hpp"
#include "backends/intervals/interval_algebra.hpp"

namespace ricci::core::intervals {
namespace {

// A formula of a few operations is halved most often, and a large one hardly at all.
constexpr std::size_t operations_for_halving = 6000;
constexpr std::size_t most_halvings = 300;

struct Box {
  std::vector<Bounds> ranges;
  double floor = 0;  // Under every value in it, or under the negative of each.
  std::size_t depth = 0;

  /// The top of a queue is the lowest, and among equals the smallest.
  bool operator<(const Box& other) const {
    return floor != other.floor ? floor > other.floor : depth < other.depth;
  }
};

/// Strictly inside, unless nothing is.
double middle(const Bounds& range) {
  if (std::isfinite(range.low) && std::isfinite(range.high)) {
    return std::midpoint(range.low, range.high);
  }
  if (range.low < 0 && range.high > 0) {
    return 0;
  }
  return range.high > 0 ? 2 * range.low + 1 : 2 * range.high - 1;
}

class Search {
 public:
  Search(const RealProgram& program, bool is_for_highest, const std::stop_token& stop)
      : program_(program), is_for_highest_(is_for_highest), stop_(stop) {}

  double run(std::span<const Bounds> ranges) {
    add({{ranges.begin(), ranges.end()}});
    std::size_t halvings =
        std::min(most_halvings, operations_for_halving / program_.kernel.body->instructions.size());
    while (halvings-- > 0 && !boxes_.empty() && halve_top()) {
    }
    if (boxes_.empty()) {
      fail(ErrorKind::value, "bounds: {}",
           ranges.empty() ? "a value is no real number" : "the formula has no real value in those ranges");
    }
    return (is_for_highest_ ? -boxes_.top().floor : boxes_.top().floor) + 0.0;  // Never -0.0.
  }

 private:
  void add(Box box) {
    IntervalAlgebra algebra(std::numeric_limits<double>::digits, box.ranges);
    const IntervalPtr values = program_.run_in(algebra, stop_);
    if (!values->is_empty()) {
      box.floor =
          is_for_highest_ ? -mpfr_get_d(values->high(), MPFR_RNDU) : mpfr_get_d(values->low(), MPFR_RNDD);
      boxes_.push(std::move(box));
    }
  }

  /// The symbols take turns. False if it is too small.
  bool halve_top() {
    Box lower = boxes_.top();
    for (std::size_t tried = 0; tried < lower.ranges.size(); ++tried) {
      const std::size_t symbol = lower.depth++ % lower.ranges.size();
      const Bounds range = lower.ranges[symbol];
      if (const double cut = middle(range); range.low < cut && cut < range.high) {
        boxes_.pop();
        Box upper = lower;
        lower.ranges[symbol].high = cut;
        upper.ranges[symbol].low = cut;
        add(std::move(lower));
        add(std::move(upper));
        return true;
      }
    }
    return false;
  }

  const RealProgram& program_;
  bool is_for_highest_;
  const std::stop_token& stop_;
  std::priority_queue<Box> boxes_;
};

}  // namespace

Bounds find_bounds(const RealProgram& program, std::span<const Bounds> ranges, const std::stop_token& stop) {
  const CacheOfThread cache;
  return {Search(program, false, stop).run(ranges), Search(program, true, stop).run(ranges)};
}

}  // namespace ricci::core::intervals
