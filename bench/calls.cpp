// bench_calls: what one call costs when it has next to nothing to compute.

#include <ricci/async.hpp>

#include <fmt/core.h>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>

#include "bench/samples.hpp"

namespace ricci::bench {
namespace {

namespace asio = boost::asio;

constexpr int batches = 15;

/// Prints the median over the batches.
template <class Call>
void measure(std::string_view name, int calls_in_batch, const Call& call) {
  Samples samples;
  for (int batch = 0; batch < batches; ++batch) {
    const Clock::time_point began = Clock::now();
    for (int count = 0; count < calls_in_batch; ++count) {
      call();
    }
    samples.add(Clock::now() - began);
  }
  fmt::print("| {} | {:.3f} |\n", name, 1000 * samples.median() / calls_in_batch);
}

void measure_compiled(Session& session) {
  const auto scalar = session.compile<double(double, double)>("a * sin(b)", {"a", "b"});
  double angle = 0;
  measure("compiled scalar formula, `a * sin(b)`", 1'000'000, [&] { angle = scalar(2, angle + 1); });

  const Formula formula = session.compile("a * sin(b)", {"a", "b"});
  const Tensor four = Tensor::ones({4});
  const Vars inputs{{"a", four}, {"b", four}};
  Tensor output = four.clone_empty();
  measure("Formula, the same on 4 elements", 5000, [&] { return formula(four, four); });
  measure("Formula::run_into", 5000, [&] { formula.run_into(output, inputs); });
  measure("Tensor + Tensor", 5000, [&] { return four + four; });

  Worker worker(session, "(a, b) -> a * sin(b)");
  worker.prepare_on(inputs);
  measure("Worker::execute", 5000, [&] { return worker.execute(inputs); });
}

void measure_evaluation(Session& session) {
  session.eval("a = 2.0; b = 0.5");
  const NodeExpr parsed = session.parse("a * sin(b)");
  const EvalOptions isolated{.variables = Vars{{"a", 2.0}, {"b", 0.5}}};
  measure("eval of the text", 5000, [&] { return session.eval("a * sin(b)"); });
  measure("eval of a NodeExpr", 5000, [&] { return session.eval(parsed); });
  measure("eval of the text, isolated", 5000, [&] { return session.eval("a * sin(b)", isolated); });

  asio::io_context io;
  const auto handler = [](const std::exception_ptr& failure, const Value&) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  };
  measure("async_eval, isolated, until its handler has run", 2000, [&] {
    async_eval(session, "a * sin(b)", isolated, asio::bind_executor(io, handler));
    io.restart();
    io.run();
  });
}

}  // namespace
}  // namespace ricci::bench

int main() {
  fmt::print("| Call | µs |\n|---|---|\n");
  ricci::Session session;
  ricci::bench::measure_compiled(session);
  ricci::bench::measure_evaluation(session);
  ricci::bench::measure("a new Session", 200, [] { return ricci::Session(); });
}
