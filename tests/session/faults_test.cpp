// One evaluation is cut short at many points. Each variable must be wholly old or wholly new, and nothing may
// leak.
#include "tests/session/checks.hpp"
#include "tests/session/compile/allocation_count.hpp"

namespace ricci::test {
namespace {

constexpr const char* start =
    "x = realize(zeros(40_000)); d = dict(k=realize(zeros(300))); t = (0, 0); s = 'aa'; n = 0";

/// Each statement keeps all the elements of its variable equal.
constexpr const char* work = R"(
    fn counter() { let count = 1; let read = () -> count; read }
    for turn in range(12) {
      x += 1; tick()
      x[::-1] = x * 2 - x[0]; tick()
      d.k = sort(d.k + counter()()); tick()
      t = map(item -> item + 1, t)
      s += "aa"
      n += 2^70; tick()
    }
    sym u; slope = str(simplify(diff(sin(u)^2 * exp(u), u))); tick()
    g = realize(grad(w -> sum(softmax(outer(w, w))^2))(ones(100))); tick()
    m = solve(eye(30) * 2, closure(ones((30, 30)), algebra=minplus)); tick())";

constexpr const char* is_whole =
    "all(x == x[0]) and all(d.k == d.k[0]) and t[0] == t[1] and len(s) % 2 == 0 and n % 2^70 == 0";

struct Trial {
  explicit Trial(std::optional<std::size_t> most_bytes = {})
      : session({.threads = 1, .max_memory = most_bytes, .jit = Jit::off}) {
    session.define("tick", [this] {
      if (--ticks_left == 0) {
        stopper.request_stop();
      }
      return 0;
    });
    session.eval(start);
  }

  /// Whether it ran to its end.
  bool finishes(Error::Kind allowed, std::optional<Deadline> deadline = {}) {
    try {
      session.eval(work, {.stop = stopper.get_token(), .deadline = deadline});
      return true;
    } catch (const Error& error) {
      BOOST_TEST((error.kind() == allowed), error.what());
      return false;
    }
  }

  void check_aftermath() {
    BOOST_TEST(session.eval(is_whole).as<bool>());
    for (const VariableInfo& variable : session.variables()) {
      session.eval("del " + variable.name);
    }
    constexpr std::size_t bookkeeping_bytes = 16 << 10;
    BOOST_TEST(session.memory().live < bookkeeping_bytes);
  }

  Session session;
  std::stop_source stopper;
  int ticks_left = -1;
};

BOOST_AUTO_TEST_SUITE(faults)

BOOST_AUTO_TEST_CASE(a_stop_after_any_statement) {
  int ticks = 1;
  for (bool finished = false; !finished; ++ticks) {
    Trial trial;
    trial.ticks_left = ticks;
    finished = trial.finishes(Error::Kind::cancelled);
    trial.check_aftermath();
  }
  BOOST_TEST(ticks > 50);
}

BOOST_AUTO_TEST_CASE(a_stop_at_any_time) {
  int stops = 0;
  for (std::chrono::duration<double, std::micro> time(1);; time *= 1.15, ++stops) {
    Trial trial;
    const bool finished =
        trial.finishes(Error::Kind::cancelled, after(std::chrono::duration_cast<Deadline::duration>(time)));
    trial.check_aftermath();
    if (finished) {
      break;
    }
  }
  BOOST_TEST(stops > 0);
}

BOOST_AUTO_TEST_CASE(the_memory_limit_at_any_size) {
  int failures = 0;
  for (std::size_t bytes = 380'000;; bytes += 7001, ++failures) {
    Trial trial(bytes);
    const bool finished = trial.finishes(Error::Kind::limit);
    trial.session.eval("g = m = None");
    trial.check_aftermath();
    if (finished) {
      break;
    }
  }
  BOOST_TEST(failures > 20);
}

BOOST_AUTO_TEST_CASE(a_failure_of_any_allocation) {
  int failures = 0;
  for (std::size_t nth = 1;; nth += 1 + nth / 40, ++failures) {
    Trial trial;
    const std::size_t before = allocations_on_this_thread();
    fail_allocation_on_this_thread(before + nth);
    try {
      trial.session.eval(work);
    } catch (const std::bad_alloc&) {
      // It is the host's to handle.
    } catch (const Error& error) {
      BOOST_TEST(error.what() == "tick: std::bad_alloc");
    }
    const bool was_reached = allocations_on_this_thread() >= before + nth;
    fail_allocation_on_this_thread(0);
    BOOST_TEST_CONTEXT("allocation " << nth) {
      trial.check_aftermath();
    }
    if (!was_reached) {
      break;
    }
  }
  BOOST_TEST(failures > 200);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
