#include <bit>
#include <charconv>
#include <cmath>
#include <random>
#include <sstream>

#include "tests/session/checks.hpp"
#include "tests/session/compile/allocation_count.hpp"
#include "tests/support/jit.hpp"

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

bool is_same(double x, double y) {
  return std::bit_cast<std::uint64_t>(x) == std::bit_cast<std::uint64_t>(y) ||
         (std::isnan(x) && std::isnan(y));
}

/// Native, where the module is built, and interpreted.
using Tiers = std::array<Binary, 2>;

struct Compiler {
  Binary compile(const std::string& source) {
    return session.compile<double(double, double)>(source, {"a", "b"});
  }

  Tiers compile_both(const std::string& source) {
    return {compile(source), interpreting.compile<double(double, double)>(source, {"a", "b"})};
  }

  void prepare(const std::string& source) {
    session.eval(source);
    interpreting.eval(source);
  }

  void define(const std::string& name, const Function& function) {
    session.define(name, function);
    interpreting.define(name, function);
  }

  bool agrees_at(const Tiers& tiers, const NodeExpr& program, double a, double b) {
    const std::string expected = outcome_of([&] {
      return session.eval(program, {.variables = Vars{{"a", a}, {"b", b}}}).as<double>();
    });
    return std::ranges::all_of(tiers, [&](const Binary& formula) {
      const std::string found = outcome_of([&] { return formula(a, b); });
      BOOST_TEST(found == expected, program << " at " << a << ", " << b << " is " << found << ", not "
                                            << expected << (formula.is_native() ? ", in native code" : ""));
      return found == expected;
    });
  }

  /// Gives whether it is direct.
  bool check_agrees(const std::string& source) {
    const Tiers tiers = compile_both(source);
    const NodeExpr program = session.parse(source);
    for (std::size_t index = 0; index < samples.size() * samples.size(); ++index) {
      if (!agrees_at(tiers, program, samples.at(index / samples.size()),
                     samples.at(index % samples.size()))) {
        break;
      }
    }
    return tiers[0].is_direct();
  }

  Session session;
  Session interpreting{SessionOptions{.jit = Jit::off}};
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
                                "(#^3)",
                                "(#^-2)",
                                "(b^1.5)",
                                "(# / 4)",
                                "(# / 0.1)",
                                "max(#, 0)",
                                "min(1, #)",
                                "cos(#)",
                                "tanh(#)",
                                "(if # { # } else if # < # { # } else { # })",
                                "(if a < # { 1 } else { -2 })",
                                "(if b > # { 0 } else { a })",
                                "(a > # and # < b or not # > 0)",
                                "{ let t = #; if # > 0 { t -= # } else if a < b { t = # }; t }",
                                "{ let t = #; for i in range(3) { if t < # { t += i } }; t }",
                                "(t -> { if t > # { return # }; -t })(#)",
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
  prepare("c = [1.0, 2.0, 3.0]; fn horner(x) { y = 0; for k in c { y = y * x + k }; y }");
  define("twice", [](double x) { return 2 * x; });
  for (const char* source : {"a * sin(b)", "if a < b { exp(a) } else { max(a, 0)^3 }", "horner(a) + twice(b)",
                             "gamma(a) + erfinv(b) + a % b"}) {
    for (const Binary& formula : compile_both(source)) {
      BOOST_TEST(formula.is_direct(), source);
      const std::size_t before = allocations_on_this_thread();
      const double sum = formula(0.25, 0.5) + formula(0.75, 0.5);
      const std::size_t after = allocations_on_this_thread();
      BOOST_TEST((after == before && sum > 0), source);
    }
  }
  const Binary indirect = compile("sum(arange(a))");
  const std::size_t before = allocations_on_this_thread();
  const double sum = indirect(4, 0);
  const std::size_t after = allocations_on_this_thread();
  BOOST_TEST((!indirect.is_direct() && after > before && sum == 6));
}

