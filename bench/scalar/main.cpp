// bench_scalar [REGEX]: compiled scalar formulas beside ExprTk's, and beside the same written in C++.

#include <ricci/ricci.hpp>

#include <fmt/core.h>

#include <random>
#include <regex>

#include "bench/samples.hpp"
#include "bench/scalar/formulas.hpp"
#include "bench/scalar/sweep.hpp"

namespace ricci::bench {
namespace {

enum Side : std::uint8_t { native, interpreted, exprtk, by_hand, side_count };

template <class T>
using BySide = std::array<T, side_count>;

/// Too many for a branch predictor to learn, and few enough to stay in cache.
std::vector<Point> random_points() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> x(0.1, 4);
  std::uniform_real_distribution<double> y(-2, 2);
  std::vector<Point> points(16'384);
  std::ranges::generate(points, [&] { return Point{x(random), y(random)}; });
  return points;
}

bool are_close(double x, double y) {
  return std::abs(x - y) <= 1e-12 * (1 + std::abs(y));
}

class Comparison {
 public:
  void run(const Case& one) {
    compilations_.add(time_to_compile(one.ricci));
    const auto formula = compile(compiling_, one.ricci);
    all_native_ = all_native_ && formula.is_native();
    const BySide<Sweep> sweeps{sweep_of(formula), sweep_of(compile(interpreting_, one.ricci)),
                               exprtk_sweep(std::string(one.exprtk)), sweep_of(one.by_hand)};
    BySide<std::vector<double>> values;
    values.fill(std::vector<double>(points_.size()));
    const BySide<double> times = nanoseconds(sweeps, values);
    if (values[native] != values[interpreted] ||
        !std::ranges::equal(values[native], values[by_hand], are_close) ||
        !std::ranges::equal(values[native], values[exprtk], are_close)) {
      wrong_.push_back(one.name);
    }
    fmt::print("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} | {:.2f} |\n", one.name, times[native],
               times[interpreted], times[exprtk], times[by_hand], times[exprtk] / times[native]);
    for (std::size_t side = 0; side < side_count; ++side) {
      log_speedups_[side] += std::log(times[exprtk] / times[side]);
    }
  }

  /// False if any result was wrong.
  [[nodiscard]] bool summarise() const {
    const auto mean = [&](Side side) {
      return std::exp(log_speedups_[side] / static_cast<double>(compilations_.size()));
    };
    if (compilations_.size() != 0) {
      fmt::print(
          "\ngeometric mean of the speed over ExprTk's: Ricci {:.2f}x, its interpreter {:.2f}x, C++ "
          "{:.2f}x\n",
          mean(native), mean(interpreted), mean(by_hand));
      fmt::print(
          "Session::compile: {:.1f} ms in the median, {:.1f} ms at most, and {:.0f} ms for a process's "
          "first\n",
          compilations_.median(), compilations_.max(), milliseconds(first_compilation_));
    }
    if (!all_native_) {
      fmt::print("not every formula became native code: is the JIT module built?\n");
    }
    for (const std::string_view name : wrong_) {
      fmt::print("WRONG: the results for {} differ\n", name);
    }
    return wrong_.empty();
  }

 private:
  static ScalarFormula<double(double, double)> compile(Session& session, std::string_view text) {
    return session.compile<double(double, double)>(std::string(text), {"x", "y"});
  }

  Clock::duration time_to_compile(std::string_view text) {
    const Clock::time_point began = Clock::now();
    compile(compiling_, text);
    return Clock::now() - began;
  }

  /// For one call, in the median. The sides take turns, so that a busy moment falls on all alike.
  BySide<double> nanoseconds(const BySide<Sweep>& sweeps, BySide<std::vector<double>>& values) const {
    constexpr int rounds = 51;
    BySide<Samples> samples;
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t side = 0; side < side_count; ++side) {
        const Clock::time_point began = Clock::now();
        sweeps[side](points_, values[side]);
        samples[side].add(Clock::now() - began);
      }
    }
    BySide<double> times{};
    std::ranges::transform(samples, times.begin(), [&](const Samples& one) {
      return 1e6 * one.median() / static_cast<double>(points_.size());
    });
    return times;
  }

  Session compiling_;
  Session interpreting_{SessionOptions{.jit = Jit::off}};
  std::vector<Point> points_ = random_points();
  Clock::duration first_compilation_ = time_to_compile("x - y");  // It also loads LLVM.
  Samples compilations_;
  BySide<double> log_speedups_{};
  std::vector<std::string_view> wrong_;
  bool all_native_ = true;
};

bool compare(const std::regex& wanted) {
  Comparison comparison;
  fmt::print("| Formula (ns a call) | Ricci | Ricci, interpreted | ExprTk | C++ | ExprTk / Ricci |\n");
  fmt::print("| --- | --- | --- | --- | --- | --- |\n");
  for (const Case& one : cases()) {
    if (std::regex_search(one.name.begin(), one.name.end(), wanted)) {
      comparison.run(one);
    }
  }
  return comparison.summarise();
}

}  // namespace
}  // namespace ricci::bench

int main(int count, char** arguments) {
  try {
    return ricci::bench::compare(std::regex(count > 1 ? arguments[1] : "")) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_scalar: {}\n", error.what());
    return 1;
  }
}
