#include <bit>
#include <charconv>
#include <cmath>
#include <random>

#include "tests/session/checks.hpp"
#include "tests/session/compile/allocation_count.hpp"

namespace ricci::test {
namespace {

using namespace checks;
using Binary = ScalarFormula<double(double, double)>;

constexpr std::array samples{0.0, -0.0,   1.0,    -1.0,  2.0,      0.5,       -2.5,
                             3.7, 1e-310, 0x1p53, 1e300, HUGE_VAL, -HUGE_VAL, double{NAN}};

/// The bits of the result, or the error.
std::string outcome_of(const std::function<double()>& compute) {
  try {
    const double result = compute();
    std::array<char, 32> text{};
    return std::isnan(result) ? "nan"
                              : std::string(text.data(), std::to_chars(text.begin(), text.end(), result).ptr);
  } catch (const Error& error) {
    return error.kind() == Kind::type || error.kind() == Kind::shape ? "no number" : error.what();
  }
}

struct Compiler {
  Binary compile(const std::string& source) {
    return session.compile<double(double, double)>(source, {"a", "b"});
  }

  bool agrees_at(const Binary& formula, const NodeExpr& program, double a, double b) {
    const std::string found = outcome_of([&] { return formula(a, b); });
    const std::string expected = outcome_of([&] {
      return session.eval(program, {.variables = Vars{{"a", a}, {"b", b}}}).as<double>();
    });
    BOOST_TEST(found == expected,
               program << " at " << a << ", " << b << " is " << found << ", not " << expected);
    return found == expected;
  }

  /// Gives whether it is direct.
  bool check_agrees(const std::string& source) {
    const Binary formula = compile(source);
    const NodeExpr program = session.parse(source);
    for (std::size_t index = 0; index < samples.size() * samples.size(); ++index) {
      if (!agrees_at(formula, program, samples.at(index / samples.size()),
                     samples.at(index % samples.size()))) {
        break;
      }
    }
    return formula.is_direct();
  }

