// <ricci/async.hpp>: completion tokens, cancellation slots, and host functions that are coroutines.
#include "ricci/async.hpp"

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_future.hpp>
#include <cmath>

#include "tests/session/async/concurrency.hpp"

namespace ricci::test {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using asio::use_awaitable;

/// What a handler was given.
struct Outcome {
  auto handler() {
    return [this](std::exception_ptr thrown, Value result) {
      ++calls;
      failure = std::move(thrown);
      value = std::move(result);
    };
  }

  [[nodiscard]] Value get() const {
    if (failure) {
      std::rethrow_exception(failure);
    }
    return value;
  }

  int calls = 0;
  std::exception_ptr failure;
  Value value;
};

asio::awaitable<void> nap(std::chrono::steady_clock::duration time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(use_awaitable);
}

asio::awaitable<double> slow_square(double x) {
  co_await nap(1us);
  co_return std::pow(x, 2);
}

struct Asio : Concurrency {
  /// Runs a coroutine, and all else on the context, to their ends.
  template <class Body>
  void run(Body body) {
    std::future<void> ended = asio::co_spawn(io, std::move(body), asio::use_future);
    io.restart();
    io.run();
    ended.get();
  }

  asio::io_context io;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(asio_interface, Asio)

BOOST_AUTO_TEST_CASE(a_coroutine_awaits_values_and_errors_on_its_own_thread) {
  run([&]() -> asio::awaitable<void> {
    co_await async_eval(session, "x = [[1, 2]]", use_awaitable);
    const Value product = co_await async_eval(session, "x @ x.T", use_awaitable);
    BOOST_TEST(product.json() == "[[5]]");
    BOOST_TEST(io.get_executor().running_in_this_thread());
    BOOST_CHECK_THROW(co_await async_eval(session, "1 +* 2", use_awaitable), Error);
  });
}

BOOST_AUTO_TEST_CASE(options_may_be_written_inside_co_await) {
  const auto given = std::make_shared<Vars>(Vars{{"x", 1}});
  const auto printed = std::make_shared<std::string>();
  const auto print = [printed](std::string_view text) { *printed += text; };
  const std::stop_source stop;
  const Worker worker(session, "x -> x + 1");
  run([&]() -> asio::awaitable<void> {
    co_await async_eval(session, "print(x)", {.stop = stop.get_token(), .variables = given, .print = print},
                        use_awaitable);
    co_await async_eval(session, "print(x)", EvalOptions{.variables = Vars().set("x", 2), .print = print},
                        use_awaitable);
    BOOST_CHECK_THROW(co_await async_eval(session, endless, {.deadline = after(1ms)}, use_awaitable),
                      DeadlineExceeded);
    const Outputs outputs = co_await async_execute(worker, *given, {.stop = stop.get_token()}, use_awaitable);
    BOOST_TEST(outputs.front().item<int>() == 2);
  });
  session = Session();
  BOOST_TEST(*printed == "1\n2\n");
  BOOST_TEST(given.use_count() == 1);
  BOOST_TEST(printed.use_count() == 2);
}

BOOST_AUTO_TEST_CASE(futures_callbacks_and_detached_need_no_context) {
  async_eval(session, "x = 2", asio::detached);
  BOOST_TEST(async_eval(session, "x + 1", asio::use_future).get().as<int>() == 3);
  BOOST_CHECK_THROW(async_eval(session, "missing", asio::use_future).get(), Error);
  std::promise<int> promise;
  std::future<int> result = promise.get_future();
  async_eval(session, "x",
             [owned = std::move(promise)](const std::exception_ptr&, const Value& value) mutable {
               owned.set_value(value.as<int>());
             });
  BOOST_TEST(result.get() == 2);
}

BOOST_AUTO_TEST_CASE(a_deferred_evaluation_begins_when_it_is_launched) {
  session.set("x", 1);
  auto operation = async_eval(session, "x += 1; x", asio::deferred);
  BOOST_TEST(shown("x") == "1");
  const Value result = std::move(operation)(asio::use_future).get();
  BOOST_TEST(result.as<int>() == 2);
}

BOOST_AUTO_TEST_CASE(a_handler_runs_on_its_executor_and_keeps_that_running) {
  const auto strand = asio::make_strand(io);
  bool is_on_strand = false;
  async_eval(session, "gate()", asio::bind_executor(strand, [&](const std::exception_ptr&, const Value&) {
               is_on_strand = strand.running_in_this_thread();
             }));
  began.acquire();
  io.poll();
  BOOST_TEST(!io.stopped());
  open_gate();
  io.run();
  BOOST_TEST(is_on_strand);
}

BOOST_AUTO_TEST_CASE(the_slot_cancels_while_the_executor_stays_free) {
  for (const auto type : {asio::cancellation_type::terminal, asio::cancellation_type::partial}) {
    for (const char* source :
         {"began(); while True {}", "began(); sum(sin(arange(1e6)[:, None] * arange(1e6)))"}) {
      asio::cancellation_signal signal;
      Outcome outcome;
      async_eval(session, source,
                 asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(io, outcome.handler())));
      began.acquire();
      run([&]() -> asio::awaitable<void> {
        co_await nap(1ms);
        signal.emit(type);
      });
      BOOST_TEST(outcome.calls == 1);
      BOOST_CHECK_THROW(static_cast<void>(outcome.get()), Cancelled);
      BOOST_TEST(!signal.slot().has_handler());
    }
  }
}

BOOST_AUTO_TEST_CASE(a_total_cancellation_is_ignored_but_not_the_stop_token) {
  asio::cancellation_signal signal;
  Outcome outcome;
  async_eval(session, "gate()",
             asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(io, outcome.handler())));
  began.acquire();
  signal.emit(asio::cancellation_type::total);
  open_gate(1);
  io.run();
  BOOST_TEST(outcome.get().as<int>() == 1);

