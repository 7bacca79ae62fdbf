// The order of calls on one Session, and how evaluations are stopped.
#include <sys/stat.h>

#include "tests/session/async/concurrency.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {

using namespace std::chrono_literals;

BOOST_FIXTURE_TEST_SUITE(turns, Concurrency)

BOOST_AUTO_TEST_CASE(calls_take_effect_in_their_order) {
  std::future<Value> first = start("x = 1; gate(); x *= 2; x");
  began.acquire();
  std::future<Value> reader = start("x");
  session.set("x", 10);
  std::future<Value> caller = start("x + y", {.variables = Vars{{"y", 1}}});
  std::future<Value> writer = start("x += 5; x");
  session.set("x", 20);
  open_gate();
  BOOST_TEST(shown("x") == "20");
  BOOST_TEST(first.get().as<int>() == 2);
  BOOST_TEST(reader.get().as<int>() == 2);
  BOOST_TEST(caller.get().as<int>() == 11);
  BOOST_TEST(writer.get().as<int>() == 15);
}

BOOST_AUTO_TEST_CASE(a_reader_holds_nobody_up_and_keeps_what_it_saw) {
  for (const SharedVars& variables : {SharedVars(), SharedVars(Vars())}) {
    session.eval("t = realize([1, 2] * 1); f() = t");
    session.set("n", 1);
    std::future<Value> reader = start("gate(); (f(), n)", {.variables = variables});
    began.acquire();
    session.set("n", 2);
    BOOST_TEST(json("t[0] = 7; (f(), n)") == "[[7, 2], 2]");
    open_gate();
    BOOST_TEST(reader.get().json() == "[[1, 2], 1]");
  }
}

BOOST_AUTO_TEST_CASE(a_seed_reaches_later_evaluations) {
  const std::string first = shown("seed(1); rand()");
  std::future<Value> drawing = start("rand(); gate()");
  began.acquire();
  session.eval("seed(1)");
  open_gate();
  drawing.get();
  BOOST_TEST(start("rand()").get().str() == first);

  std::future<Value> seeding = start("gate(); seed(1)");
  began.acquire();
  std::future<Value> later = start("rand()");
  open_gate();
  BOOST_TEST(later.get().str() == first);
}

BOOST_AUTO_TEST_CASE(one_that_waits_for_its_turn_can_be_stopped) {
  std::future<Value> holder = start("x = 1; gate()");
  began.acquire();
  std::stop_source stop;
  std::future<Value> stopped = start("x = 2", {.stop = stop.get_token()});
  std::future<Value> last = start("x");
  stop.request_stop();
  BOOST_CHECK_THROW(stopped.get(), Cancelled);
  BOOST_CHECK_THROW(session.eval("x = 3", {.deadline = after(1ms)}), DeadlineExceeded);
  BOOST_CHECK_THROW(start("x", {.deadline = after(1ms), .variables = Vars()}).get(), DeadlineExceeded);
  open_gate();
  BOOST_TEST(last.get().as<int>() == 1);
}

BOOST_AUTO_TEST_CASE(a_deadline_is_told_apart_from_a_stop) {
  BOOST_CHECK_THROW(session.eval("while True {}", {.deadline = after(2ms)}), DeadlineExceeded);
  BOOST_CHECK_THROW(start("while True {}", {.deadline = after(2ms)}).get(), DeadlineExceeded);
  BOOST_CHECK_THROW(session.eval("x = 1", {.deadline = after(-1s)}), DeadlineExceeded);
  BOOST_CHECK(error_of("x").kind() == Error::Kind::name);
  BOOST_TEST(shown("1", {.deadline = after(Deadline::duration::max())}) == "1");

  std::stop_source stop;
  std::future<Value> stopped = start(endless, {.stop = stop.get_token(), .deadline = after(1h)});
  began.acquire();
  stop.request_stop();
  const Error error = error_from([&] { stopped.get(); });
  BOOST_CHECK(error.kind() == Error::Kind::cancelled);
  BOOST_TEST(error.what() == "cancelled");
  BOOST_TEST(error.position()->line == 1);
}

BOOST_AUTO_TEST_CASE(every_kind_of_work_stops_and_leaks_nothing) {
  const TemporaryFolder folder;
  BOOST_REQUIRE(mkfifo((folder / "silent.csv").c_str(), S_IRWXU) == 0);
  Concurrency busy({.allow_files = true});
  busy.session.set("silent", (folder / "silent.csv").string());
  busy.session.define("real", [](double x) { return x; });
  busy.session.eval("sym s; x = realize(arange(1e6) * 1); A = realize(randn(600, 600)); y = 1");
  const std::size_t live = busy.session.memory().live;
  for (const std::string work :
       {"while True {}", "realize(sum(sin(x[:, None] * x)))", "while True { realize(A @ A) }",
        "while True { realize(inv(A)) }", "while True { realize(svd(A[:200, :200])) }",
        "expand((s^2 + s + 1)^100000)", "load(silent)", "while True { real(x) }"}) {
    for (const SharedVars& variables : {SharedVars(), SharedVars(Vars())}) {
      BOOST_TEST_CONTEXT(work) {
        std::stop_source stop;
        std::future<Value> result =
            busy.start("began(); y = { " + work + " }", {.stop = stop.get_token(), .variables = variables});
        busy.began.acquire();
        std::this_thread::sleep_for(5ms);  // So that the stop is likely to meet the work itself.
        stop.request_stop();
        BOOST_CHECK_THROW(result.get(), Cancelled);
        BOOST_TEST(busy.shown("y") == "1");
        BOOST_TEST(busy.memory_returns_to(live));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(endless_work_leaves_room_for_a_short_program) {
  Concurrency single({.threads = 1});
  std::stop_source stop;
  std::vector<std::future<Value>> results;
  for (const std::string_view source :
       {endless, endless, std::string_view("began(); sum(sin(arange(1e6)[:, None] * arange(1e6)))")}) {
    results.push_back(single.start(source, {.stop = stop.get_token()}));
    single.began.acquire();
  }
  BOOST_TEST(single.start("int(sum(arange(5_000_000)))").get().str() == "12499997500000");
  stop.request_stop();
  for (std::future<Value>& result : results) {
    BOOST_CHECK_THROW(result.get(), Cancelled);
  }
}

BOOST_AUTO_TEST_CASE(a_session_may_move_or_end_with_work_pending) {
  std::future<Value> moved = start("x = gate(); x");
  began.acquire();
  Session other = std::move(session);
  open_gate(3);
  BOOST_TEST(moved.get().as<int>() == 3);
  session = std::move(other);

  std::vector<std::future<Value>> results;
  for (const std::string_view source : {endless, std::string_view("x = gate()")}) {
    results.push_back(start(source));
    began.acquire();
  }
  results.push_back(start("while True { x = 2 }"));
  session = Session();
  for (std::future<Value>& result : results) {
    BOOST_REQUIRE(result.wait_for(0s) == std::future_status::ready);
    BOOST_CHECK_THROW(result.get(), Cancelled);
  }
  open_gate("an answer that comes too late");
}

BOOST_AUTO_TEST_CASE(a_callback_may_set_and_start_but_not_wait) {
  std::future<Value> inner;
  session.define("nested", [&] { return session.eval("1"); });
  session.define("follow_up", [&] {
    session.set("x", 5);
    inner = start("x");
  });
  BOOST_CHECK_THROW(session.eval("nested()"), Error);
  BOOST_CHECK_THROW(start("nested()").get(), Error);
  BOOST_TEST(shown("x = 1; follow_up(); x") == "1");
  BOOST_TEST(inner.get().as<int>() == 5);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
