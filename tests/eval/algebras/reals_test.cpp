#include <fmt/core.h>

#include <random>
#include <sstream>

#include "tests/eval/tables.hpp"
#include "tests/session/checks.hpp"

namespace ricci::test {
namespace {

BOOST_AUTO_TEST_SUITE(reals)

// The digits are mpmath's.
BOOST_AUTO_TEST_CASE(digits_are_right) {
  check_shown({
      {"evalf(pi, 40)", "3.141592653589793238462643383279502884197"},
      {"evalf(exp(pi * sqrt(163)), 32)", "262537412640768743.99999999999925"},
      {"evalf(exp(1000), digits=10)", "1.970071114e+434"},
      {"sym x; evalf(gamma(x), 25, x=1/2)", "1.772453850905516027298167"},
      {"sym x; evalf(gamma(x), 10, x=-1/2)", "-3.544907702"},
      {"sym x; evalf(sin(x), 20, x=10^22)", "-0.85220084976718880177"},
      {"sym x; evalf(x, 20, x=0.1)", "0.10000000000000000555"},
      {"sym x; evalf(x, 20, x='-0.1e-3')", "-0.00010000000000000000000"},
      {"sym x; evalf(x^(1/3), 5, x=8)", "2.0000"},
      {"sym v[2]; evalf(sqrt(v @ v), 3, v=[30, 40])", "50.0"},
      {"sym x; evalf(det([[x, 1], [1, x]]), 4, x=100)", "9999"},
      {"sym x; evalf(where(x > 0, log(x), -x), 3, x=-2)", "2.00"},
      {"sym x; evalf(tanh(x) * 3 / 20, 1, x=1000)", "0.1"},
      {"sym v[2]; evalf(v[0] * v[1], 20, v=[pi, 1/3])", "1.0471975511965977462"},
      {"sym x; evalf(matmul([x, 1], [0, 0], algebra=logsum), 20, x=1)", "1.6931471805599453094"},
      {"evalf(3/20, 1)", "0.2"},
      {"evalf(1/3)", "0.333333333333333"},
      {"len(evalf(e, 10_000))", "10001"},
      {"map(turn -> evalf(1/7, 20), range(30))[-1]", "0.14285714285714285714"},
  });
}

BOOST_AUTO_TEST_CASE(large_terms_may_cancel) {
  check_shown({
      {"sym x; evalf(x + 1 - x, 5, x=10^100)", "1.0000"},
      {"sym x; evalf(cosh(x) - sinh(x), 10, x=1000)", "5.075958898e-435"},
      {"sym x; evalf((1 - cos(x)) / x^2, 20, x='1e-400')", "0.50000000000000000000"},
      {"sym a, b; evalf(333.75 * b^6 + a^2 * (11 * a^2 * b^2 - b^6 - 121 * b^4 - 2) + 5.5 * b^8 + a / (2 * "
       "b), 20,"
       "a=77617, b=33096)",
       "-0.82739605994682136814"},
      {"sym x; evalf(sin(x), 10, x=pi)", "0"},
      {"sym x; evalf(sin(x)^2 + cos(x)^2 - 1, 10, x=3)", "0"},
  });
}

BOOST_AUTO_TEST_CASE(bounds_are_close_where_a_symbol_occurs_twice) {
  check_shown({
      {"sym x; bounds(x^2, x=(-1, 2))", "[0.0, 4.0] float64 (2,)"},
      {"sym x; r = bounds(x * (1 - x), x=(0, 1)); bool(r[0] == 0 and 0.25 <= r[1] < 0.2501)", "True"},
      {"sym x; bounds(sqrt(x), x=[-4, 9])", "[0.0, 3.0] float64 (2,)"},
      {"sym x; bounds(exp(-x^2), x=(-inf, inf))", "[0.0, 1.0] float64 (2,)"},
      {"sym x; r = bounds(1 / x, x=(-1, 1)); (float(r[0]), float(r[1]))", "(-inf, inf)"},
      {"sym v[2], y; bounds(sum(v) * y, v=([0, 1], 2), y=2)", "[2.0, 8.0] float64 (2,)"},
      {"r = bounds(pi); bool(r[0] == pi < r[1] < pi + 1e-15)", "True"},
  });
}

BOOST_AUTO_TEST_CASE(bounds_hold_sampled_points_and_digits_agree_with_floats) {
  constexpr std::array unary{"-",       "abs",     "sign",    "sqrt",   "cbrt",  "exp",   "exp2",
                             "expm1",   "log",     "log2",    "log10",  "log1p", "sin",   "cos",
                             "tan",     "arcsin",  "arccos",  "arctan", "sinh",  "cosh",  "tanh",
                             "arcsinh", "arccosh", "arctanh", "erf",    "erfc",  "gamma", "lgamma",
                             "digamma", "floor",   "ceil",    "trunc",  "rint"};
  constexpr std::array binary{"{} + {}",
                              "{} - {}",
                              "{} * {}",
                              "{} / {}",
                              "{} // {}",
                              "{} % {}",
                              "fmod({}, {})",
                              "({})^({})",
                              "({})^3 * ({})^-2",
                              "minimum({}, {})",
                              "maximum({}, {})",
                              "arctan2({}, {})",
                              "hypot({}, {})",
                              "where({0} < {1}, {0}, 2)",
                              "where(({0} >= 0) & ({1} != 1), {1}, -3)"};
  std::mt19937 random(1);
  Session session;
  session.eval(R"(
      seed(1); sym x, y
      fn holds(f) {
        ends = sort(if rand() < 0.5 { float64(randint(-3, 4, (2, 2))) } else { 3 * randn((2, 2)) })
        points = ends[:, :1] + (ends[:, 1:] - ends[:, :1]) * concatenate(([[0, 0, 1, 1], [0, 1, 0, 1]], rand((2, 300))), 1)
        points = clip(points, ends[:, :1], ends[:, 1:])
        values = lambdify(f, x, y)(*points)
        # A pole or a jump may be met exactly, with either sign of zero.
        is_ordinary = isfinite(values) & all(points != 0, axis=0)
        if not any(is_ordinary) { return True }
        lo, hi = bounds(f, x=ends[0], y=ends[1])
        slack = 1e-14 * abs(values)
        is_inside = all(~is_ordinary | ((lo <= values + slack) & (values - slack <= hi)))
        is_generic = is_ordinary[-1] and all(ends != rint(ends)) and 1e-6 < abs(values[-1]) < 1e6
        is_inside and (not is_generic or isclose(float(evalf(f, 17, x=points[0, -1], y=points[1, -1])), values[-1], rtol=1e-6))
      })");
  const auto check = [&](const std::string& formula) {
    BOOST_TEST_CONTEXT(formula) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK(session.eval(fmt::format("bool(holds({}))", formula)).as<bool>()));
    }
  };
  for (int turn = 0; turn < 4; ++turn) {
    for (const char* function : unary) {
      check(fmt::format("{}(x)", function));
    }
    for (const char* form : binary) {
      check(fmt::format(fmt::runtime(form), "x", "y"));
      check(fmt::format(fmt::runtime(form), fmt::format("{}(x)", unary.at(random() % unary.size())),
                        "(x + y / 3)"));
    }
  }
}

