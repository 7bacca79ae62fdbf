#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "tests/support/jit.hpp"

namespace ricci::test {
namespace {

/// A stored tensor of all the terms is reduced by the general kernel.
void check_product(Session& session, std::string_view reduction, std::string_view terms, int axis) {
  const Value tiled = session.eval(fmt::format("{}({}, axis={})", reduction, terms, axis));
  const Value general = session.eval(fmt::format("{}(realize({}), axis={})", reduction, terms, axis));
  BOOST_TEST(have_same_bits(tiled, general), reduction << " of " << terms);
}

BOOST_AUTO_TEST_SUITE(tiled_product)

BOOST_AUTO_TEST_CASE(every_pair_of_operations_matches_the_general_kernel) {
  Session session;
  for (const std::string_view dtype : {"float32", "float64", "int32", "int64", "bool"}) {
    for (const std::string_view sides : {"6, 4, 200", "37, 300, 71", "401, 9, 230", "50, 257, 64"}) {
      BOOST_TEST_CONTEXT(dtype << ' ' << sides) {
        session.eval(fmt::format(R"(
            seed(1); m, k, n = {1}
            draw(*shape) = realize(if {0} == bool {{ rand(shape) < 0.05 }} else {{ astype(randint(1, 999, shape), {0}) }})
            a, b, ta, tb, batch = draw(m, k), draw(k, n), draw(k, m), draw(n, k), draw(2, k, n))",
                                 dtype, sides));
        check_product(session, "min", "a[:, :, None] + b", 1);
        check_product(session, "max", "ta.T[:, :, None] + tb.T", 1);
        check_product(session, "max", "a[::-1, None] * tb", 2);
        check_product(session, "max", "minimum(b[:, None, ::2], ta[:, :, None])", 0);
        check_product(session, "min", "maximum(a[:, :, None], batch[:, None])", 2);
        check_product(session, "max", "tb[:, :, None] * ta", 1);
        if (!dtype.starts_with("float")) {
          BOOST_TEST(session.eval("all(a @ b == astype(float64(a) @ float64(b), a.dtype))").as<bool>());
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(no_nan_is_dropped) {
  Session session;
  for (const std::string_view change :
       {"a[39, 0] = nan", "b[299, 49] = nan", "a[3, 7] = inf; b[7, 20] = -inf", "a[0, 5] = inf; b[5, 0] = 0",
        "a[:, 1] = inf"}) {
    BOOST_TEST_CONTEXT(change) {
      session.eval(fmt::format("seed(2); a = randn((40, 300)); b = randn((300, 50)); {}", change));
      check_product(session, "min", "a[:, :, None] + b", 1);
      check_product(session, "max", "a[:, :, None] * b", 1);
      check_product(session, "max", "minimum(a[:, :, None], b)", 1);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
