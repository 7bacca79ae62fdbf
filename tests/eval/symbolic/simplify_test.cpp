#include <fmt/core.h>

#include <chrono>
#include <random>
#include <semaphore>
#include <thread>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view declarations = "sym a, b, c, n, x, y, z; zero = 0 * x; d(f) = diff(f, x)";

/// `function(source)` prints as expected. Adding `zero` to a number makes it exact.
void check_forms(std::string_view function, std::initializer_list<Example> examples) {
  Session session;
  session.eval(declarations);
  for (const auto& [source, expected] : examples) {
    BOOST_TEST_CONTEXT(source) {
      const std::string call = fmt::format("{}({})", function, source);
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(session.eval(call).str(), expected));
    }
  }
}

/// Formulas in x and y that repeat their parts, so that rules find something to cancel.
class RandomFormulas {
 public:
  explicit RandomFormulas(std::vector<std::string> functions) : functions_(std::move(functions)) {}

  std::string next() {
    parts_ = {"x", "y", "x", "y", "(x + 1)", "(1 - x)", "(2 * x)", "(x - y)", "(x / 3)", "(0.25 * y)"};
    for (int step = 0; step < 7; ++step) {
      parts_.push_back(combined());
    }
    return parts_.back();
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string combined() {
    const std::string recent = parts_[parts_.size() - 1 - random_() % 3];
    const std::string other = pick(parts_);
    switch (random_() % 4) {
      case 0:
        return fmt::format("{}({})", pick(functions_), recent);
      case 1:
        return fmt::format("({}^{})", recent, pick({"2", "2", "3", "-1", "-2", "0.5", "(3 / 2)", "y"}));
      default:
        return fmt::format("({} {} {})", recent, pick({"+", "-", "*", "/"}), other);
    }
  }

  std::mt19937 random_{7};
  std::vector<std::string> functions_;
  std::vector<std::string> parts_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(scalar_simplifier)

BOOST_AUTO_TEST_CASE(like_terms_and_powers_are_collected) {
  check_forms("simplify", {
                              {"x / 3 + x / 6 - x / 2", "0"},
                              {"y * x + 2 * x * y", "3 * x * y"},
                              {"x * y / x^3 / 2", "y / (2 * x^2)"},
                              {"x^n * x / x^2", "x^(n - 1)"},
                              {"-y + x", "x - y"},
                              {"2 * x - 2 * y", "2 * (x - y)"},
                              {"(2 * x + 2) / (x + 1)", "2"},
                              {"(1 - x^2) / sqrt(1 - x^2)", "sqrt(1 - x^2)"},
                              {"0.5 * x + x / 4", "0.75 * x"},
                              {"exp(x) * e^y / exp(x)", "exp(y)"},
                          });
}

BOOST_AUTO_TEST_CASE(numbers_stay_exact) {
  check_forms("simplify", {
                              {"x * 2^70 / 2^69", "2 * x"},
                              {"x / 3^50 + 2 * x / 3^50 - x / 3^49", "0"},
                              {"sqrt(zero + 8)", "2 * sqrt(2)"},
                              {"sqrt(zero + 6) * sqrt(zero + 10)", "2 * sqrt(15)"},
                              {"sqrt(zero + 1000003^2)", "1000003"},
                              {"(zero + 8 / 27)^(2 / 3)", "4 / 9"},
                              {"cbrt(zero - 8)", "-2"},
                              {"x / sqrt(zero + 2) / sqrt(pi + zero)", "x / sqrt(2 * pi)"},
                              {"x * (zero + 2)^(10^9)", "2^1000000000 * x"},
                              {"floor(zero - 7 / 2) + rint(zero + 5 / 2) + (zero - 7) % 3", "0"},
                              {"gamma(zero + 5 / 2)", "3 * sqrt(pi) / 4"},
                              {"log2(zero + 1 / 8) + log10(zero + 1000)", "0"},
                              {"x * exp(zero + 0.5)", "1.6487212707001282 * x"},
                              {"x + inf", "x + inf"},
                              {"x * nan", "nan"},
                              {"inf * (x - y)", "inf * (x - y)"},
                          });
}

BOOST_AUTO_TEST_CASE(functions_have_their_values_parities_and_inverses) {
  check_forms("simplify", {
                              {"sin(zero + pi / 3)", "sqrt(3) / 2"},
                              {"cos(zero - 7 * pi / 3) + tan(zero + 3 * pi / 4)", "-1 / 2"},
                              {"sin(x + pi / 2) + cos(pi - x)", "0"},
                              {"arccos(zero - 1 / 2)", "2 * pi / 3"},
                              {"arctan2(zero + 1, zero - 1)", "3 * pi / 4"},
                              {"sin(-x) + cos(y - x) - cos(x - y)", "-sin(x)"},
                              {"cos(arcsin(x))", "sqrt(1 - x^2)"},
                              {"log(exp(x)) + arcsinh(sinh(y))", "x + y"},
                              {"exp(2 * log(x) + y)", "x^2 * exp(y)"},
                              {"log(2 * x) - log(x)", "log(2)"},
                              {"log(x * y) - log(x) - log(y)", "0"},
                              {"abs(x * y) - abs(x) * abs(y)", "0"},
                              {"x / abs(x)", "sign(x)"},
                              {"abs(x) * sign(x)", "x"},
                              {"abs(-2 * x * exp(y))", "2 * exp(y) * abs(x)"},
                              {"abs(zero + 3 - pi)", "pi - 3"},
                              {"where(x^2 + 1 > 0, x, y)", "x"},
                              {"where(x > 0, y + y, 2 * y)", "2 * y"},
                              {"maximum(x, x + 1) - minimum(abs(y), 0)", "x + 1"},
                          });
}

BOOST_AUTO_TEST_CASE(trigonometric_identities_shorten) {
  check_forms("simplify", {
                              {"a * sin(x)^2 + a * cos(x)^2", "a"},
                              {"cosh(x)^2 - sinh(x)^2", "1"},
                              {"sin(x) / cos(x)", "tan(x)"},
                              {"1 + tan(x)^2 - 1 / cos(x)^2", "0"},
                              {"2 * sin(x) * cos(x)", "sin(2 * x)"},
                              {"1 - 2 * sin(x)^2", "cos(2 * x)"},
                              {"sin(x)^4 - cos(x)^4", "-cos(2 * x)"},
                              {"sin(x) * cos(y) - cos(x) * sin(y)", "sin(x - y)"},
                              {"sin(3 * x) - 3 * sin(x) + 4 * sin(x)^3", "0"},
                              {"tan(x / 2) - sin(x) / (1 + cos(x))", "0"},
                              {"sin(x)^2 / (1 - cos(x))", "cos(x) + 1"},
                              {"cosh(x) + sinh(x)", "exp(x)"},
                              {"(exp(x) - exp(-x)) / 2", "sinh(x)"},
                          });
}

BOOST_AUTO_TEST_CASE(complex_arithmetic_goes_by_parts) {
  check_forms("simplify", {
                              {"real(1j * x)", "0"},
                              {"imag(1j * x)", "x"},
                              {"real((x + 1j * y) * (x - 1j * y))", "x^2 + y^2"},
                              {"imag(-(x + 2j)^2)", "-4 * x"},
                              {"real(diff(exp(1j * x), x))", "-sin(x)"},
                          });
}

BOOST_AUTO_TEST_CASE(fractions_cancel) {
  check_forms("simplify",
              {
                  {"(x^2 - 1) / (x - 1) - x", "1"},
                  {"(0.1 * x^2 - 0.1) / (x - 1)", "0.1 * x + 0.1"},
                  {"x^2 + 2 * x + 1", "(x + 1)^2"},
                  {"a * x + a * y + b * x + b * y", "(a + b) * (x + y)"},
                  {"expand((x + 2 * y * z - 3)^2 * (x - z)) / expand((x + 2 * y * z - 3)^2 * (y + z))",
                   "(x - z) / (y + z)"},
                  {"1 / ((a - b) * (a - c)) + 1 / ((b - a) * (b - c)) + 1 / ((c - a) * (c - b))", "0"},
                  {"(x - 1) / (sqrt(x) + 1)", "sqrt(x) - 1"},
                  {"(exp(2 * x) - 1) / (exp(x) + 1)", "exp(x) - 1"},
                  {"x * (x + 1)^n + (x + 1)^n - (x + 1)^(n + 1)", "0"},
                  {"arctan((x^2 - y^2) / (x + y))", "atan(x - y)"},
                  {"x * (x + y + z)^900 + y * (x + y + z)^900 + z * (x + y + z)^900", "(x + y + z)^901"},
              });
}

BOOST_AUTO_TEST_CASE(nothing_is_rewritten_that_holds_only_for_some_reals) {
  check_forms("simplify", {
                              {"sqrt(x^2)", "abs(x)"},
                              {"(x^2)^(3 / 2)", "abs(x)^3"},
                              {"sqrt(x^2 * y)", "sqrt(x^2 * y)"},
                              {"sqrt(x * y)", "sqrt(x * y)"},
                              {"sqrt(x^a)", "sqrt(x^a)"},
                              {"log(x^2)", "log(x^2)"},
                              {"log(x * y)", "log(x * y)"},
                              {"arcsin(sin(x))", "asin(sin(x))"},
                              {"arccosh(cosh(x))", "abs(x)"},
                              {"sign(x)^2", "sign(x)^2"},
                              {"cos(x) / sin(x)", "cos(x) / sin(x)"},
                              {"1 / (sqrt(x) + 1)", "1 / (sqrt(x) + 1)"},
                              {"x^-n", "x^-n"},
                              {"x^(n + 1) + x", "x^(n + 1) + x"},
                          });
  check_shown({
      {"sym x; int(subs(simplify(int8(x) * 2 // 2), x=100))", "-28"},
      {"sym x; bool(subs(simplify((x > 0) + (x > 1)), x=2))", "True"},
      {"sym x; float(subs(simplify(float64(float32(x)) - x), x=0.1)) != 0", "True"},
      {"sym v[3]; simplify(v - v).shape", "(3,)"},
  });
}

BOOST_AUTO_TEST_CASE(derivatives_are_written_as_a_person_would) {
  check_forms("d", {
                       {"x^3 + 2 * x^2 - x", "3 * x^2 + 4 * x - 1"},
                       {"x^(1 / 3)", "1 / (3 * x^(2 / 3))"},
                       {"x^n", "n * x^(n - 1)"},
                       {"(1 - x)^20", "-20 * (1 - x)^19"},
                       {"x * exp(x)", "(x + 1) * exp(x)"},
                       {"tan(x)", "1 / cos(x)^2"},
                       {"x / (1 + x)", "1 / (x + 1)^2"},
                       {"arcsin(x / 2)", "1 / sqrt(4 - x^2)"},
                       {"arctanh(x)", "1 / (1 - x^2)"},
                       {"log(abs(x))", "1 / x"},
                       {"log(x + sqrt(x^2 + 1))", "1 / sqrt(x^2 + 1)"},
                       {"sqrt(a * b / x)", "-sqrt(a * b / x) / (2 * x)"},
                       {"(x / 2 + 1)^(1 / 3)", "1 / (6 * (x / 2 + 1)^(2 / 3))"},
                       {"x / 2 + sin(x) * cos(x) / 2", "cos(x)^2"},
                   });
}

BOOST_AUTO_TEST_CASE(the_vacuum_around_a_mass_has_no_ricci_curvature) {
  const std::string_view source = R"(
    sym t, r, u, v, m
    q = (t, r, u, v)
    g = (2 * m / r - 1, 1 / (1 - 2 * m / r), r^2, r^2 * sin(u)^2)
    metric(i, j) = if i == j { g[i] } else { 0 * r }
    G(i, j, k) = (diff(metric(i, j), q[k]) + diff(metric(i, k), q[j]) - diff(metric(j, k), q[i])) / (2 * g[i])
    fn ricci(j) {
      s = 0
      for i in range(4) {
        s += diff(G(i, j, j), q[i]) - diff(G(i, j, i), q[j])
        for l in range(4) { s += G(i, i, l) * G(l, j, j) - G(i, j, l) * G(l, j, i) }
      }
      str(simplify(s))
    }
    join(map(ricci, range(4)), " ")
  )";
  BOOST_TEST(shown(source) == "0 0 0 0");
}

BOOST_AUTO_TEST_CASE(expansion_multiplies_out) {
  check_forms("expand", {
                            {"(x - y)^3", "x^3 - 3 * x^2 * y + 3 * x * y^2 - y^3"},
                            {"(x^2 + x + 1)^2", "x^4 + 2 * x^3 + 3 * x^2 + 2 * x + 1"},
                            {"(x + 1 / x)^2", "x^2 + 1 / x^2 + 2"},
                            {"2 * (x + y)", "2 * x + 2 * y"},
                            {"sin((x + 1)^2)", "sin(x^2 + 2 * x + 1)"},
                            {"1 / (x + 1)^2", "1 / (x^2 + 2 * x + 1)"},
                            {"y * (sqrt(x + 1) + 1) * (sqrt(x + 1) - 1)", "x * y"},
                            {"(x + y + z)^30 - (x + y + z) * expand((x + y + z)^29)", "0"},
                            {"diff(expand((x + 1)^100), x, 99) - diff((x + 1)^100, x, 99)", "0"},
                        });
}

BOOST_AUTO_TEST_CASE(expansion_obeys_the_limits) {
  check_refused({
      {"sym a, b, c, d; expand((a + b + c + d)^5000)", "limit of 1000000 terms"},
      {"sym x; expand((x + 1)^(10^30))", "limit of 1000000 terms"},
  });
  Session small({.max_memory = 1 << 22});
  BOOST_CHECK_THROW(small.eval("sym a, b, c; expand((a + b + c)^500)"), Error);
  BOOST_TEST(small.eval("expand((a + 1)^2)").str() == "a^2 + 2 * a + 1");

  std::binary_semaphore started(0);
  std::stop_source stop;
  Session busy({.print = [&](std::string_view) { started.release(); }});
  const std::jthread stopper([&] {
    started.acquire();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    stop.request_stop();
  });
  BOOST_CHECK_THROW(busy.eval("sym x; print(); expand((x^2 + x + 1)^100000)", stop.get_token()), Cancelled);
}

BOOST_AUTO_TEST_CASE(deep_wide_and_shared_formulas_keep_their_values) {
  const auto agrees = [](std::string_view step, int turns) {
    return shown(fmt::format(R"(
      sym x
      fn f(y) {{ for i in range({}) {{ y = {} }}; y }}
      d = diff(f(x), x)
      want = grad(f)(0.3)
      bool(abs(subs(d, x=0.3) / want - 1) < 1e-8 and abs(subs(simplify(d), x=0.3) / want - 1) < 1e-8)
    )",
                             turns, step));
  };
  BOOST_TEST(agrees("sin(y) + cos(y)", 60) == "True");
  BOOST_TEST(agrees("sin(y)", 5000) == "True");
  BOOST_TEST(agrees("y + sin(y) / 3000", 500) == "True");
  // The coefficients multiply to more than a float holds, though the derivative does not.
  BOOST_TEST(agrees("2.5 * sin(y)", 1200) == "True");
  BOOST_TEST(shown("sym x, y; s = 0; for i in range(20000) { s += x - y }; simplify(s)") ==
             "20000 * (x - y)");
}