BOOST_AUTO_TEST_CASE(bad_input_is_named) {
  check_refused({
      {"sym x, y; evalf(x + y, 5, x=1)", "nothing is given for the symbol y"},
      {"sym x; evalf(erfinv(x), 5, x=1/2)", "lack the operation erfinv"},
      {"sym x; bounds(polygamma(1, x), x=(1, 2))", "lack the operation polygamma"},
      {"sym x; evalf(sqrt(x), 5, x=-1)", "no real value"},
      {"sym x; evalf(x * 1j, 5, x=1)", "complex"},
      {"sym x; evalf([x, x], 5, x=1)", "scalar formula"},
      {"sym x; evalf(x, 5, x='one')", "decimal"},
      {"sym x; evalf(gamma(x), 5000, x=1/3)", "at most 1220 digits"},
      {"sym x; evalf(4 * arctan(1 / 5 + x) - arctan(1 / 239 + x) - arctan(1 + x), 5, x=0)",
       "cannot be told from 0"},
      {"evalf(sigmoid(1), 30)", "already rounded"},
      {"bounds(sigmoid(1))", "already rounded"},
      {"evalf(pi, 0)", "from 1 to"},
      {"evalf(pi, 10^9)", "from 1 to"},
      {"sym x; bounds(x, x=(2, 1))", "is empty"},
      {"sym x; bounds(x, x=(1, 2, 3))", "a pair"},
      {"sym x; bounds(x, x=(0, nan))", "no real number"},
      {"sym x; bounds(log(x), x=(-2, -1))", "no real value"},
  });
}

