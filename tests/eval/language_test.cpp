#include <fmt/core.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::string repeated(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t index = 0; index < count; ++index) {
    all += text;
  }
  return all;
}

void check_limit(std::string_view source, std::string_view name) {
  Session session({.max_memory = 32 * mebibyte});
  BOOST_TEST_CONTEXT(source.substr(0, 80)) {
    BOOST_CHECK_EXCEPTION(session.eval(source), Error, [&](const Error& error) {
      BOOST_TEST_INFO(error.what());
      return error.kind() == Error::Kind::limit &&
             std::string_view(error.what()).find(name) != std::string::npos;
    });
    BOOST_TEST(session.eval("1 + 1").str() == "2");
  }
}

/// `memory().live` or `.peak` after `source`, in whole multiples of a million float64 elements.
std::string large_tensors(std::string_view measure, std::string_view source) {
  return shown(fmt::format("n = 1_000_000\n{}\nmemory().{} // (8 * n)", source, measure));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(language)

BOOST_AUTO_TEST_CASE(scopes) {
  check_shown({
      {"x = 1; { let x = 2; x += 1 }; x", "1"},
      {"x = 1; { x = 2 }; x", "2"},
      {"{ if True { y = 5 } }; y", "5"},
      {"x = 1; { let x = x + 1; { let x = x * 10; x } }", "20"},
      {"i = 'outer'; for i in range(3) {}; i", "outer"},
      {"x = 1; fn f() { x = 2; x }; (f(), x)", "(2, 1)"},
      {"x = 1; f() = x; x = 7; f()", "7"},
      {"x = 1; f() = x; fn g() { x = 2; f() }; g()", "1"},
      {"sum = 0; sum([1, 2]) + sum == 3", "True"},
      {"sum(x) = 0; sqrt = 1; float(std([1, 3]))", "1.0"},
      {"pi = 3; del pi; pi > 3", "True"},
  });
  check_refused({
      {"{ let t = 1 }; t", "unknown name 't'"},
      {"for i in range(1) {}; i", "unknown name 'i'"},
      {"fn f() { local = 1 }; f(); local", "unknown name 'local'"},
      {"x = 1; del x; x", "'x'"},
      {"n = 0; fn f() { n += 1 }; f()", "'n'"},
      {"u = [0]; fn f() { u[0] = 1 }; f()", "'u'"},
      {"x = 1; fn f() { y = x; x = 2 }; f()", "'x'"},
      {"velocity = 1; velocty", "velocity"},
  });
}

BOOST_AUTO_TEST_CASE(closures_and_calls) {
  check_shown({
      {"adder(a) = b -> a + b; one, two = adder(1), adder(2); (one(10), two(10))", "(11, 12)"},
      {"fs = (); for i in range(3) { fs += (() -> i,) }; map(f -> f(), fs)", "(0, 1, 2)"},
      {"fn f() { x = 1; g() = x; x = 2; g }; f()()", "2"},
      {"fib(n) = if n < 2 { n } else { fib(n - 1) + fib(n - 2) }; fib(15)", "610"},
      {"even(n) = n == 0 or odd(n - 1); odd(n) = n != 0 and even(n - 1); even(9)", "False"},
      {"f(x, k=2) = x^k; (f(3), f(3, 3), f(k=1, x=5))", "(9, 27, 5)"},
      {"k = 1; f(x=k) = x; k = 2; f()", "1"},
      {"f(a, *rest) = (a, rest); f(*(1, 2), 3)", "(1, (2, 3))"},
      {"twice(x, y) = 2 * x + y; z = 4; z.twice(1)", "9"},
      {"d = dict(f=x -> x + 1); d.f(1)", "2"},
      {"fn f(t) { t[0] = 9; t }; t = (1, 2); (f(t), t)", "((9, 2), (1, 2))"},
      {"map((a, b) -> a * b, (1, 2), range(3, 9))", "(3, 8)"},
      {"t = tree_map((a, b) -> a + b, dict(w=(1, 2), b=None), dict(w=(10, 20), b=None)); (t.w, t.b)",
       "((11, 22), None)"},
  });
  check_refused({
      {"f(x) = x; f()", "'x'"},
      {"f(x) = x; f(1, 2)", "2"},
      {"f(x) = x; f(1, x=2)", "'x'"},
      {"f(x) = x; f(1, other=2)", "other"},
      {"x = 3; x(1)", "call"},
      {"tree_map((a, b) -> a, (1, 2), (1,))", "differ in structure"},
  });
}

BOOST_AUTO_TEST_CASE(control_flow) {
  check_shown({
      {"s(x) = if x > 0 { 1 } else if x < 0 { -1 } else { 0 }; map(s, (5, -5, 0))", "(1, -1, 0)"},
      {"if False { 1 }", "None"},
      {"t = 0; for i in range(9) { if i % 2 == 0 { continue }; if i > 5 { break }; t += i }; t", "9"},
      {"t = (); for i in range(2) { for j in range(9) { if j > i { break }; t += (j,) } }; t", "(0, 0, 1)"},
      {"n, steps = 27, 0; while n != 1 { n = if n % 2 { 3 * n + 1 } else { n // 2 }; steps += 1 }; steps",
       "111"},
      {"fn f() { for i in range(9) { while True { return i + 1 } }; 0 }; f()", "1"},
      {"fn f() { 1 + (2, { return 7 })[0] }; 10 * f()", "70"},
      {"t = 0; for i in range(3) { t += 1 + { if i == 1 { continue }; i } }; t", "4"},
      {"t = ''; for k, v in items(dict(a=1, b=2)) { t += k * v }; t", "abb"},
      {"x = [1, 2]; t = 0; for e in x { x[1] = 50; t += int(e) }; t", "3"},
      {"(0 and error('no'), 2 or error('no'), not 0, 2 < 1 < error('no'))", "(0, 2, True, False)"},
      {"x = [4.0]; while x > 1 { x = x / 2 }; item(x)", "1.0"},
  });
}

BOOST_AUTO_TEST_CASE(assignment_forms) {
  check_shown({
      {"a, b = 1, 2; a, b = b, a; (a, b)", "(2, 1)"},
      {"a, (b, c) = 1, (2, 3); a + b * c", "7"},
      {"a, b = [3, 4]; int(a * b)", "12"},
      {"x = 7; x -= 1; x *= 3; x //= 4; x ^= 3; x %= 10; x /= 8; x", "0.5"},
      {"d = dict(w=1); e = d; d.w -= 3; d['k'] = 2; (values(d), values(e))", "((-2, 2), (1,))"},
      {"d = dict(t=(0, [1, 2])); d.t[1][0] += 5; int(d.t[1][0])", "6"},
      {"x = [1, 2]; x[0], x[1] = x[1], x[0]; array_equal(x, [2, 1])", "True"},
      {"x = array(1); x += 0.5; float(x)", "1.5"},
  });
  check_refused({
      {"a, b = 1, 2, 3", "unpack"},
      {"a, b = 1", "integer"},
      {"missing += 1", "'missing'"},
  });
}

BOOST_AUTO_TEST_CASE(a_failed_statement_leaves_variables_whole) {
  Session session;
  session.eval("x = [1, 2, 3]; d = dict(w=x)");
  for (const char* source :
       {"x[[0, 5]] = 0", "x[:] = 6 // (x - 3)", "x //= x - 3", "d.w[9] = 0", "d.w += 0.5"}) {
    BOOST_CHECK_THROW(session.eval(source), Error);
    BOOST_TEST(session.eval("array_equal((x, d.w), [[1, 2, 3], [1, 2, 3]])").str() == "True", source);
  }
}

BOOST_AUTO_TEST_CASE(errors_point_at_their_cause) {
  check_refused({
      {"1 +\n  missing", "<expr>:2:3: error: "},
      {"θ = 1; θ + missing", "<expr>:1:12: error: "},
      {"fn f(x) {\n  1 + error('bad')\n}\nf(1)", "<expr>:2:7: error: bad"},
      {"x = [1, 2]\nunused = x[[5]]\n0", "<expr>:2:"},
      {"x = [1, 0]\nunused = 1 // x\n0", "<expr>:2:"},
      {"x = ones(2)\ny = x + ones(3)\nsum(y)", "<expr>:2:"},
      {"assert(1 > 2, 'too small')", "<expr>:1:1: error: assertion failed: too small"},
  });
  BOOST_TEST(refusal("x = 1\ny = x + nothing").ends_with("y = x + nothing\n        ^~~~~~~"));
}

BOOST_AUTO_TEST_CASE(errors_in_the_prelude_point_at_the_users_call) {
  check_refused({
      {"x = ones(2)\ny = std(x, axis=3)", "<expr>:2:5: error: "},
      {"\n  clip(ones(2), ones(3))", "<expr>:2:3: error: "},
      {"f(x) = 1 + dot(x, ones(3))\nf(ones(2))", "<expr>:1:12: error: "},
      {"f(x) = x + missing\nmap(f, (1, 2))", "<expr>:1:12: error: "},
      {"_numeric(1)", "unknown name"},
  });
}

BOOST_AUTO_TEST_CASE(limits) {
  BOOST_TEST(shown("f(n) = if n == 1 { 1 } else { 1 + f(n - 1) }; f(10_000)") == "10000");
  check_limit("f(n) = f(n + 1); f(0)", "calls");
  check_limit("f(n) = map(f, (n,)); f(0)", "calls");
  check_limit(repeated("(", 1001) + "1" + repeated(")", 1001), "nest");
  check_limit("x = 2; while True { x *= x }", "bits");
  check_limit("realize(arange(1e7))", "memory");
  check_limit("t = (); while True { t += (realize(arange(1e4)),) }", "memory");
  check_limit("s = 'a'; while True { s += s }", "memory");
  check_limit("ones((2^40, 2^40))", "too large");
}

BOOST_AUTO_TEST_CASE(long_chains_are_ordinary_input) {
  BOOST_TEST(shown("0" + repeated(" + 1", 100'000)) == "100000");
  BOOST_TEST(shown("x = [1, 2]; int(sum(x" + repeated(" + x", 20'000) + "))") == "60003");
  BOOST_TEST(shown("f = () -> 0; for i in range(50_000) { let g = f; f = () -> g }; f = 1") == "None");
}

BOOST_AUTO_TEST_CASE(values_are_freed_once_unreachable) {
  const std::string_view cycle =
      "fn make() { x = realize(arange(n) * 1.0); f(k) = if k { f(0) } else { x }; f }\n";
  const auto live = [&](std::string_view source) {
    return large_tensors("live", fmt::format("{}{}", cycle, source));
  };
  BOOST_TEST(live("x = realize(arange(n))") == "1");
  BOOST_TEST(live("x = realize(arange(n)); del x") == "0");
  BOOST_TEST(live("{ let x = realize(arange(n)) }") == "0");
  BOOST_TEST(live("x = realize(arange(n)); y = realize(x * 2); x = 0") == "1");
  BOOST_TEST(live("kept = make(); other = make()") == "2");
  BOOST_TEST(live("kept = dict(f=make()); other = make(); other = 0") == "1");
  BOOST_TEST(live("for i in range(5) { make() }") == "0");
  Session small({.max_memory = 32 * mebibyte});
  BOOST_CHECK_NO_THROW(
      small.eval(fmt::format("n = 1_000_000; {}for i in range(30) {{ f = make() }}", cycle)));
}

BOOST_AUTO_TEST_CASE(updates_stay_in_place) {
  const auto peak = [](std::string_view source) {
    return large_tensors("peak", fmt::format("x = realize(arange(n) * 1.0); {}", source));
  };
  BOOST_TEST(peak("for i in range(1, 100) { p = x[i - 1]; x[i] = p + 1 }") == "1");
  BOOST_TEST(peak("for i in range(5) { x += 1; x *= 2 }") == "1");
  BOOST_TEST(peak("for i in range(5) { x[:9] = x[1:10] * 2; x[[i, -1]] += 1 }") == "1");
  BOOST_TEST(peak("head = x[:9] * 2; x[0] = 1; assert(head[0] == 0)") == "1");
  BOOST_TEST(peak("d = dict(t=(x,)); del x; for i in range(5) { d.t[0][i] = 1 }") == "1");
  BOOST_TEST(peak("y = x; for i in range(5) { x[i] = -1 }; assert(y[0] == 0)") == "2");
}

BOOST_AUTO_TEST_CASE(deferred_work_needs_no_temporaries) {
  const auto peak = [](std::string_view source) {
    return large_tensors("peak", fmt::format("x = realize(arange(n) * 1.0); {}", source));
  };
  BOOST_TEST(peak("realize(sum((x - 2 * x[::-1])^2))") == "1");
  BOOST_TEST(peak("realize((var(x), argmax(sin(x) > 0.5)))") == "1");
  BOOST_TEST(peak("y = realize(2 * x + 3 * x * x - sqrt(x))") == "2");
  BOOST_TEST(peak("for i in range(20) { x = x * 0.5 + 1 }; realize(x)") == "2");
}

BOOST_AUTO_TEST_CASE(runtime_builtins) {
  std::string printed;
  Session session({.print = [&](std::string_view text) { printed += text; }});
  session.eval("help(sum); help(outer)");
  BOOST_TEST(printed.starts_with("sum(x, axis=None"));
  BOOST_TEST(printed.find("outer(a, b)\n  The matrix of") != std::string::npos);
  check_shown({
      {"devices()[0]", "cpu"},
      {"to([1], 'cpu').device", "cpu"},
      {"x = [1, 2] * 2; before = explain(x); realize(x); ('multiply' in before, 'multiply' in explain(x))",
       "(True, False)"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
