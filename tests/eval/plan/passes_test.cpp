#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/session/checks.hpp"
#include "tests/support/jit.hpp"

namespace ricci::test {
namespace {

using checks::mentions;

/// `step` marks where a kernel ends anyway. With `realize` in its place, each kernel runs alone.
constexpr std::string_view programs = R"(
    fn soft(x, step) {
      y = step(exp(x - step(max(x, axis=-1, keepdims=True))))
      y / step(sum(y, axis=-1, keepdims=True))
    }
    fn normed(x, step) {
      c = x - step(sum(x, axis=-1, keepdims=True)) / x.shape[-1]
      c / step(sqrt(step(sum(c * c, axis=-1, keepdims=True))))
    }
    fn mirrored(x, step) { y = step(exp(x)); y[..., ::-1] / step(sum(y, axis=-1, keepdims=True)) }
    fn across_rows(x, step) { y = step(exp(x)); y[::-1] / step(sum(y, axis=-1, keepdims=True)) }
    fn by_columns(x, step) { x / step(sum(x * x, axis=0)) }
    same(x) = x)";

std::string explanation(Session& session, std::string_view formula) {
  return session.eval(fmt::format("explain({})", formula)).as<std::string>();
}

BOOST_AUTO_TEST_SUITE(passes)

BOOST_AUTO_TEST_CASE(kernels_in_one_pass_give_the_bits_of_separate_ones) {
  for (const Jit jit : fixed_tiers()) {
    Session session({.jit = jit});
    session.eval(programs);
    for (const std::string_view shape : {"(513, 301)", "(50001, 3)", "(7, 67, 300)", "(65, 20001)"}) {
      session.eval(fmt::format("seed(1); x = realize(randn({}))", shape));
      BOOST_TEST(mentions(explanation(session, "soft(x, same)"), "share one pass"), shape);
      for (const std::string_view name : {"soft", "normed", "mirrored", "across_rows", "by_columns"}) {
        for (const std::string_view input : {"x", "x[::-1, 1:]"}) {
          const Value together = session.eval(fmt::format("{}({}, same)", name, input));
          const Value apart = session.eval(fmt::format("{}({}, realize)", name, input));
          BOOST_TEST(have_same_bits(together, apart), name << " of " << input << ' ' << shape);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(what_only_a_pass_needs_is_never_stored_whole) {
  Session session;
  session.eval(programs);
  session.eval("x = realize(randn((2048, 512)))");
  const std::size_t input = session.memory().live;
  const std::size_t before = session.memory().peak;
  session.eval("y = realize(soft(x, same)); None");
  BOOST_TEST(session.memory().peak < std::max(before + 1, input * 5 / 2));
}

BOOST_AUTO_TEST_CASE(an_intermediate_that_a_variable_holds_stays_right) {
  Session session;
  session.eval("x = realize(randn((512, 512))); y = exp(x); z = realize(y / sum(y, axis=1, keepdims=True))");
  BOOST_TEST(session.eval("all(y == realize(exp(x)))").as<bool>());
}

BOOST_AUTO_TEST_CASE(several_outputs_come_from_one_reading_of_their_input) {
  for (const Jit jit : fixed_tiers()) {
    Session session({.jit = jit});
    session.eval("seed(2); x = realize(randn(1_200_001))");
    BOOST_TEST(mentions(explanation(session, "sum(x * x) + max(x) - min(x)"), "share one pass"));
    const Value together = session.eval("sum(x * x) + max(x) - min(x)");
    BOOST_TEST(
        have_same_bits(together, session.eval("realize(sum(x * x)) + realize(max(x)) - realize(min(x))")));
  }
}

BOOST_AUTO_TEST_CASE(outputs_that_bypass_the_cache_are_whole) {
  for (const Jit jit : fixed_tiers()) {
    Session session({.jit = jit});
    for (const std::string_view shape : {"(11_000_003,)", "(11_001, 1001)", "(3_700_001, 3)"}) {
      session.eval(fmt::format("n = prod({0}); k = int32(arange(n)).reshape({0})", shape));
      session.eval("x = realize(k + 0); y = realize(x * 3 + x[..., :1])");
      BOOST_TEST(session.eval("all(y - x[..., :1] == k * 3)").as<bool>(), shape);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