BOOST_AUTO_TEST_CASE(random_formulas_keep_their_values) {
  const std::vector<std::vector<std::string>> families{
      {"sin", "cos", "tan"}, {"exp", "log", "sinh", "cosh", "tanh"}, {"sqrt", "abs", "sign", "cbrt"}};
  Session session;
  // Where rounding moves the value, as it does near a pole or a jump, there is nothing to compare.
  session.eval(R"(
    sym x, y
    xs = [0.7, -0.6, -1.7, 1.9]
    ys = [1.3, 2.0, -0.4, -3.0]
    at(formula, i, nudge=0) = float(subs(formula + 0 * x * y, x=xs[i] + nudge, y=ys[i]))
    near(u, v) = abs(u - v) <= 1e-6 * (1 + abs(u))
    fn agreements(formula) {
      count = 0
      forms = (simplify(formula), expand(formula))
      for i in range(4) {
        want = at(formula, i)
        if 1e-6 < abs(want) < 1e6 and near(want, at(formula, i, 1e-9)) {
          for form in forms { assert(near(want, at(form, i)), str(form)) }
          count += 1
        }
      }
      count
    }
  )");
  int compared = 0;
  for (const std::vector<std::string>& functions : families) {
    RandomFormulas formulas(functions);
    for (int turn = 0; turn < 150; ++turn) {
      const std::string formula = formulas.next();
      BOOST_TEST_CONTEXT(formula) {
        BOOST_CHECK_NO_THROW(compared += std::stoi(session.eval("agreements(" + formula + ")").str()));
      }
    }
  }
  BOOST_TEST(compared > 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