/// Writes each operation out.
class Spelling final : public Algebra<std::string> {
 public:
  std::optional<std::string> constant(const Constant& number) override {
    return number.text == "e" ? std::nullopt : std::optional(std::string(number.text));
  }

  std::optional<std::string> apply(Operation operation, std::span<const std::string> operands) override {
    const std::map<Operation, std::string> names{{Operation::add, "add"},     {Operation::multiply, "mul"},
                                                 {Operation::digamma, "psi"}, {Operation::not_equal, "ne"},
                                                 {Operation::where, "if"},    {Operation::power, "pow"}};
    if (!names.contains(operation)) {
      return std::nullopt;
    }
    std::string text = "(" + names.at(operation);
    for (const std::string& operand : operands) {
      text += " " + operand;
    }
    return text + ")";
  }
};

/// Its numbers are the enumerators of the operations that gave them.
class LastOperation final : public Algebra<int> {
 public:
  std::optional<int> constant(const Constant& /*number*/) override { return -1; }

  std::optional<int> apply(Operation operation, std::span<const int> /*operands*/) override {
    return static_cast<int>(operation);
  }
};

BOOST_AUTO_TEST_CASE(each_operation_keeps_its_name_and_number) {
  std::istringstream formulas(R"(
    -x abs(x) sign(x) floor(x) ceil(x) trunc(x) rint(x)
    sqrt(x) cbrt(x) exp(x) exp2(x) expm1(x) log(x) log2(x) log10(x) log1p(x)
    sin(x) cos(x) tan(x) arcsin(x) arccos(x) arctan(x) sinh(x) cosh(x) tanh(x) arcsinh(x) arccosh(x) arctanh(x)
    erf(x) erfc(x) erfinv(x) gamma(x) lgamma(x) digamma(x)
    x+y x-y x*y x/y x//y x%y fmod(x,y) x^y
    minimum(x,y) maximum(x,y) arctan2(x,y) hypot(x,y) copysign(x,y) polygamma(2,x)
    x<y x<=y x>y x>=y x==y x!=y
    where(x<y,x,y))");
  Session session;
  session.eval("sym x, y");
  LastOperation algebra;
  int expected = 0;
  for (std::string formula; formulas >> formula; ++expected) {
    BOOST_TEST(evaluate_in(algebra, session.eval(formula), {{"x", -1}, {"y", -1}}) == expected, formula);
  }
  BOOST_TEST(expected == static_cast<int>(Operation::where) + 1);
}

BOOST_AUTO_TEST_CASE(a_hosts_algebra_is_given_each_operation) {
  Session session;
  session.eval("sym x, A[2, 2]");
  Spelling algebra;
  const auto spelt = [&](const char* source) {
    return evaluate_in(algebra, session.eval(source), {{"x", "X"}, {"A[0, 0]", "P"}, {"A[1, 1]", "S"}});
  };
  BOOST_TEST(spelt("where(x != 2, digamma(x), pi * x)") == "(if (ne X 2) (psi X) (mul pi X))");
  BOOST_TEST(spelt("trace(A) + 10^30") == "(add (add P S) 1000000000000000000000000000000)");
  BOOST_TEST(spelt("x + 0.5") == "(add X (mul 4503599627370496 (pow 2 -53)))");
  BOOST_TEST(spelt("7") == "7");
  RICCI_CHECK_FAILS(spelt("sin(x)"), value, "lacks the operation sin");
  RICCI_CHECK_FAILS(spelt("x + e"), value, "lacks the constant e");
  RICCI_CHECK_FAILS(spelt("A[0, 1]"), value, "the symbol A[0, 1]");
  RICCI_CHECK_FAILS(spelt("A"), type, "scalar formula");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
