// bench_concurrent [SEED]: 1,000 evaluations at once on one Session, half of them cancelled at random times.
//
// Those to be cancelled repeat their work for ever, on inputs up to eight times as long, and their timers
// start only once they have begun to run. So no cancellation meets an evaluation that is finished, or not yet
// started.

#include <ricci/async.hpp>

#include <fmt/core.h>

#include <array>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <random>

#include "bench/samples.hpp"

namespace ricci::bench {
namespace {

namespace asio = boost::asio;

constexpr int evaluations = 1000;
constexpr int most_delay_microseconds = 3'000'000;

/// Statements that set `result` from a size `n` and a number `k`, and what that should be.
struct Workload {
  std::string_view name;
  std::string_view statements;
  int size;
  double (*expected)(double n, double k);
};

constexpr std::array<Workload, 5> workloads{{
    {"loop", "result = 0; for i in range(n) { result += k * i }", 20'000,
     [](double n, double k) { return k * n * (n - 1) / 2; }},
    {"kernel", "x = arange(float(n)); result = float(sum(k * abs(x[:, None] - x)))", 3000,
     [](double n, double k) { return k * (n * n * n - n) / 3; }},
    {"product", "A = realize(k + arange(n)[:, None] + zeros(n)); result = float(sum(realize(A @ A.T)))", 250,
     [](double n, double k) { return n * std::pow(n * k + n * (n - 1) / 2, 2); }},
    {"factorisation", "result = float(sum(solve(n * eye(n) + 1, k * arange(float(n)))))", 250,
     [](double n, double k) { return k * (n - 1) / 4; }},
    {"simplifier", "sym x, y; result = float(subs(simplify(expand((x + y + k)^n)), x=1, y=2))", 6,
     [](double n, double k) { return std::pow(3 + k, n); }},
}};

struct Evaluation {
  explicit Evaluation(asio::io_context& io) : timer(io) {}

  std::size_t workload = 0;
  int n = 0;
  int k = 0;
  std::optional<std::chrono::microseconds> cancel_after;
  asio::steady_timer timer;
  asio::cancellation_signal signal;
  std::optional<Clock::time_point> signalled;
};

class Benchmark {
 public:
  explicit Benchmark(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
    std::vector<char> is_cancelled(evaluations);
    std::fill_n(is_cancelled.begin(), evaluations / 2, 1);
    std::ranges::shuffle(is_cancelled, random);
    for (const char cancelled : is_cancelled) {
      Evaluation& evaluation = evaluations_.emplace_back(io_);
      evaluation.workload = between(0, workloads.size() - 1);
      evaluation.n = workloads.at(evaluation.workload).size;
      evaluation.k = between(1, 100);
      if (cancelled != 0) {
        evaluation.n *= between(1, 8);
        evaluation.cancel_after = std::chrono::microseconds(between(0, most_delay_microseconds));
      }
    }
  }

  /// Gives whether every target was met.
  bool run() {
    const std::size_t live_before = session_.memory().live;
    const Clock::time_point began = Clock::now();
    for (Evaluation& evaluation : evaluations_) {
      start(evaluation);
    }
    io_.run();
    const MemoryUsage memory = session_.memory();

    fmt::print("{} evaluations in {:.0f} ms: {} right, {} cancelled, {} wrong\n\n", evaluations,
               milliseconds(Clock::now() - began), right_, latencies_.size(), wrong_);
    fmt::print("| Signal to handler (ms) | Count | Median | p99 | Max |\n|---|---|---|---|---|\n");
    for (std::size_t index = 0; index < workloads.size(); ++index) {
      print_row(workloads.at(index).name, latencies_by_workload_.at(index));
    }
    print_row("all", latencies_);
    fmt::print("\nlive bytes: {} before, {} at the peak, {} after\n", live_before, memory.peak, memory.live);
    return wrong_ == 0 && latencies_.quantile(0.99) < most_milliseconds && memory.live == 0;
  }

 private:
  static void print_row(std::string_view name, const Samples& samples) {
    fmt::print("| {} | {} | {:.2f} | {:.2f} | {:.2f} |\n", name, samples.size(), samples.median(),
               samples.quantile(0.99), samples.max());
  }

  void start(Evaluation& evaluation) {
    const std::string_view statements = workloads.at(evaluation.workload).statements;
    const std::string program = evaluation.cancel_after
                                    ? fmt::format("print()\nwhile True {{ {} }}", statements)
                                    : fmt::format("{}\nresult", statements);
    EvalOptions options{.variables = Vars{{"n", evaluation.n}, {"k", evaluation.k}}};
    options.print = [&](std::string_view) { asio::post(io_, [&] { set_timer(evaluation); }); };
    const auto handler = [&](const std::exception_ptr& failure, const Value& result) {
      finish(evaluation, failure, result);
    };
    async_eval(session_, program, options,
               asio::bind_cancellation_slot(evaluation.signal.slot(), asio::bind_executor(io_, handler)));
  }

  static void set_timer(Evaluation& evaluation) {
    evaluation.timer.expires_after(evaluation.cancel_after.value());
    evaluation.timer.async_wait([&](const boost::system::error_code&) {
      evaluation.signalled = Clock::now();
      evaluation.signal.emit(asio::cancellation_type::terminal);
    });
  }

  void finish(const Evaluation& evaluation, const std::exception_ptr& failure, const Value& result) {
    const Clock::time_point now = Clock::now();
    const Workload& workload = workloads.at(evaluation.workload);
    std::string outcome;
    try {
      if (failure) {
        std::rethrow_exception(failure);
      }
      const double expected = workload.expected(evaluation.n, evaluation.k);
      if (std::abs(result.as<double>() - expected) <= 1e-9 * expected) {
        ++right_;
        return;
      }
      outcome = fmt::format("{}, not {}", result.str(), expected);
    } catch (const Error& error) {
      if (evaluation.signalled && error.kind() == Error::Kind::cancelled) {
        latencies_.add(now - *evaluation.signalled);
        latencies_by_workload_.at(evaluation.workload).add(now - *evaluation.signalled);
        return;
      }
      outcome = error.what();
    }
    ++wrong_;
    fmt::print(stderr, "{} with n={} and k={}: {}\n", workload.name, evaluation.n, evaluation.k, outcome);
  }

  asio::io_context io_;
  std::deque<Evaluation> evaluations_;
  Session session_;
  Samples latencies_;
  std::array<Samples, workloads.size()> latencies_by_workload_;
  int right_ = 0;
  int wrong_ = 0;
};

}  // namespace
}  // namespace ricci::bench

int main(int count, char** arguments) {
  const std::string seed = count > 1 ? arguments[1] : "1";
  if (count > 2 || seed.empty() || seed.size() > 9 ||
      seed.find_first_not_of("0123456789") != std::string::npos) {
    fmt::print(stderr, "usage: bench_concurrent [SEED]\n");
    return 2;
  }
  return ricci::bench::Benchmark(std::stoi(seed)).run() ? 0 : 1;
}
