// bench_cancellation [WORD]: how long a stop takes from inside each kind of work, one evaluation at a time.
// With a word, only the kinds whose names hold it. It writes about 500 MB of temporary files.

#include <fmt/core.h>

#include <array>
#include <future>
#include <random>
#include <ricci/ricci.hpp>
#include <thread>

#include "bench/samples.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::bench {
namespace {

using namespace std::chrono_literals;

constexpr int trials = 10;
constexpr int most_delay_microseconds = 400'000;

/// `work` is repeated until it is stopped.
struct Case {
  std::string_view name;
  std::string_view setup;
  std::string_view work;
};

constexpr std::string_view large_matrix = "A = realize(rand(3000, 3000) + 3000 * eye(3000))";
constexpr std::string_view matrix = "A = realize(rand(1000, 1000))";

constexpr std::array<Case, 14> cases{{
    {"loop", "total = 0", "for i in range(10^9) { total += i }"},
    {"kernel, fused", "x = realize(rand(10^5))", "float(sum(sin(x[:, None] - x)))"},
    {"kernel, 400 MB result", "x = realize(rand(5 * 10^7))", "realize(sin(x) + x)"},
    {"sort", "x = realize(rand(3 * 10^7))", "realize(sort(x))"},
    {"product", large_matrix, "realize(A @ A)"},
    {"factorisation, solve", large_matrix, "realize(solve(A, A))"},
    {"factorisation, cholesky", large_matrix, "realize(cholesky(A))"},
    {"factorisation, qr", matrix, "realize(qr(A))"},
    {"factorisation, eigh", matrix, "realize(eigh(A))"},
    {"factorisation, svd", matrix, "realize(svd(A))"},
    {"simplifier, expand", "sym a, b, c, d", "expand((a + b + c + d + 1)^24)"},
    {"simplifier, simplify", "sym a, b, c; f = expand((a + b + c)^40) / expand((a + b + c)^20)",
     "simplify(f)"},
    {"file, 400 MB .npy", "path = folder + '/x.npy'; save(path, rand(5 * 10^7))", "load(path)"},
    {"file, 100 MB .csv", "path = folder + '/x.csv'; save(path, rand(500000, 10))", "load(path)"},
}};

class Trials {
 public:
  explicit Trials(const Case& tried) : session_({.allow_files = true}) {
    session_.set("folder", folder_.path().string());
    session_.eval(tried.setup);
    program_ = fmt::format("print()\nwhile True {{ {} }}", tried.work);
  }

  /// From the stop request until `eval` throws, or until `start` completes. Throws if it fails otherwise.
  Clock::duration cancel(std::chrono::microseconds delay, bool is_async) {
    std::stop_source source;
    Clock::time_point requested;
    std::jthread stopper;
    EvalOptions options{.stop = source.get_token(), .variables = Vars()};
    options.print = [&](std::string_view) {
      stopper = std::jthread([&] {
        std::this_thread::sleep_for(delay);
        requested = Clock::now();
        source.request_stop();
      });
    };
    try {
      evaluate(options, is_async);
    } catch (const Cancelled&) {
      const Clock::time_point ended = Clock::now();
      stopper.join();
      return ended - requested;
    }
    throw std::logic_error("an endless program ended");
  }

  [[nodiscard]] std::size_t live() const { return session_.memory().live; }

 private:
  void evaluate(const EvalOptions& options, bool is_async) {
    if (!is_async) {
      session_.eval(program_, options);
      return;
    }
    const auto ended = std::make_shared<std::promise<std::exception_ptr>>();
    session_.start(program_, options,
                   [ended](const std::exception_ptr& failure, const Value&) { ended->set_value(failure); });
    if (const std::exception_ptr failure = ended->get_future().get()) {
      std::rethrow_exception(failure);
    }
  }

  test::TemporaryFolder folder_;
  Session session_;
  std::string program_;
};

/// Gives whether every stop came in time, and all memory came back.
bool measure(const Case& tried, std::mt19937& random) {
  Trials subject(tried);
  const std::size_t live_before = subject.live();
  Samples blocking;
  Samples async;
  Samples freeing;
  for (int trial = 0; trial < 2 * trials && subject.live() <= live_before; ++trial) {
    const std::chrono::microseconds delay(std::uniform_int_distribution(0, most_delay_microseconds)(random));
    const bool is_async = trial % 2 == 1;
    (is_async ? async : blocking).add(subject.cancel(delay, is_async));

    // A call of LAPACK's cannot be stopped. It is left to end by itself, and holds its memory until then.
    const Clock::time_point ended = Clock::now();
    while (subject.live() > live_before && Clock::now() - ended < 20s) {
      std::this_thread::sleep_for(1ms);
    }
    freeing.add(Clock::now() - ended);
  }
  const std::size_t kept = subject.live() - std::min(live_before, subject.live());
  fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {} |\n", tried.name, blocking.median(),
             blocking.max(), async.median(), async.max(), freeing.max(), kept);
  std::fflush(stdout);
  return std::max(blocking.max(), async.max()) < most_milliseconds && kept == 0;
}

int run(std::string_view word) {
  fmt::print("| Stop (ms) | eval, median | max | async, median | max | Memory back after | Bytes kept |\n");
  fmt::print("|---|---|---|---|---|---|---|\n");
  std::mt19937 random(1);
  int measured = 0;
  int missed = 0;
  for (const Case& tried : cases) {
    if (tried.name.find(word) != std::string_view::npos) {
      ++measured;
      missed += measure(tried, random) ? 0 : 1;
    }
  }
  fmt::print("\n{} of {} missed the target\n", missed, measured);
  return measured > 0 && missed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ricci::bench

int main(int count, char** arguments) {
  try {
    return ricci::bench::run(count > 1 ? arguments[1] : "");
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench_cancellation: {}\n", error.what());
    return 1;
  }
}
