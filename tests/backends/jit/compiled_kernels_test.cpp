#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/algebra_checks.hpp"
#include "tests/support/jit.hpp"

namespace ricci::test {
namespace {

struct Compiling : Fixture {
  Compiling() : Fixture(2, Jit::always) {}
};

/// The interpreter on one thread beside compiled code on two, with the same variables.
class Tiers {
 public:
  void define(const std::string& source) {
    interpreting_.eval(source);
    compiling_.eval(source);
  }

  void check(const std::string& formula) {
    BOOST_TEST(have_same_bits(interpreting_.eval(formula), compiling_.eval(formula)), formula);
  }

 private:
  Session interpreting_{SessionOptions{.threads = 1, .jit = Jit::off}};
  Session compiling_{SessionOptions{.threads = 2, .jit = Jit::always}};
};

BOOST_AUTO_TEST_SUITE(compiled_kernels, *boost::unit_test::enable_if<has_jit>())

BOOST_FIXTURE_TEST_CASE(random_expressions_match_the_reference, Compiling) {
  check_random_expressions(*this, 5000, 250);
}

BOOST_FIXTURE_TEST_CASE(every_operation_matches_the_reference_on_special_values, Compiling) {
  check_every_operation(*this, 2, 3);
}

BOOST_FIXTURE_TEST_CASE(they_write_in_place_and_through_strides, Compiling) {
  check_run_into(*this);
  check_default_run(*this);
  check_long_sums(*this);
}

BOOST_FIXTURE_TEST_CASE(every_cut_of_a_loop_nest_gives_the_interpreters_bits, Tiers) {
  for (const std::string_view dtype : {"float32", "float64"}) {
    for (const std::string_view shape : {"(70001, 3)", "(3, 70001)", "(257, 129)", "(1000, 17)", "(1, 1)"}) {
      BOOST_TEST_CONTEXT(dtype << ' ' << shape) {
        define(
            fmt::format("seed(1); x = realize({0}(randn({1}))); y = realize({0}(randn({1})))", dtype, shape));
        for (const std::string_view body :
             {"x * y - 0.3", "exp(x) * y[0] + x[:, :1]", "x[::-1] / y[:, ::-1]"}) {
          check(std::string(body));
          check(fmt::format("sum({})", body));
          check(fmt::format("sum({}, axis=0)", body));
          check(fmt::format("sum({}, axis=1)", body));
        }
      }
    }
  }
}

BOOST_FIXTURE_TEST_CASE(broadcast_reductions_give_the_interpreters_bits, Tiers) {
  for (const int inner : {2, 5, 8, 9, 100}) {
    BOOST_TEST_CONTEXT(inner) {
      define(fmt::format("seed(2); p = realize(randn((131, {0}))); q = realize(randn(({0}, 77)))", inner));
      check("sum((p[:, None] - q.T)^2, axis=2)");
      check("min(p[:, :, None] + q, axis=1)");
      check("prod(1 + p[:, :, None] * q / 100, axis=(0, 1))");
      check("argmax(p[:, :, None] * q, axis=1)");
    }
  }
}

BOOST_FIXTURE_TEST_CASE(nans_and_zeros_keep_their_bits_between_tiers, Tiers) {
  define("v = realize(tile([nan, -nan, 0.0, -0.0, inf, -inf, 1.5], 41)); x = v[:, None]; y = v");
  for (const std::string_view body :
       {"x + y", "-(x * y) - x", "minimum(x, y)", "maximum(x / y, 0.0)", "sqrt(x - y)", "where(x < y, -x, y)",
        "copysign(1.0, x * y)", "float16(x - y)"}) {
    check(std::string(body));
    check(fmt::format("max({}, axis=0)", body));
    check(fmt::format("min({}, axis=1)", body));
  }
  define("z = realize(tile([0.0, -0.0, -0.0], (90, 50)))");
  for (const std::string_view formula : {"min(z)", "max(-z, axis=0)", "min(z, axis=1)", "sum(z, axis=0)"}) {
    check(std::string(formula));
  }
}

BOOST_AUTO_TEST_CASE(a_kernel_that_is_swapped_in_the_background_keeps_its_bits) {
  const std::string loop = R"(
      seed(3); x = realize(randn((300, 1001))); first = realize(sum(x * x * 0.1 + x, axis=1))
      same = True; began = clock()
      while clock() - began < 0.4 { same = same and all(sum(x * x * 0.1 + x, axis=1) == first) }
      same)";
  BOOST_TEST(Session().eval(loop).as<bool>());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
