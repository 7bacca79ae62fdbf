#include <fmt/core.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

/// Each ring is its `algebra=`, its operations on plain numbers, and a draw of elements.
constexpr std::string_view definitions = R"(
    whole(shape) = float64(randint(-9, 10, shape))
    holes(x, zero) = where(rand(x.shape) < 0.3, zero, x)
    ring(algebra, add, mul, zero, one, draw) = dict(algebra=algebra, add=add, mul=mul, zero=zero, one=one, draw=draw)
    own(add, mul, zero, one, draw) = ring(semiring(add, mul, zero, one), add, mul, zero, one, draw)
    plus(a, b) = a + b
    times(a, b) = a * b
    log_add(a, b) = if max(a, b) == -inf { -inf } else { max(a, b) + log1p(exp(-abs(a - b))) }
    rings = dict(
      plustimes=ring(plustimes, plus, times, 0, 1, whole),
      minplus=ring(minplus, min, plus, inf, 0, s -> holes(whole(s), inf)),
      narrow=ring(minplus, min, plus, inf, 0, s -> int32(whole(s))),
      maxplus=ring(maxplus, max, plus, -inf, 0, s -> float32(holes(whole(s), -inf))),
      maxtimes=ring(maxtimes, max, times, 0, 1, s -> rand(s)),
      maxmin=ring(maxmin, max, min, -inf, inf, s -> float16(whole(s))),
      boolean=ring(boolean, (a, b) -> a or b, (a, b) -> a and b, False, True, s -> rand(s) < 0.2),
      logsum=ring(logsum, log_add, plus, -inf, 0, s -> holes(300 * randn(s), -inf)),
      modular=own((a, b) -> (a + b) % 1009, (a, b) -> a * b % 1009, 0, 1, s -> randint(0, 1009, s)),
      parity=own(bitwise_xor, (a, b) -> a & b, 0, 255, s -> uint8(randint(0, 256, s))),
      tropical=own(min, plus, inf, 0, s -> holes(whole(s), inf)))

    fn by_loops(R, a, b) {
      c = zeros((a.shape[0], b.shape[1]))
      for i in range(a.shape[0]) { for j in range(b.shape[1]) {
        total = R.zero
        for k in range(a.shape[1]) { total = R.add(total, R.mul(item(a[i, k]), item(b[k, j]))) }
        c[i, j] = total
      } }
      c
    }
    same(x, y) = x.shape == y.shape and allclose(float64(x), y, rtol=1e-12, atol=0))";

constexpr std::array ring_names{"plustimes", "minplus", "narrow",  "maxplus", "maxtimes", "maxmin",
                                "boolean",   "logsum",  "modular", "parity",  "tropical"};

/// The condition must hold for each ring R.
void check_for_every_ring(std::string_view condition) {
  Session session;
  session.eval(definitions);
  for (const std::string_view name : ring_names) {
    BOOST_TEST_CONTEXT(name << ": " << condition) {
      const std::string source =
          fmt::format("seed(1); R = rings.{}; S = R.algebra; bool({{ {} }})", name, condition);
      BOOST_CHECK_NO_THROW(BOOST_CHECK(session.eval(source).as<bool>()));
    }
  }
}

BOOST_AUTO_TEST_SUITE(semirings)

BOOST_AUTO_TEST_CASE(products_match_a_triple_loop) {
  for (const std::string_view sides : {"1, 1, 1", "3, 1, 2", "2, 37, 3", "33, 5, 41"}) {
    check_for_every_ring(
        fmt::format("m, k, n = {}; a = R.draw((m, k)); b = R.draw((k, n)); c = matmul(a, b, algebra=S)\n"
                    "c.dtype == a.dtype and same(c, by_loops(R, a, b))",
                    sides));
  }
}

BOOST_AUTO_TEST_CASE(long_sums_and_large_outputs_match_it_too) {
  check_for_every_ring(
      "a = R.draw((1, 70001)); b = R.draw((70001, 1)); same(matmul(a, b, algebra=S), by_loops(R, a, b))");
  check_for_every_ring(
      "a = R.draw((260, 35)); b = R.draw((35, 270))\n"
      "same(matmul(a, b, algebra=S)[::37, ::41], by_loops(R, a[::37], b[:, ::41]))");
}

