// Whatever the quick::Runner takes over must give what the visitor alone gives: values, bits and reports.
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/test/unit_test.hpp>
#include <limits>

#include "eval/evaluate_visitor.hpp"
#include "eval/library.hpp"
#include "eval/plan/plan_cache.hpp"
#include "eval/text/text.hpp"
#include "tests/support/fixture.hpp"
#include "tests/support/run.hpp"

namespace ricci::test {
namespace {

namespace asio = boost::asio;
using namespace core;

using Texts = std::vector<std::string>;

constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

class Tiers : public Fixture {
 public:
  /// The last value, or the error's report.
  std::string outcome(const std::string& source, std::size_t warm_up) {
    const auto globals = std::make_shared<Ambito>(environment().library());
    std::string text;
    const auto finish = [&](const std::exception_ptr& thrown, const core::Value& value) {
      try {
        if (thrown) {
          std::rethrow_exception(thrown);
        }
        text = to_repr(context(), value);
      } catch (const Error& error) {
        text = error.report();
      }
    };
    EvaluateVisitor visitor(environment(), globals, {}, workers_.get_executor());
    const ProgramPtr program = environment().compile("<test>", source, {}, {}).program;
    asio::co_spawn(executor_, visitor.run(program, {.warm_up = warm_up}), finish);
    executor_.restart();
    executor_.run();
    std::vector<core::Value> closures;  // They hold the scope.
    globals->release_into(closures);
    return text;
  }

  std::string agreed(const std::string& source) {
    std::string expected = outcome(source, never);
    BOOST_TEST(outcome(source, 0) == expected,
               source << "\ngave " << outcome(source, 0) << "\nnot " << expected);
    BOOST_TEST(outcome(source, 2) == expected,
               source << "\ngave " << outcome(source, 2) << "\nnot " << expected);
    return expected;
  }

  void check_value(const std::string& source, const std::string& expected) {
    const std::string value = agreed(source);
    BOOST_TEST(value == expected, source << "\ngave " << value);
  }

  void check_error(const std::string& source, const std::string& part) {
    const std::string report = agreed(source);
    BOOST_TEST(report.find(part) != std::string::npos, source << "\ngave " << report);
  }

  /// Runs the body twice in a function, since the first call finds out what the second may skip.
  std::string check_bits(const std::string& a, const std::string& b, const std::string& body) {
    const std::string source = fmt::format(
        "fn f(a, b) {{ {} }}\n"
        "r = 0; for i in range(2) {{ r = f({}, {}) }}\n"
        "(r, map(item, ravel(r * 1)))",
        body, a, b);
    std::string expected = outcome(source, never);
    const std::string given = outcome(source, 0);
    BOOST_TEST(given == expected, source << "\ngave " << given << "\nnot " << expected);
    return expected;
  }

