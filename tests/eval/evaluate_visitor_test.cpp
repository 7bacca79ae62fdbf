#include "eval/evaluate_visitor.hpp"

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/test/unit_test.hpp>

#include "eval/library.hpp"
#include "eval/plan/plan_cache.hpp"
#include "tests/support/fixture.hpp"

namespace ricci::test {
namespace {

namespace asio = boost::asio;
using namespace core;

class Evaluation : public Fixture {
 public:
  /// Runs `source` to its end, beside whatever else has been spawned on the executor.
  core::Value run(std::string source) {
    EvaluateVisitor visitor(environment(), globals_, {}, workers_.get_executor());
    std::exception_ptr failure;
    core::Value result;
    const auto finish = [&](const std::exception_ptr& thrown, core::Value value) {
      failure = thrown;
      result = std::move(value);
    };
    asio::co_spawn(executor_, visitor.run(environment().compile("<test>", std::move(source), {}, {}).program),
                   asio::bind_cancellation_slot(signal_.slot(), finish));
    executor_.restart();
    executor_.run();
    if (failure) {
      std::rethrow_exception(failure);
    }
    return result;
  }

  /// Only a neighbour that gets its turns on the one executor can end `source`.
  void check_cancelled_by_a_neighbour(const std::string& source) {
    asio::co_spawn(executor_, tick_then_cancel(), asio::detached);
    BOOST_CHECK_THROW(run(source), Cancelled);
  }

  bool holds(std::string condition) { return run("bool(" + std::move(condition) + ")").as<bool>(); }

 private:
  asio::awaitable<void> tick_then_cancel() {
    asio::steady_timer timer(executor_);
    for (int tick = 0; tick < 30; ++tick) {
      timer.expires_after(std::chrono::milliseconds(1));
      co_await timer.async_wait(asio::use_awaitable);
    }
    signal_.emit(asio::cancellation_type::terminal);
  }

  AmbitoPtr globals_ = std::make_shared<Ambito>(environment().library());
  asio::cancellation_signal signal_;
  asio::io_context executor_{1};
  asio::thread_pool workers_{1};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(evaluate_visitor, Evaluation)

BOOST_AUTO_TEST_CASE(an_endless_loop_shares_its_executor_and_is_cancelled) {
  run("a, b = 0, 0");
  check_cancelled_by_a_neighbour("while True { a, b = a + 1, b - 1 }");
  BOOST_TEST(holds("a > 0 and a + b == 0"));
}

BOOST_AUTO_TEST_CASE(endless_calls_are_cancelled_at_any_depth) {
  check_cancelled_by_a_neighbour("{ let f = n -> if n == 0 { 0 } else { f(n - 1) + f(n - 1) }; f(5000) }");
}

BOOST_AUTO_TEST_CASE(a_long_kernel_leaves_the_executor_free_and_is_cancelled) {
  run("x = realize(arange(1e6)); y = [1.0, 2.0]");
  for (const char* source : {"y = realize(sum(sin(x[:, None] * x)))", "y[:] = sum(sin(x[:, None] * x))",
                             "x[:] = sum(sin(x[:, None] * x), axis=1)"}) {
    check_cancelled_by_a_neighbour(source);
    BOOST_TEST(holds("array_equal(y, [1, 2]) and array_equal(x, arange(1e6))"), source);
  }
}

BOOST_AUTO_TEST_CASE(cancelled_updates_in_place_are_whole) {
  run("x = realize(arange(3e6))");
  check_cancelled_by_a_neighbour("while True { x += 1; x[:] = x + 1 }");
  BOOST_TEST(holds("all(x - x[0] == arange(3e6))"));
}

BOOST_AUTO_TEST_CASE(steps_that_move_to_a_worker_take_effect_once) {
  run("x = realize(arange(3e6)); x += 1; x[1:] += x[:-1]; x[::2] *= 2; t = (); t += (float(sum(x)),)");
  BOOST_TEST(holds("array_equal(x[:4], [2, 3, 10, 7]) and t == (13_499_998_500_000,)"));
}

BOOST_AUTO_TEST_CASE(index_notation_moves_to_a_worker_and_is_cancelled) {
  run("x = realize(arange(3e6)); y[i] := x[(i + 1) % len(x)] - x[i]");
  check_cancelled_by_a_neighbour("y[i] := x[i] + float(sum[j, k](sin(x[j] * x[k])))");
  BOOST_TEST(holds("all(y[:-1] == 1) and y[-1] == -2_999_999"));
}

BOOST_AUTO_TEST_CASE(an_error_on_a_worker_keeps_its_position) {
  BOOST_CHECK_EXCEPTION(run("x = arange(3_000_000)\n1 // x"), Error, [](const Error& error) {
    return error.kind() == ErrorKind::value && error.position()->line == 2;
  });
}

BOOST_AUTO_TEST_CASE(a_loop_plans_once) {
  run("u = realize(linspace(0, 1, 50)); t = 0");
  const auto plans_made_by = [&](const std::string& turns) {
    const std::size_t before = environment().plans().misses();
    run("for i in range(" + turns +
        ") { u[1:-1] += (u[2:] - u[:-2]) / (i + 3); t += sum(u[:i % 40 + 2]^2) }");
    return environment().plans().misses() - before;
  };
  BOOST_TEST(plans_made_by("5") > 0U);
  BOOST_TEST(plans_made_by("500") == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