BOOST_AUTO_TEST_CASE(batches_vectors_and_subscripts_follow_the_ordinary_rules) {
  check_for_every_ring(
      "a = R.draw((2, 1, 3, 4)); b = R.draw((3, 4, 2)); c = matmul(a, b, algebra=S)\n"
      "c.shape == (2, 3, 3, 2) and same(c[1, 2], by_loops(R, a[1, 0], b[2]))");
  check_for_every_ring(
      "a = R.draw((5, 6)); b = R.draw((7, 6)); v = R.draw(7)\n"
      "same(einsum('ij,kj,k', a, b, v, algebra=S), by_loops(R, a, astype(by_loops(R, b.T, v[:, None]), "
      "a.dtype))[:, 0])");
  check_for_every_ring(
      "a = R.draw((2, 3, 4)); b = R.draw((4, 5, 3))\n"
      "same(einsum('ijk,klj->li', a, b, algebra=S), by_loops(R, a.reshape(2, 12), transpose(b, (2, 0, "
      "1)).reshape(12, 5)).T)");
  check_for_every_ring(
      "a = R.draw((6, 6)); total = R.zero; for i in range(6) { total = R.add(total, item(a[i, i])) }\n"
      "same(einsum('ii', a, algebra=S), array(total))");
  check_for_every_ring(
      "a = R.draw((3, 4, 4)); same(vmap(x -> matrix_power(x, 3, algebra=S))(a)[2],"
      "by_loops(R, a[2], astype(by_loops(R, a[2], a[2]), a.dtype)))");
}

BOOST_AUTO_TEST_CASE(the_cheapest_order_and_no_cube_of_terms_fit_in_little_memory) {
  Session session({.max_memory = 24 << 20});
  session.eval(definitions);
  for (const std::string_view name : {"minplus", "logsum", "modular"}) {
    session.eval(
        fmt::format("R = rings.{}; v = realize(R.draw(20_000)); a = realize(R.draw((300, 300)))", name));
    BOOST_CHECK_NO_THROW(session.eval("einsum('i,j,j', v, v, v, algebra=R.algebra)"));
    BOOST_CHECK_NO_THROW(session.eval("matmul(a, a, algebra=R.algebra)"));
  }
}

BOOST_AUTO_TEST_CASE(a_closure_is_the_sum_of_the_powers) {
  Session session;
  session.eval(R"(
      add_11(a, b) = (a + b) % 11
      times_11(a, b) = a * b % 11
      fn settles(a, S, add) {
        total = matrix_power(a, 0, algebra=S)
        power = total
        for turn in range(150) { power = matmul(power, a, algebra=S); total = add(total, power) }
        found = closure(a, algebra=S)
        found.dtype == total.dtype and allclose(found, total, rtol=1e-9)
      })");
  for (const std::string_view shape : {"(1, 1)", "(8, 8)", "(2, 21, 21)", "(70, 70)"}) {
    session.eval(fmt::format(
        "seed(2); x = rand({0}); edges = rand({0}) < 0.15; n = x.shape[-1]; height = randn(n)", shape));
    for (const std::string_view arguments :
         {"where(edges, x + height[:, None] - height, inf), minplus, minimum",
          "where(edges, -x, -inf), maxplus, maximum", "x * edges, maxtimes, maximum",
          "where(edges, x, -inf), maxmin, maximum", "edges, boolean, (a, b) -> a | b",
          "log(0.8 * x * edges / n), logsum, logaddexp", "(x - 0.5) / n, plustimes, (a, b) -> a + b",
          "triu(int64(edges), 1), plustimes, (a, b) -> a + b",
          "where(edges, x, inf), semiring(minimum, (a, b) -> a + b, inf, 0), minimum",
          "triu(int64(9 * x), 1), semiring(add_11, times_11, 0, 1), add_11"}) {
      BOOST_TEST(session.eval(fmt::format("settles({})", arguments)).as<bool>(), arguments << ' ' << shape);
    }
  }
}

BOOST_AUTO_TEST_CASE(derivatives_match_differences) {
  Session session;
  session.eval("seed(3); a = rand((11, 11)) + 3; w = randn((11, 11)); step = randn((11, 11))");
  for (const std::string_view value :
       {"matmul(x, a, algebra=minplus)", "matrix_power(x, 3, algebra=maxplus)",
        "matmul(a, 300 * x, algebra=logsum)", "einsum('ij,jk,kl', x, a, x, algebra=logsum)",
        "closure((x - 3)^2, algebra=minplus)", "closure(-x, algebra=logsum)", "closure(x / 100)",
        "matmul(x, x, algebra=semiring(hypot, (a, b) -> a * b, 0, 1))"}) {
    session.eval(
        fmt::format("f(x) = sum(w * {}); slope = (f(a + 1e-7 * step) - f(a - 1e-7 * step)) / 2e-7", value));
    BOOST_TEST(session.eval("allclose([sum(grad(f)(a) * step), jvp(f, (a,), (step,))[1]], slope, rtol=1e-4)")
                   .as<bool>(),
               value);
  }
  check_shown({
      {"grad(x -> matmul(x, [0, -inf], algebra=logsum))([1.0, 2])", "[1.0, 0.0] float64 (2,)"},
      {"grad(x -> matmul([[0, 0], [-inf, -inf]], x, algebra=logsum)[0])([1.0, 1])",
       "[0.5, 0.5] float64 (2,)"},
      {"ravel(grad(d -> closure(d, algebra=minplus)[0, 1])([[0, 3], [inf, 0]]))",
       "[0.0, 1.0, 0.0, 0.0] float64 (4,)"},
  });
}