BOOST_AUTO_TEST_CASE(arguments_follow_the_rules_of_plain_numbers) {
  prepare("c = [1.5, -2.0]; sym x, y; slope = lambdify(diff(x^3 * sin(y), x), x, y)");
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
  define("cube",
         Function([](double x) { return x * x * x; }).with_derivatives({[](double x) { return 3 * x * x; }}));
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

BOOST_AUTO_TEST_CASE(it_is_native_unless_that_is_off_or_it_is_very_large) {
  const Tiers small = compile_both("if a > 0 { a * sin(b) } else { b^3 }");
  BOOST_TEST(small[0].is_native() == has_jit);
  BOOST_TEST(!small[1].is_native());
  const std::string source = "y = a; for i in range(700) { y = y * b + a }; y";
  BOOST_TEST((compile(source).is_direct() && !compile(source).is_native()));
  agrees_at(compile_both(source), session.parse(source), 0.3, -0.9);
}

BOOST_AUTO_TEST_CASE(many_conditions_are_one_path) {
  prepare("step(x, edge) = if x < edge { 0 } else if x < edge + 1 { x - edge } else { 1 }");
  for (const char* term :
       {"y += max(a - i, 0)", "y -= min(b, i) * max(a, -i)", "y += step(a, i)^2 * -step(b, -i)",
        "if a > i { y += b }", "if a * i > b { t = sin(a); y += t } else { y -= 1 }",
        "y += a > i and b < i or not a < -i",
        "y += sqrt(if a > i { 2 } else { 3 }) + abs(if b > i { -1 } else { a })",
        "y += clip(max(a, i), 1, 20) / 2 + where(b < i, min(b, 0), 1)", "if a > i { y, z = z, y + 1 }"}) {
    const std::string source = std::string("y = z = 0; for i in range(20) { ") + term + " }; y";
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
}

BOOST_AUTO_TEST_CASE(a_joined_number_keeps_the_kind_of_its_own_way) {
  prepare("c = [1.5, -2.0, 4.0]; k = 5");
  for (const char* use : {"1 / -m",
                          "1 / (m * -3)",
                          "1 / (m * min(b, -1))",
                          "m^3",
                          "m^-1",
                          "m^0",
                          "2^m",
                          "m % 2",
                          "m // 2",
                          "m + True",
                          "1 / m.imag",
                          "relu(m)",
                          "sigmoid(m)",
                          "round(m)",
                          "pow(m, 2)",
                          "1 / -minimum(m, 0)",
                          "1 / -where(b, m, 0)",
                          "m * c[0]",
                          "1 / -max(m, b)",
                          "not m",
                          "float(m)",
                          "m * 2^60 + 1 - 2^60",
                          "grad(t -> t * t * m)(b)",
                          "1 / -floor(m)"}) {
    const std::string source = std::string("m = if a > 1 { a } else if a > 0 { 1 } else { 0 }; ") + use;
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
}

BOOST_AUTO_TEST_CASE(ways_that_cannot_be_joined_are_recorded_apart) {
  prepare("c = [1.5, -2.0, 4.0]; k = 5; fn size(x) { if x < 0 { return -x }; x }");
  for (const char* source :
       {"c[if a > 0 { 1 } else { 2 }] * b", "y = 1; for i in range(if a > 0 { 2 } else { 3 }) { y *= b }; y",
        "f = if a > 0 { sin } else { cos }; f(b)", "p = if a > b { (a, b) } else { (b, a) }; p[0] - p[1]",
        "if a > 0 { k += 1 }; k * b", "if a > 0 { e = 1 }; e * b", "if a > 0 { True } else { b }",
        "size(a) + size(b)", "y = 0; for i in range(9) { if a < i { break }; y += b }; y",
        "n = if a > 0 { 1 } else { 2 }; assert(n > 0); n"}) {
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
  for (const char* source : {"if a > 0 { t = b }; t", "if a > 0 { error('no') }; b", "if a > 0 { b }",
                             "t = 1; if a > 0 { del t }; t",
                             "fn f(n) { if 0 < n < 5 { f(n - 1) + f(n - 2) } else { 1 } }; f(a)"}) {
    BOOST_TEST(!check_agrees(source), source << " is direct");
  }
}

BOOST_AUTO_TEST_CASE(the_sign_of_a_nan_is_the_evaluators) {
  for (const char* source : {"signbit(-a * 2)", "copysign(b, 1 - -a)", "signbit(log(a))", "signbit(a^3)",
                             "signbit(pow(a, 1.5))", "signbit(sin(a))"}) {
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
}

BOOST_AUTO_TEST_CASE(every_function_has_the_bits_of_its_loop) {
  constexpr std::size_t count = 4000;
  std::mt19937_64 random(2);
  std::normal_distribution<double> normal;
  const auto draw = [&] {
    Reals values(samples.begin(), samples.end());
    values.insert(values.end(), {709.7, 709.7827, 710.4, -710.4, -740, 1e154, 1.7e308, 1e12, 1e15});
    while (values.size() < count) {
      values.push_back(normal(random) * std::pow(10, static_cast<int>(random() % 4) - 1));
      values.push_back(std::bit_cast<double>(random()));
    }
    return values;
  };
  const Reals a = draw();
  Reals b = draw();
  std::ranges::shuffle(b, random);
  const Vars tensors{{"a", Tensor::from_vector(a)}, {"b", Tensor::from_vector(b)}};
  std::istringstream calls(
      "abs(a) sign(a) sqrt(a) cbrt(a) exp(a) exp2(a) expm1(a) log(a) log2(a) log10(a) log1p(a) sin(a) cos(a) "
      "tan(a) asin(a) acos(a) atan(a) sinh(a) cosh(a) tanh(a) asinh(a) acosh(a) atanh(a) erf(a) erfc(a) "
      "erfinv(a) gamma(a) lgamma(a) digamma(a) floor(a) ceil(a) trunc(a) rint(a) a//b a%b fmod(a,b) "
      "pow(a,b+0.125) minimum(a,b) maximum(a,b) atan2(a,b) hypot(a,b) a/8 a/-0.25 a/2.0^1023 a/2.0^-1074");
  for (std::string source; calls >> source;) {
    const Reals expected = reals(evaluate(source, tensors));
    for (const Binary& formula : compile_both(source)) {
      int wrong = 0;
      for (std::size_t index = 0; index < a.size(); ++index) {
        wrong += is_same(formula(a[index], b[index]), expected[index]) ? 0 : 1;
      }
      BOOST_TEST((formula.is_direct() && wrong == 0), source << " is wrong " << wrong << " times");
    }
  }
}

BOOST_AUTO_TEST_CASE(powers_are_rounded_as_the_evaluator_does) {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal(0, 3);
  for (const double exponent :
       {2.0, 3.0, 4.0, 7.0, 23.0, 64.0, 1.0, 0.0, -1.0, -2.0, -9.0, 0.5, 1.5, 6.5, -0.5, -2.5}) {
    const Tiers tiers = compile_both("a^" + std::to_string(exponent));
    int wrong = 0;
    for (int turn = 0; turn < 100'000; ++turn) {
      const double a = turn % 4 == 0 ? std::bit_cast<double>(random()) : normal(random);
      const double expected = std::pow(a, exponent);
      wrong += is_same(tiers[0](a, 0), expected) && is_same(tiers[1](a, 0), expected) ? 0 : 1;
    }
    BOOST_TEST(wrong == 0, "a^" << exponent << " is wrong " << wrong << " times");
  }
}

BOOST_AUTO_TEST_CASE(random_formulas_agree_with_eval) {
  constexpr int count = 600;
  std::mt19937 random(6);
  std::normal_distribution<double> normal(0, 3);
  const auto argument = [&] {
    return random() % 2 == 0 ? normal(random) : samples.at(random() % samples.size());
  };
  int direct = 0;
  for (int number = 0; number < count; ++number) {
    const std::string source = random_formula(random, 1 + number % 4);
    const Tiers tiers = compile_both(source);
    const NodeExpr program = session.parse(source);
    direct += tiers[0].is_direct() && tiers[0].is_native() == has_jit ? 1 : 0;
    for (int turn = 0; turn < 20; ++turn) {
      const double a = argument();
      if (!agrees_at(tiers, program, a, argument())) {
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
  define("positive", [](double x) { return x > 0 ? x : throw std::domain_error("not positive"); });
  for (const Binary& formula : compile_both("a +\n positive(b)")) {
    BOOST_TEST(formula(1, 2) == 3);
    BOOST_CHECK_EXCEPTION(formula(1, -2), Error, [](const Error& error) {
      return mentions(error.what(), "not positive") && error.position() != nullptr &&
             error.position()->line == 2;
    });
  }
  for (const char* source :
       {"positive(b); a", "where(a > 0, positive(b), 0.0)", "a > 0 and positive(b) > 1"}) {
    BOOST_TEST(check_agrees(source), source << " is not direct");
  }
}

BOOST_AUTO_TEST_CASE(a_host_function_is_called_only_on_its_own_way) {
  Reals seen;
  define("note", [&](double x) { return seen.emplace_back(x); });
  for (const Binary& formula : compile_both("y = 0; if a > 0 { if b > 0 { y = note(1 + b) } else { y = "
                                            "note(b) } }; a > 5 or note(a) > 0; y")) {
    BOOST_TEST(formula.is_direct());
    seen.clear();
    BOOST_TEST((Reals{formula(-1, 1), formula(2, 3), formula(7, -4)} == Reals{0, 4, -4}));
    std::ranges::sort(seen);
    BOOST_TEST((seen == Reals{-4, -1, 2, 4}));
  }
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