  std::stop_source stop;
  std::future<Value> stopped = async_eval(session, endless, {.stop = stop.get_token()}, asio::use_future);
  began.acquire();
  stop.request_stop();
  BOOST_CHECK_THROW(stopped.get(), Cancelled);
}

BOOST_AUTO_TEST_CASE(the_loser_of_a_race_is_cancelled) {
  using asio::experimental::awaitable_operators::operator||;
  run([&]() -> asio::awaitable<void> {
    const auto timed_out = co_await (async_eval(session, endless, use_awaitable) || nap(1ms));
    BOOST_TEST(timed_out.index() == 1);
    const auto in_time = co_await (async_eval(session, "7", use_awaitable) || nap(1h));
    BOOST_TEST(std::get<0>(in_time).as<int>() == 7);
  });
}

BOOST_AUTO_TEST_CASE(a_session_may_end_before_its_handlers_run) {
  Outcome outcome;
  async_eval(session, endless, asio::bind_executor(io, outcome.handler()));
  session = Session();
  io.run();
  BOOST_CHECK_THROW(static_cast<void>(outcome.get()), Cancelled);
}

BOOST_AUTO_TEST_CASE(a_context_may_end_before_its_evaluations) {
  const auto held = std::make_shared<int>();
  auto context = std::make_unique<asio::io_context>();
  const auto hold = [&, held]() -> asio::awaitable<void> {
    co_await async_eval(session, "x = 1; began(); while True {}", use_awaitable);
  };
  asio::co_spawn(*context, hold, asio::detached);
  context->poll();
  began.acquire();
  context.reset();
  BOOST_TEST(held.use_count() == 2);
  BOOST_TEST(shown("x") == "1");
}

BOOST_AUTO_TEST_CASE(a_coroutine_is_a_function_like_any_other) {
  const auto twice = [](double x) -> asio::awaitable<double> { co_return 2 * x; };
  const Function slope =
      awaitable_function(io.get_executor(), twice).with_derivatives({[](double) { return 2.0; }});
  session.define("square", awaitable_function(io.get_executor(), slow_square).with_derivatives({slope}));
  const auto refuse = [](std::string why) -> asio::awaitable<void> {
    co_await nap(1us);
    throw Error(Error::Kind::file, why);
  };
  session.define("refuse", awaitable_function(io.get_executor(), refuse));
  run([&]() -> asio::awaitable<void> {
    const Value value = co_await async_eval(session, R"((
      square(3), grad(square)(3.0), grad(grad(square))(3.0), vmap(square)([1, 2]),
      jacobian(x -> [square(x[0]), x[1]])([3.0, 1.0]), round(minimize(x -> square(x - 2), 0.0).x)))",
                                            use_awaitable);
    BOOST_TEST(value.json() == "[9.0, 6.0, 2.0, [1.0, 4.0], [[6.0, 0.0], [0.0, 1.0]], 2.0]");
  });

  Outcome outcome;
  async_eval(session, "1 + refuse('no quote')", asio::bind_executor(io, outcome.handler()));
  io.restart();
  io.run();
  const Error error = error_from([&] { return outcome.get(); });
  BOOST_CHECK(error.kind() == Error::Kind::file);
  BOOST_TEST(error.what() == "refuse: no quote");
  BOOST_TEST(error.position()->column == 5);
}

BOOST_AUTO_TEST_CASE(a_coroutine_is_cancelled_with_its_evaluation) {
  std::stop_source stop;
  const auto wait = [&]() -> asio::awaitable<void> {
    asio::post(io, [&] { stop.request_stop(); });
    co_await nap(24h);
  };
  session.define("wait", awaitable_function(io.get_executor(), wait));
  run([&]() -> asio::awaitable<void> {
    BOOST_CHECK_THROW(co_await async_eval(session, "wait()", {.stop = stop.get_token()}, use_awaitable),
                      Cancelled);
  });
}

BOOST_AUTO_TEST_CASE(a_call_fails_once_the_context_of_its_coroutine_has_ended) {
  auto context = std::make_unique<asio::io_context>();
  bool is_waiting = false;
  const auto wait = [&]() -> asio::awaitable<void> {
    is_waiting = true;
    co_await nap(24h);
  };
  session.define("wait", awaitable_function(context->get_executor(), wait));
  std::future<Value> pending = start("wait()");
  while (!is_waiting) {
    context->restart();
    context->poll();
  }
  context.reset();
  BOOST_CHECK(error_from([&] { pending.get(); }).kind() == Error::Kind::value);
  BOOST_TEST(error_of("wait()").what() == "wait: its executor has been destroyed");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