  Session session;
};

/// Each `#` in a pattern is a smaller formula.
std::string random_formula(std::mt19937& random, int depth) {
  constexpr std::array leaves{"a", "b", "a", "b", "a", "b", "0", "1", "2", "3", "0.5", "1.5", "True", "pi"};
  constexpr std::array patterns{"(# + #)",
                                "(# - #)",
                                "(# * #)",
                                "(# / #)",
                                "(# // #)",
                                "(# % #)",
                                "(#^2)",
                                "(#^0.5)",
                                "(a^#)",
                                "(-#)",
                                "(+#)",
                                "(# < #)",
                                "(# >= #)",
                                "(# == #)",
                                "(# != #)",
                                "(# < # <= #)",
                                "(not #)",
                                "(# and #)",
                                "(# or #)",
                                "((# > 0) & (# < 1))",
                                "(if # > # { # } else { # })",
                                "where(#, #, #)",
                                "min(#, #)",
                                "max(#, #, #)",
                                "minimum(#, #)",
                                "clip(#, -1, 2)",
                                "abs(#)",
                                "sign(#)",
                                "sin(#)",
                                "exp(#)",
                                "log(#)",
                                "sqrt(#)",
                                "floor(#)",
                                "round(#, 1)",
                                "pow(b, #)",
                                "hypot(#, #)",
                                "fmod(#, #)",
                                "relu(#)",
                                "sigmoid(#)",
                                "square(#)",
                                "logaddexp(#, #)",
                                "isnan(#)",
                                "float(#)",
                                "{ let t = #; t *= #; t }"};
  if (depth == 0) {
    return leaves.at(random() % leaves.size());
  }
  std::string formula;
  for (const char letter : std::string_view(patterns.at(random() % patterns.size()))) {
    formula += letter == '#'
                   ? random_formula(random, depth - 1 - static_cast<int>(depth > 1 && random() % 3 == 0))
                   : std::string(1, letter);
  }
  return formula;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scalar_formulas, Compiler)

BOOST_AUTO_TEST_CASE(it_is_a_typed_callable) {
  BOOST_TEST(compile("a * sin(b)")(2, 0.5) == 2 * std::sin(0.5), boost::test_tools::tolerance(1e-15));
  BOOST_TEST(session.compile<float(int)>("n / 2", {"n"})(3) == 1.5F);
  BOOST_TEST(session.compile<bool(double, bool)>("on and x > 1", {"x", "on"})(2, true));
  BOOST_TEST(session.compile<double()>("6 * 7", {})() == 42);
  RICCI_CHECK_FAILS(compile("a + c"), name, "'c'");
  RICCI_CHECK_FAILS(session.compile<double(double)>("a", {"a", "b"}), type, "2 names");
  RICCI_CHECK_FAILS(compile("[a, b]")(1, 2), type, "real number");
  RICCI_CHECK_FAILS(compile("a * 1j")(1, 2), type, "real number");
}

BOOST_AUTO_TEST_CASE(a_direct_call_allocates_nothing) {
  session.eval("c = [1.0, 2.0, 3.0]; fn horner(x) { y = 0; for k in c { y = y * x + k }; y }");
  session.define("twice", [](double x) { return 2 * x; });
  for (const char* source : {"a * sin(b)", "if a < b { exp(a) } else { max(a, 0)^3 }", "horner(a) + twice(b)",
                             "gamma(a) + erfinv(b) + a % b"}) {
    const Binary formula = compile(source);
    BOOST_TEST(formula.is_direct(), source);
    const std::size_t before = allocations_on_this_thread();
    const double sum = formula(0.25, 0.5) + formula(0.75, 0.5);
    const std::size_t after = allocations_on_this_thread();
    BOOST_TEST((after == before && sum > 0), source);
  }
  const Binary indirect = compile("sum(arange(a))");
  const std::size_t before = allocations_on_this_thread();
  const double sum = indirect(4, 0);
  const std::size_t after = allocations_on_this_thread();
  BOOST_TEST((!indirect.is_direct() && after > before && sum == 6));
}

BOOST_AUTO_TEST_CASE(arguments_follow_the_rules_of_plain_numbers) {
  session.eval("c = [1.5, -2.0]; sym x, y; slope = lambdify(diff(x^3 * sin(y), x), x, y)");
  for (const char* source : {"a^b",
                             "a^0.5",
                             "a^2",
                             "a^-1",
                             "2^a",
                             "pow(a, b)",
                             "(c[0] * a)^b",
                             "min(a, b)",
                             "max(a, 0, b)",
                             "1 / -max(a, 0)",
                             "max(c[0] * a, b)",
                             "(a > 0) + (b > 0)",
                             "(a > 0) * (b > 0)",
                             "-(a > 0)",
                             "~(a > 0)",
                             "(a > 0) - 1 / (b > 0)",
                             "t = a > 0; t += b > 0; t",
                             "a in (1, 2, 'x', b)",
                             "a is None",
                             "relu(a)",
                             "relu(c[1] * a)",
                             "sigmoid(a)",
                             "softplus(a)",
                             "gelu(a)",
                             "logaddexp(a, b)",
                             "reciprocal(a)",
                             "nan_to_num(a)",
                             "isclose(a, b)",
                             "factorial(a)",
                             "angle(a)",
                             "round(a, 1) + a // b",
                             "float(a > b)^3",
                             "slope(a, b)^3",
                             "grad(t -> t^3 * sin(b))(a)"}) {
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_be_recorded_is_evaluated) {
  session.define("cube", Function([](double x) {
                           return x * x * x;
                         }).with_derivatives({[](double x) { return 3 * x * x; }}));
  for (const char* source : {"float32(0.1) * a",
                             "float32(a) * b",
                             "(a > 0) * 2^62 * 4",
                             "a == 2^53 + 1",
                             "a is b",
                             "a is 1.0",
                             "len(str(a))",
                             "len(f'{a}')",
                             "len(repr((a,)))",
                             "1 // (a > 0); b",
                             "2^-(a > 0)",
                             "sum(a + (1, 2))",
                             "a[()]",
                             "[a][0]^0.5",
                             "float64(a)^0.5",
                             "sin(a > 0)",
                             "int(a) % 7",
                             "assert(a > 0, 'positive'); a",
                             "grad(cube)(a)",
                             "n = 0; while n < a < 9 { n += 1 }; n",
                             "abs(a * 1j)"}) {
    check_agrees(source);
  }
}

BOOST_AUTO_TEST_CASE(squares_are_rounded_as_the_evaluator_does) {
  const Binary square = compile("a^2");
  const volatile double two = 2;  // Or the compiler would multiply.
  std::mt19937_64 random(1);
  int wrong = 0;
  for (int turn = 0; turn < 200'000; ++turn) {
    const auto a = std::bit_cast<double>(random() >> 2);
    wrong += square(a, 0) != std::pow(a, two) ? 1 : 0;
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(random_formulas_agree_with_eval) {
  constexpr int count = 400;
  std::mt19937 random(6);
  std::normal_distribution<double> normal(0, 3);
  const auto argument = [&] {
    return random() % 2 == 0 ? normal(random) : samples.at(random() % samples.size());
  };
  int direct = 0;
  for (int number = 0; number < count; ++number) {
    const std::string source = random_formula(random, 1 + number % 3);
    const Binary formula = compile(source);
    const NodeExpr program = session.parse(source);
    direct += formula.is_direct() ? 1 : 0;
    for (int turn = 0; turn < 20; ++turn) {
      const double a = argument();
      if (!agrees_at(formula, program, a, argument())) {
        break;
      }
    }
  }
  BOOST_TEST(direct > count * 3 / 4);
}

BOOST_AUTO_TEST_CASE(effects_happen_at_each_call_and_not_at_compile_time) {
  std::string printed;
  Session printing({.print = [&](std::string_view text) { printed += text; }});
  const auto noisy = printing.compile<double(double)>("if x > 0 { print(x) }; x", {"x"});
  for (const double x : {1, -1, 2}) {
    BOOST_TEST(noisy(x) == x);
  }
  BOOST_TEST(printed == "1.0\n2.0\n");
  const Binary random = compile("a + rand()");
  BOOST_TEST(random(0, 0) != random(0, 0));
  BOOST_TEST(!compile("clock() - a").is_direct());
}

BOOST_AUTO_TEST_CASE(a_failing_host_function_is_an_error_at_its_call) {
  session.define("positive", [](double x) { return x > 0 ? x : throw std::domain_error("not positive"); });
  const Binary formula = compile("a +\n positive(b)");
  BOOST_TEST(formula(1, 2) == 3);
  BOOST_CHECK_EXCEPTION(formula(1, -2), Error, [](const Error& error) {
    return mentions(error.what(), "not positive") && error.position() != nullptr &&
           error.position()->line == 2;
  });
}

BOOST_AUTO_TEST_CASE(an_endless_program_compiles_and_can_be_stopped) {
  const Binary formula = compile("while a > 0 {}; b");
  BOOST_CHECK_THROW(formula({.deadline = after(std::chrono::milliseconds(1))}, 1, 2), DeadlineExceeded);
  BOOST_TEST(formula(-1, 2) == 2);
}

BOOST_AUTO_TEST_CASE(threads_share_it_after_its_session_has_ended) {
  session.eval("k = 3");
  const Binary formula = compile("if a < 0 { sum(arange(b)) } else { k * a + b }");
  session.eval("k = 4");
  session = Session();
  const auto work = [&](int number) {
    bool is_right = true;
    for (int turn = 0; turn < 100; ++turn) {
      is_right = is_right && formula(number, turn) == 3 * number + turn &&
                 2 * formula(-1, turn) == turn * (turn - 1);
    }
    return is_right;
  };
  BOOST_TEST(successes_on_threads(4, work) == 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