 private:
  asio::io_context executor_{1};
  asio::thread_pool workers_{1};
};

const Texts operators{"+", "-", "*", "/", "//", "%", "^", "<", "<=", ">", ">=", "==", "!=", "&", "|", ">>"};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(quick_runner, Tiers)

BOOST_AUTO_TEST_CASE(loops_branch_and_jump) {
  check_value(
      "s = 0; r = range(2); for i in range(5) { for j in range(9, i, -3) { s += j }; for j in r { s += j } "
      "}; s",
      "89");
  check_error("for i in range(5) { for j in range(0, 9, 4 - i) { } }", "cannot be zero");
  check_value("s = 0; for i in range(20) { if i % 3 == 0 { continue } else if i > 15 { break }; s += i }; s",
              "75");
  check_value("k, n = 27, 0; while k != 1 { k = if k % 2 { 3 * k + 1 } else { k // 2 }; n += 1 }; n", "111");
  check_value("s = 0; for i in range(6) { for j in range(i) { s += 1 + { if j == 2 { break }; j } } }; s",
              "13");
  check_value("n = 0; for i in range(9) { while { if i == 5 { break }; n < i } { n += 1 } }; n", "4");
  check_value("fn f() { g = () -> 1; for i in range(9) { if i == 6 { return i } }; -1 }; f()", "6");
  check_value("n = 0; for i in range(9) { n += (2 < i <= 5 != i) + (i > 6 or i < 1 and 3) }; n", "7");
  check_value("s = ''; for k, (a, b) in enumerate(zip('abcd', range(4))) { s += f'{k}{a}{b}' }; s",
              "'0a01b12c23d3'");
  check_value("s = 0; for row in arange(12).reshape(4, 3) { for x in row { s += x } }; int(s)", "66");
}

BOOST_AUTO_TEST_CASE(variables_keep_their_scopes) {
  check_value("x = 1; s = 0; for i in range(5) { s += x; let x = x + i; let x = 2 * x; s += x }; (x, s)",
              "(1, 35)");
  check_value("a, b = 0, 1; for i in range(100) { a, b = b, a + b }; a", "354224848179261915075");
  check_value("s = 0; for i in range(5) { x = 1; s += x + { x = 10; x } }; s", "55");
  check_value("for i in range(5) { a = b = (i,); a += b }; (a, b)", "((4, 4), (4,))");
  check_value("f() = e; t = (); for i in range(6) { if i == 4 { e = 1 }; t += (int(f()),) }; t",
              "(2, 2, 2, 2, 1, 1)");
  check_value("s = 0; for i in range(6) { if i == 3 { abs = 7 }; s += abs(-i) }; s", "15");
  check_value("g = x -> -x; f = abs; s = 0; for i in range(6) { if i == 3 { f = g }; s += f(i) }; s", "-9");
  check_value(
      "add(n) = x -> x + n; fs = (add(1), add(10)); s = 0; for i in range(6) { f = fs[i % 2]; s += f(i) }; s",
      "48");
  std::string many;
  for (int index = 0; index < 40; ++index) {
    many += fmt::format("if i == {0} {{ v{0} = i }}; s += f()\n", index);
  }
  check_value("one = 1; f() = one; s = 0; for i in range(40) { " + many + " }; s + v39", "1639");
}

BOOST_AUTO_TEST_CASE(values_never_alias) {
  check_value(
      "g = ((0, 0),) * 2; h = g; for i in range(5) { g[1][0] += i; h = if i == 3 { g } else { h } }; (g, h)",
      "(((0, 0), (10, 0)), ((0, 0), (6, 0)))");
  check_value(
      "d = dict(a=1, t=(0,)); for i in range(5) { c = d; d.a += c.a; d.t[0] = i; d.t[0] += 1 }; (c.a, c.t, "
      "d.a, d.t)",
      "(16, (4,), 32, (5,))");
  check_value("t = (0, 0); u = t; for i in range(5) { t[1] += i; t[0] = t[-1] }; (t, u)",
              "((10, 10), (0, 0))");
  check_value("t = (); x = [1.0, 2.0]; for i in range(5) { t += (x,); x = x + 1 }; map(v -> int(v[0]), t)",
              "(1, 2, 3, 4, 5)");
  check_value(
      "t = (); x = [1.0, 2.0]; for i in range(5) { y = x[0]; t += (y,); y += 5; x[0] += 1 }; map(int, t)",
      "(1, 2, 3, 4, 5)");
  check_value(
      "x = [1, 2, 3]; for i in range(5) { y = x.reshape(1, 3); x[0] = i; x[::-1] = x }; map(int, y[0])",
      "(2, 2, 3)");
}

BOOST_AUTO_TEST_CASE(calls_take_every_kind_of_argument) {
  check_value("fn fib(n) { if n < 2 { return n }; fib(n - 1) + fib(n - 2) }; fib(20)", "6765");
  check_value(
      "f(a, b=2, *c) = a * b + len(c); g(a, b=3) = a - b; s = 0\n"
      "for i in range(5) { s += f(i) + f(i, b=1) + f(*(i, 1, 0, 0)) + g(i) + i.g(1) }; s",
      "50");
  check_value("s = 0; for i in range(5) { s += len(concatenate([[1], [2, 3]])) + sum([i, i]) }; int(s)",
              "35");
  check_value("fn f(n) { g = k -> k + n; g(1) }; h(n) = f(n) * 2; s = 0; for i in range(5) { s += h(i) }; s",
              "30");
  check_value("depth(n) = if n == 1 { 1 } else { 1 + depth(n - 1) }; depth(10_000)", "10000");
  check_error("depth(n) = if n == 1 { 1 } else { 1 + depth(n - 1) }; depth(10_001)",
              "nested more than 10000");
}

BOOST_AUTO_TEST_CASE(errors_keep_their_reports) {
  check_error("f(k) = 1 // (4 - k); g(k) = f(k) + 1\nfor i in range(9) { g(i) }", "division by zero");
  check_error("for i in range(9) { if i == 5 { y = missing + 1 // 0 } }", "unknown name 'missing'");
  check_error("fn f(k) { if k < 5 { y = 1 }; y }\nfor i in range(9) { f(i) }", "'y' has no value here");
  check_error("for i in range(9) { if i == 5 { pi += 1 } }", "not a variable of this program");
  check_error("x = ones(3); for i in range(9) { x = x + arange(3.0 + i // 5) }", "do not broadcast");
  check_error("x = arange(5.0) + 1; for i in range(9) { x[i] = x[i] + 1 }", "out of range");
  check_error("t = (1, 2, 3, 4); for i in range(9) { t[i] = 0 }", "out of range");
  check_error("x = [1, 2]; for i in range(9) { x += if i < 5 { 1 } else { 0.5 } }", "cannot store float64");
  check_error("x = int8([1, 2]); for i in range(9) { x[0] = 30 * i }", "out of range for int8");
  check_error("x = ones(3); for i in range(9) { norm(x, axis=i // 5) }", "axis");
  check_error("for i in range(9) { a, b = (1,) * (2 + i // 5) }", "cannot unpack 3");
  check_error("for i in range(9) { if i > 4 and [i, i] and 1 { } }", "neither true nor false");
  check_error("f(x) = x; for i in range(9) { for j in if i < 5 { () } else { 3 } { } }", "cannot iterate");
}

BOOST_AUTO_TEST_CASE(formulas_stay_exact_and_derivatives_go_through) {
  for (const char* body :
       {"y = y + i / 3 * x", "y += len((1, 2)) / 3 * x", "y, z = 1 / 3, x", "y = g(2 / 3, x)"}) {
    check_error(fmt::format("sym x; g(a, b) = a * b; y = x; for i in range(5) {{ {} }}; str(y)", body), "3");
  }
  check_value(
      "fn f(x) { y = [1.0, 1.0]; for i in range(10) { y = y * x; y[0] += 0 }; sum(y) }; float(grad(f)(1.0))",
      "20.0");
  check_value(
      "fn f(x) { for i in range(5) { x = x + i }; x }; y[k < 3] := f(k); map(int, y + vmap(f)([0, 0, 0]))",
      "(20, 21, 22)");
}

BOOST_AUTO_TEST_CASE(a_long_step_moves_to_a_worker_once) {
  check_value(
      "x = realize(ones(3_000_000)); n = 0; for i in range(4) { n += 1; x += 1; n += int(sum(x)) }; n",
      "42000004");
}

BOOST_AUTO_TEST_CASE(operators_agree_on_numbers_and_elements) {
  const Texts numbers{"7",  "-2",       "0",     "2.5",       "-0.0",         "nan",         "True",
                      "1j", "2^53 + 1", "-2^63", "[7, 0][0]", "[-2.5, 0][0]", "[2^62, 0][0]"};
  for (const std::string& op : operators) {
    for (const std::string& a : numbers) {
      for (const std::string& b : numbers) {
        check_bits(a, b, "a " + op + " b");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(builtins_agree_on_numbers) {
  const Texts numbers{"7", "0", "-2.5", "0.3", "1e300", "nan", "True", "-2^63", "[0.3, 0][0]"};
  for (const std::string& a : numbers) {
    for (const OpInfo& row : op_table) {
      if (!row.help.empty() && row.arity < 3 && row.op != Op::polygamma) {
        check_bits(a, "2", fmt::format("{}({})", row.name, row.arity == 1 ? "a" : "a, b"));
      }
    }
    for (const char* body :
         {"min(a, b)", "max(b, a, 1.5)", "int(a)", "float(a)", "-a", "not a", "a is None"}) {
      check_bits(a, "2", body);
    }
  }
}

BOOST_AUTO_TEST_CASE(operators_agree_on_small_tensors) {
  const Texts tensors{"[0.1, -2.7, 3]",
                      "float32([0.1, -2.7, 3])",
                      "[4, -1, 2]",
                      "realize(uint8([4, 200, 2]))",
                      "[True, False, True]",
                      "[[1.5], [2]]",
                      "zeros(3)"};
  Texts operands{"2", "300", "0.5"};
  operands.insert(operands.end(), tensors.begin(), tensors.end());
  for (const std::string& op : operators) {
    for (const std::string& a : tensors) {
      for (const std::string& b : operands) {
        check_bits("realize(" + a + ")", b, op.front() == '+' ? "a += b; b + a" : "a " + op + " b");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(sums_products_and_slices_keep_their_bits) {
  const Texts bodies{"sum(b * b)",
                     "mean(b) + max(b) - min(b)",
                     "dot(b, sin(b))",
                     "norm(b)",
                     "a @ b",
                     "b @ a",
                     "a.T @ b",
                     "a @ a",
                     "a @ a @ b",
                     "sum(a)",
                     "sum(a * b, axis=0)",
                     "sum(a + 1, axis=1)",
                     "sum(a.T * 3)",
                     "sum(b[::-1])",
                     "where(b > 0, b, a)",
                     "argmax(b)",
                     "b * arange(len(b))",
                     "var(b)",
                     "a[1:, ::-2] * 3",
                     "b = b + 0; b[1:] += b[:-1]; b[::2] = 4; b",
                     "a = a + 0; a[0] = b; a[:, -1] *= b; a[1, 1] -= 1; a"};
  for (const char* dtype : {"float32", "float64"}) {
    for (const int size : {2, 3, 8, 13, 16}) {
      const std::string a =
          fmt::format("realize({}(sin(arange({}) * 1.7)).reshape(-1, {}))", dtype, size * size, size);
      const std::string b = fmt::format("realize({}(tan(arange({}) + 0.3)))", dtype, size);
      for (const std::string& body : bodies) {
        BOOST_TEST(check_bits(a, b, body).starts_with('('), body << " is refused");
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(small_tensors_need_no_plan) {
  const std::size_t before = environment().plans().misses();
  const std::string source = R"(
    x = [0.1, 0.2, 0.3]; A = [x, x, x]
    for i in range(9) { x = where(x > 0, A @ x, 1) / norm(x); x[1:] += mean(x) }
    x.shape)";
  BOOST_TEST(outcome(source, 0) == "(3,)");
  BOOST_TEST(environment().plans().misses() == before);
}

BOOST_AUTO_TEST_CASE(a_call_frees_its_values) {
  BOOST_TEST(
      shown("fn f(x) { y = realize(x + 1); for i in range(2) { let z = realize(y * 2) }; 0 }\n"
            "most = 0; for i in range(30) { f(realize(ones(100_000))); most = max(most, memory().live) }\n"
            "most < 400_000") == "True");
}

BOOST_AUTO_TEST_CASE(products_and_nans_keep_their_bits) {
  for (const char* formula :
       {"(A @ A) @ v", "v @ (A @ A)", "(A @ A).T @ v", "matmul(matmul(A, A), v)", "dot(dot(A, A), v)",
        "dot(A @ A, v)", "A[:, 1] @ A", "A @ A[:, 2]", "tanh(A @ v)", "signbit(sum(z / z))",
        "copysign(1.0, realize(z / z))", "copysign(1.0, realize(-(z / z)))"}) {
    const std::string values = agreed(fmt::format(
        "seed(1); A = realize(rand((11, 11))); v = realize(rand(11)); z = realize(v * 0); all = ()\n"
        "for turn in range(4) {{ all += (map(float, ravel({})),) }}; all",
        formula));
    BOOST_TEST(values.starts_with("(("), formula << " gave " << values);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