BOOST_AUTO_TEST_CASE(edge_cases_have_the_semirings_values) {
  check_shown({
      {"float(matmul(zeros(0), zeros(0), algebra=logsum))", "-inf"},
      {"int(matmul(int8(zeros(0)), int8(zeros(0)), algebra=maxmin))", "-128"},
      {"ravel(closure([[5, 2], [1, 7]], algebra=minplus))", "[0, 2, 1, 0] int64 (4,)"},
      {"int(matmul([2^62, -2^62], [-2^62, 2^62], algebra=minplus))", "0"},
      {"float(matmul([1, nan], [1, 1], algebra=minplus))", "nan"},
      {"float(matmul([1, 2], [3, 4], algebra=semiring((a, b) -> a + b, (a, b) -> a * b / 2, 0, 2)))", "5.5"},
      {"a = [[0.5, 0.1, -0.04], [0, 0.5, 0.2], [0, 0, 0.5]]; Z = semiring((a, b) -> a + b, (a, b) -> a * b, "
       "0, 1)\nallclose(closure(a, Z), closure(a))",
       "True"},
      {"any(grad(d -> closure(d, minplus)[0, 2])([[0, 1, inf], [inf, 0, inf], [inf, inf, 0]]))", "False"},
      {"closure(zeros((0, 0)), algebra=minplus).shape", "(0, 0)"},
      {"sym x, y; subs(minplus([x, 1], [2, y]), x=5, y=3)", "4.0"},
  });
}

BOOST_AUTO_TEST_CASE(bad_input_is_named) {
  check_refused({
      {"closure([[0, 1, inf], [inf, 0, 1], [-3, inf, 0]], algebra=minplus)", "a cycle has a negative length"},
      {"d = full((40, 40), 9.0); d[3, 35] = -5; d[35, 3] = 4; closure(d, algebra=minplus)", "diverges"},
      {"closure([[-1.0]], algebra=minplus)", "diverges"},
      {"closure([[1.5]], algebra=maxtimes)", "a product over 1"},
      {"closure(log([[0.5, 0.5], [0.5, 0.6]]), algebra=logsum)", "diverges"},
      {"closure([[0.9, 0.1], [0.4, 0.6]])", "diverges"},
      {"closure(2 * eye(64, dtype=int))", "diverges"},
      {"closure([[-1.0]], algebra=semiring((a, b) -> a + b, (a, b) -> a * b, 0, 1))", "diverges"},
      {"closure([[2.0]], algebra=semiring((a, b) -> a + b, (a, b) -> a * b, 0, 1))", "diverges"},
      {"closure(log(full((3, 3), 1 / 3)), algebra=logsum)", "diverges"},
      {"closure(float32([[0.1, 0.9], [0.9, 0.1]]))", "diverges"},
      {"closure([[0, 2^32], [2^32, 0]], algebra=maxtimes)", "a product over 1"},
      {"closure([[inf, -inf], [inf, inf]], algebra=minplus)", "holds -inf"},
      {"closure([[nan]], algebra=minplus)", "holds nan"},
      {"closure(ones((2, 3)))", "square"},
      {"matrix_power([[1]], 0, algebra=minplus)", "zero, inf, which int64 cannot hold"},
      {"matrix_power([[1.0]], -1, algebra=minplus)", "no inverses"},
      {"matmul(int8([100, 1]), int8([100, 1]), algebra=minplus)", "overflows int8"},
      {"matmul(uint8([[200], [1]]), uint8([[1, 56]]), algebra=maxplus)", "overflows uint8"},
      {"matrix_power([[-2^61]], 5, algebra=minplus)", "overflows int64"},
      {"matmul([1j], [1], algebra=minplus)", "takes real numbers"},
      {"matmul([1], [1], algebra='minplus')", "without quotes"},
      {"matmul([1], [1], algebra=semiring((a, b) -> if a < b { a } else { b }, minimum, 0, 1))",
       "add cannot be traced"},
      {"matmul([1], [1], algebra=semiring(minimum, (a, b) -> [a, b], 0, 1))", "mul must give one number"},
      {"matmul([1.0], [1], algebra=semiring(minimum, (a, b) -> a & b, 0, 1))", "float64"},
      {"semiring(1, minimum, 0, 1)", "add must be a function"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
