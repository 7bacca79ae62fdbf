#include <fmt/format.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

/// The arguments of each `series` give a polynomial that equals the expected one.
void check_series(std::initializer_list<Example> examples) {
  for (const auto& [arguments, expected] : examples) {
    const std::string source = fmt::format(
        "sym x, a; gap = series({}) - ({}) + 0 * x * a; bool(all(abs(subs(gap, x=0.75, a=1.25)) < 1e-12))",
        arguments, expected);
    check_shown({{source, "True"}});
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(taylor_series)

BOOST_AUTO_TEST_CASE(terms_are_exact_and_rise_in_degree) {
  check_shown({
      {"sym x; series(sin(x), x, 0, 6)", "x - x^3 / 6 + x^5 / 120"},
      {"sym x; series(tan(x), x, 0, 8)", "x + x^3 / 3 + 2 * x^5 / 15 + 17 * x^7 / 315"},
      {"sym x; series(log(x), x, 1, 4)", "x - 1 - (x - 1)^2 / 2 + (x - 1)^3 / 3"},
      {"sym x; series(sin(x), x, pi / 2, 3)", "1 - (x - pi / 2)^2 / 2"},
      {"sym x, a; series(exp(a * x), x, 0, 3)", "1 + a * x + a^2 * x^2 / 2"},
      {"sym x; series([cos(x), sin(x) / x], x, 0, 3)", "[1 - x^2 / 2, 1 - x^2 / 6]"},
      {"sym x; series(exp(1j * x), x, 0, 4)", "1 - x^2 / 2 + 1j * (x - x^3 / 6)"},
      {"sym x; series(sin(1j * x), x, 0, 4)", "1j * (x + x^3 / 6)"},
      {"sym x; (series(exp(x), x, 0, 0), series(exp(x), x, 0, 1), series(7, x, 0, 3))", "(0, 1, 7)"},
      {"sym x; simplify(series(tan(x), x, 0, 30) - series(tan(x), x, 0, 29))",
       "689005380505609448 * x^29 / 263505041412702261046875"},
  });
}

BOOST_AUTO_TEST_CASE(functions_agree_with_their_repeated_derivatives) {
  for (const std::string_view formula :
       {"exp(sin(x))", "asin(x) * acos(x)", "atanh(x) + asinh(x) + acosh(2 + x)", "tanh(x) / cosh(x)",
        "cbrt(x) + x^a", "x^x", "erf(x) + erfinv(x)", "gamma(x) + lgamma(x)", "atan2(x, a) + hypot(x, a)",
        "log2(x) * expm1(x)", "abs(x - 1) + maximum(x, 0.25) + floor(3 * x) + x % 0.3",
        "det([[x, 1], [a, exp(x)]])"}) {
    const std::string arguments = fmt::format("{}, x, 1/2, 4", formula);
    const std::string expected = fmt::format(
        "sum(array(map(k -> subs(diff({}, x, k), x=0.5) * (x - 0.5)^k / factorial(k), range(4))))", formula);
    check_series({{arguments, expected}});
  }
}

BOOST_AUTO_TEST_CASE(the_point_may_be_any_real_scalar) {
  const std::string cosine = "cos(0.5) - sin(0.5) * (x - 0.5) - cos(0.5) * (x - 0.5)^2 / 2";
  check_series({
      {"cos(x), x, 0.5, 3", cosine},
      {"sqrt((-x)^2), x, 0.5, 3", "x"},
      {"(x < 2) * log(-x), x, -0.5, 3", "log(0.5) - 2 * (x + 0.5) - 2 * (x + 0.5)^2"},
      {"abs(exp(x) - 2), x, 0.5, 2", "2 - exp(0.5) * (x + 0.5)"},
      {"exp(x), x, array(2), 2", "exp(2) * (x - 1)"},
      {"exp(x), x, realize(arange(3))[2], 2", "exp(2) * (x - 1)"},
      {"exp(x), x, float32(0.5), 2", "exp(0.5) * (x + 0.5)"},
      {"x^3, x, float16(0.5), 2", "0.75 * x - 0.25"},
      {"x^3, x, True, 2", "3 * x - 2"},
      {"x^3, x, a > 0, 2", "3 * x - 2"},
      {"x^3, x, int32(a), 2", "3 * x - 2"},
  });
}

BOOST_AUTO_TEST_CASE(functions_of_tensors_may_meet_plain_or_complex_numbers) {
  check_series({
      {"svd([[0, 2], [3, int32(x)]]).S, x, 0.5, 3", "[3, 2]"},
      {"eigh(diag([x, 2.5])).eigenvalues, x, 0.5, 2", "[x, 2.5]"},
      {"inv([[1, 1j * x], [0, 2]]), x, 0.5, 3", "[[1, -0.5j * x], [0, 0.5]]"},
      {"conv2d([[[1j * x, 2, 4]]], [[[[-1.0, 1]]]]), x, 0.5, 3", "[[[2 - 1j * x, 2]]]"},
  });
}

BOOST_AUTO_TEST_CASE(removable_singularities_are_removed) {
  check_series({
      {"sin(x) / x, x, 0, 5", "1 - x^2/6 + x^4/120"},
      {"(1 - cos(x)) / x^2, x, 0, 3", "1/2 - x^2/24"},
      {"x / (exp(x) - 1), x, 0, 5", "1 - x/2 + x^2/12 - x^4/720"},
      {"1 / x - 1 / sin(x), x, 0, 4", "-x/6 - 7 * x^3/360"},
      {"(1 + x)^(1 / x), x, 0, 3", "e * (1 - x/2 + 11 * x^2/24)"},
      {"sin(x - a) / (x - a), x, a, 3", "1 - (x - a)^2/6"},
      {"(x - pi/2) * tan(x), x, pi/2, 3", "-1 + (x - pi/2)^2/3"},
      {"x * gamma(x), x, 0, 2", "1 + digamma(1) * x"},
      {"sqrt(x^4 + x^5) + abs(x^2) + cbrt(x^3), x, 0, 4", "x + 2 * x^2 + x^3/2"},
      {"where(x == 0, 1, sin(x) / x), x, 0, 3", "1 - x^2/6"},
      {"where(x > 0, log(x), x), x, -1, 3", "x"},
  });
}

BOOST_AUTO_TEST_CASE(coefficients_may_be_tensors) {
  check_shown({{"sym x, S[n, n]; M = [[1.0, 2], [3, 4]]; bool(allclose("
                "subs(series(inv(eye(n) - x * S), x, 0, 3), x=0.5, S=M), eye(2) + M / 2 + M @ M / 4))",
                "True"},
               {"sym x; v = linspace(0, 1, 2000); bool(allclose("
                "subs(series(sum(exp(x * v)), x, 0, 3), x=0.5), sum(1 + v / 2 + v^2 / 8)))",
                "True"}});
}

BOOST_AUTO_TEST_CASE(shared_parts_and_long_constants_are_not_multiplied_out) {
  check_shown(
      {{"sym x; y = x; for i in range(30) { y = sin(y) + cos(y) }; slope = diff(series(y, x, 0, 3), x, 2); "
        "bool(isclose(float(slope), float(subs(diff(y, x, 2), x=0)), atol=0))",
        "True"},
       {"sym x, a, b, c, d; series((a + b + c + d)^5000 * sin(x), x, 0, 2)", "(a + b + c + d)^5000 * x"}});
}

BOOST_AUTO_TEST_CASE(a_formula_without_a_series_is_refused) {
  check_refused({
      {"sym x; series(1 / x^2, x, 0, 3)", "a pole of order 2"},
      {"sym x; series(tan(x), x, pi / 2, 1)", "a pole of order 1"},
      {"sym x; series(exp(1 / x), x, 0, 3)", "a pole inside exp"},
      {"sym x; series(sqrt(x), x, 0, 1)", "a branch point"},
      {"sym x; series(asin(x), x, 1, 1)", "a branch point"},
      {"sym x; series(x * log(x), x, 0, 3)", "log, which is not finite"},
      {"sym x; series(log(x), x, -1, 3)", "log, which is not real"},
      {"sym x; series(abs(x), x, 0, 3)", "a kink"},
      {"sym x; series(sqrt(x^2), x, 0, 3)", "a kink"},
      {"sym x; series(floor(x), x, 2, 3)", "a jump"},
      {"sym x; series(floor(1 + x^3), x, 0, 3)", "a jump"},
      {"sym x; series(1 / (x - x), x, 0, 3)", "a division by zero"},
      {"sym x; series(sin(x), x, x, 3)", "the point depends on the variable"},
      {"sym x; series(exp(-x), x, inf, 3)", "must be finite"},
      {"sym x; series(1 / x, x, -inf, 3)", "must be finite"},
      {"sym x; series(x^2, x, nan, 3)", "must be finite"},
      {"sym x; series(atan(x), x, log(0), 3)", "must be finite"},
      {"sym x, a; series(atan(x), x, a * inf, 3)", "must be finite"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
