#include <fmt/core.h>

#include <random>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

/// Each source's last value is True.
void check_true(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) {
    check_shown({{source, "True"}});
  }
}

// `agrees` holds every mode to central differences, to second order, and vmap to a loop.
constexpr std::string_view agreement = R"(
seed(1)
fn agrees(f, x) {
  v, h = randn(*x.shape), 1e-5
  y, slope = jvp(f, (x,), (v,))
  assert(allclose(slope, (f(x + h * v) - f(x - h * v)) / (2 * h), rtol=1e-5, atol=1e-6), "forward")
  w = randn(*array(y).shape)
  assert(allclose(sum(vjp(f, x)[1](w)[0] * v), sum(w * slope)), "reverse")
  assert(allclose(tensordot(jacobian(f)(x), v, x.ndim), slope), "jacobian")
  g = grad(x -> sum(sin(f(x)) * w))
  bend = (g(x + h * v) - g(x - h * v)) / (2 * h)
  assert(allclose(jvp(g, (x,), (v,))[1], bend, rtol=1e-4, atol=1e-5), "forward over reverse")
  assert(allclose(grad(x -> sum(g(x) * v))(x), bend, rtol=1e-4, atol=1e-5), "reverse over reverse")
  allclose(vmap(g)([x, x + v / 9]), [g(x), g(x + v / 9)])
}
A, B, M = randn(4, 6), randn(6, 3), randn(4, 4)
)";

void check_agreement(std::initializer_list<std::string_view> calls) {
  Session session;
  session.eval(agreement);
  for (const std::string_view call : calls) {
    BOOST_TEST_CONTEXT(call) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(session.eval(fmt::format("agrees({})", call)).str(), "True"));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(transforms)

BOOST_AUTO_TEST_CASE(views_and_joins) {
  check_agreement({
      "x -> x.T[::-1, 1:3], A",
      "x -> x[1:] * x[:-1] + x[0], A",
      "x -> x[::2, ::-3] * x[1::2, 1::3], A",
      "x -> x[2:, 1:-1] + x[:-2, 1:-1] * x[1:-1, 2:] - x[1:-1, :-2], A",
      "x -> x.T.reshape(3, 2, 4)[:, ::-1] * x[0, :4], A",
      "x -> broadcast_to(x[:, None, :1], (4, 3, 2)), A",
      "x -> concatenate([x, zeros((4, 0)), 2 * x[:, :2], M], 1), A",
      "x -> [x[0, 0] * x[1, 1], 2.0, x[3, 5]], A",
      "x -> { y[i < 5, k < 20] := x[i + k]^2; y }, randn(24)",
      "x -> { y[i < 20, k < 21] := x[i + k]^2; y }, randn(40)",
      "x -> einsum(\"ii->i\", x * x), M",
      "x -> float64(real(exp(1j * x) * (x + 2j))) + imag((1 + 1j * x)^2), A",
  });
}

BOOST_AUTO_TEST_CASE(products) {
  check_agreement({
      "x -> x @ B, A",
      "x -> x @ x.T @ x @ B @ B[0], A",
      "x -> M @ M @ x[:, 0], A",
      "x -> einsum(\"ij,kl,jm->i\", x, x, B), A",
      "x -> einsum(\"ij,ij,ij->j\", x, x[:1], A), A",
      "x -> outer(x[0], x[:, 0]), A",
      "x -> x.reshape(2, 2, 6) @ B, A",
  });
}

BOOST_AUTO_TEST_CASE(updates) {
  check_agreement({
      "x -> { for i in range(1, 4) { x[i] = sin(x[i - 1]) * x[i] }; x }, A",
      "x -> { y = zeros(6); for i in range(6) { y[i] = x[0, i] + y[i - 1]^2 }; y }, A",
      "x -> { x[0, 0] = 1; old = x; x[1] = x[2]^2; x[2] *= old[1]; x * old }, A",
      "x -> { x[0] = 0; y = x * x; x[1] = 3; x[2, ::-2] += x[3, :3]; x + y }, A",
      "x -> { x[[0, 2, 0], [1, 1, 1]] = x[3, :3]^2; x[x > 0.5] = 0; x }, A",
      "x -> { s = 0; for i in range(4) { x[i, 0] *= x[i, 1]; s += x[i, 0] }; x * s }, A",
  });
}

BOOST_AUTO_TEST_CASE(random_programs) {
  const std::array<std::string_view, 10> steps{"a = sin(a) * b",        "b = tanh(a @ b)",
                                               "a = a.T + b[::-1]",     "b[1:] = a[:-1] * b[1:]",
                                               "a = a - mean(b, 0)",    "b = where(M > 0, a, b * b)",
                                               "a[2, 1] += b[0, 3]",    "b = roll(b, 1, 1) / (2 + cos(a))",
                                               "a = softmax(a) + b[0]", "a, b = b, a"};
  std::mt19937 random(7);
  for (int program = 0; program < 25; ++program) {
    std::string body;
    for (int step = 0; step < 6; ++step) {
      body += fmt::format("{}; ", steps.at(random() % steps.size()));
    }
    check_agreement({fmt::format("a -> {{ b = cos(a); {}a + b }}, M / 2", body)});
  }
}

BOOST_AUTO_TEST_CASE(levels_are_not_confused) {
  check_shown({
      {"grad(x -> x * grad(y -> x * y)(2.0))(3.0)", "6.0"},
      {"grad(x -> jvp(y -> x * y^2, (x,), (1.0,))[1])(3.0)", "12.0"},
      {"grad(grad(grad(grad(sin))))(0.5) == sin(0.5)", "True"},
      {"grad(x -> grad(y -> detach(x * y) * y)(x))(3.0)", "0.0"},
      {"grad(a -> sum(vmap(x -> a * x * detach(a))([1.0, 2.0])))(2.0)", "6.0"},
      {"pull = vjp(x -> x^3, 2.0)[1]; (pull(1.0), grad(c -> pull(c^2)[0])(1.0))", "((12.0,), 24.0)"},
      {"sym x, y; subs(x * y, dict(x=2, y=3), y=5)", "10.0"},
      {"sym x; (x^1, diff(x^1, x))", "(x^1, 1)"},
      {"grad(a -> { sym x; subs(diff(a^2 * x^2, x), x=3) })(2.0)", "24.0"},
      {"sym x; subs(grad(y -> y^3)(x), x=2)", "12.0"},
  });
}

BOOST_AUTO_TEST_CASE(control_flow_follows_the_data) {
  check_shown({
      {"f(x) = if x > 1 { x^2 } else { -x }; (grad(f)(3), grad(f)(0))", "(6.0, -1.0)"},
      {"p(x, n) = if n == 0 { 1 } else { x * p(x, n - 1) }; grad(p)(2.0, 10)", "5120.0"},
      {"grad(x -> x[argmax(x)] * len(x[x > 1]))([1.0, 5.0, 2.0])", "[0.0, 2.0, 0.0] float64 (3,)"},
      {"grad(x -> float(x)^2 + item(x) + int(x))(3.0)", "7.0"},
      {"(grad(x -> max(x, 1))(1.0), grad(x -> 7)(1.0))", "(0.5, 0.0)"},
  });
}

BOOST_AUTO_TEST_CASE(a_branch_not_taken_adds_nothing) {
  check_true({
      "f(x) = where(x > 0, x * log(x), 0); grad(f)(0.0) == 0 and grad(grad(f))(0.0) == 0",
      "f(x) = where(x > 0, x * log(x), 0); hessian(f)(-1.0) == 0",
      "f(x) = { r = sqrt(x); where(x > 0, r, 0) + where(x <= 0, 1, r^3) }; grad(f)(0.0) == 0",
      R"(
        fn f(x) { n = norm(x, axis=1, keepdims=True); sum(where(n > 0, x / n, 0)) }
        allclose(grad(f)([[0.0, 0.0], [1.0, 0.0]]), [[0, 0], [0, 1]]))",
      "array_equal(grad(x -> sum(where([True, False], sqrt(x)[::-1], 0)))([0.0, 4.0]), [0, 0.25])",
      "isinf(grad(x -> where(x >= 0, sqrt(x), 0))(0.0))",
  });
}

BOOST_AUTO_TEST_CASE(trees_and_options) {
  check_shown({
      {"grad(p -> p.a * p.b[1])(dict(a=2, b=(None, 3.0), c=1.0))", "{'a': 3.0, 'b': (None, 2.0), 'c': 0.0}"},
      {"grad((a, s, b) -> a * b^2, (0, -1))(2.0, \"text\", 3.0)", "(9.0, 12.0)"},
      {"value_and_grad(x -> (x^2, dict(twice=2 * x)), has_aux=True)(3.0)", "((9.0, {'twice': 6.0}), 6.0)"},
      {"hessian(p -> p.a^2 * p.b)(dict(a=1.0, b=3.0))",
       "{'a': {'a': 6.0, 'b': 2.0}, 'b': {'a': 2.0, 'b': 0.0}}"},
      {"jvp(p -> p.a - p.b, (dict(a=1.0, b=1.0),), (dict(b=1, a=5),))", "(0.0, 4.0)"},
      {"grad(x -> sum(float64(x)^2))(float16([1, 2]))", "[2.0, 4.0] float16 (2,)"},
      {"grad(x -> sum(cumsum(x)))(zeros((0, 3))).shape", "(0, 3)"},
      {"jacobian(x -> x[:0])(ones(3)).shape", "(0, 3)"},
      {"grad(z -> abs(z)^2)(3 + 4j)", "(6-8j)"},
  });
  check_true({"x = linspace(0, 1, 2500); array_equal(jacobian(x -> x^2)(x), diag(2 * x))"});
}

BOOST_AUTO_TEST_CASE(vmap_is_a_loop) {
  check_true({
      "A = arange(6).reshape(2, 3); array_equal(vmap(sum, 1)(A), [3, 5, 7])",
      "A = arange(6).reshape(2, 3); array_equal(vmap(x -> 2 * x, out_axes=1)(A), 2 * A.T)",
      "array_equal(vmap(x -> vmap(y -> x * y)([1, 2]))([3, 4]), [[3, 6], [4, 8]])",
      "array_equal(vmap(p -> p.a + p.b, (dict(a=0, b=None),))(dict(a=[1, 2], b=10)), [11, 12])",
      "vmap((x, k) -> (x * k, k + 1), (0, None), (0, None))([1, 2], 3)[1] == 4",
      "array_equal(vmap(i -> [5, 6, 7][i])([2, 0]), [7, 5])",
      "array_equal(vmap(n -> { k = 0; while n > 1 { n //= 2; k += 1 }; k })([1, 8, 5]), [0, 3, 2])",
      "vmap(x -> (x, 1))(zeros((0, 2)))[0].shape == (0, 2)",
      "seed(1); a = vmap(x -> x + rand())(zeros(3)); seed(1); array_equal(a, [rand(), rand(), rand()])",
      "array_equal(vmap(x -> sum[i](if x[0] > 0 { x[i] } else { 0 * x[i] }))([[1, 2], [0, 2]]), [3, 0])",
  });
  std::string printed;
  Session session({.print = [&](std::string_view text) { printed += text; }});
  session.eval("vmap(x -> { print(\"turn\"); x })([1, 2])");
  BOOST_CHECK_EQUAL(printed, "turn\nturn\n");
}

BOOST_AUTO_TEST_CASE(a_training_loop_runs_in_constant_memory) {
  check_true({R"(
    x = rand(64, 8)
    fn train(turns) {
      p = dict(w=zeros(8), b=0.0)
      for turn in range(turns) {
        loss, g = value_and_grad(p -> mean((x @ p.w + p.b - 1)^2))(p)
        p = tree_map((p, g) -> p - 0.1 * g, p, g)
      }
      memory().peak
    }
    train(20) + 4096 > train(300))"});
}

BOOST_AUTO_TEST_CASE(updates_stay_in_place) {
  for (const char* update : {"x[i] = sin(x[i - 1])", "x[i:i + 2] *= x[i - 1]", "x[[i, 0]] = x[[i - 1, 5]]^2",
                             "x = add_at(x, [i, i], sin(x[i - 1]))"}) {
    check_true(
        {fmt::format("fn f(x) {{ for i in range(1, 60) {{ {} }}; sum(x) }}\n"
                     "realize(grad(f)(rand(100_000))); memory().peak < 8 * 800_000",
                     update)});
  }
}

BOOST_AUTO_TEST_CASE(a_chain_keeps_its_cheapest_order) {
  check_true({R"(
    A, v = realize(rand(400, 400)), realize(rand(400))
    before = memory().peak
    realize(value_and_grad(v -> sum((A @ A @ A @ v)^2))(v))
    memory().peak < before + 400 * 400 * 4)"});
}

BOOST_AUTO_TEST_CASE(bad_input) {
  check_refused({
      {"grad(x -> x)(ones(2))", "real floating-point scalar, not a float64 tensor of shape (2,)"},
      {"grad(x -> (x, x))(1.0)", "scalar, not a tuple"},
      {"grad(x -> 1j * x)(1.0)", "real floating-point scalar"},
      {"grad(sum)([1, 2])", "cannot differentiate by an int64 tensor"},
      {"grad(len)(\"a\")", "cannot differentiate by a string"},
      {"sym x; grad(x^2)", "diff(expr, x)"},
      {"grad(sin, 1)(1.0)", "no argument number 1"},
      {"grad(max, (0, 0))(1.0, 2.0)", "twice"},
      {"grad(sin, has_aux=True)(1.0)", "must give a pair"},
      {"jvp(sin, 1.0, 1.0)", "are tuples"},
      {"jvp(sin, (ones(2),), (ones(3),))", "cannot be the tangent"},
      {"vjp(sin, 1.0)[1]((1.0, 2.0))", "tuples and dicts"},
      {"jacobian(sin)(1j)", "real arguments"},
      {"grad(x -> sum(arange(x)))(3.0)", "detach"},
      {"grad(x -> { x[[5]]; x[0] })(ones(2))", "out of range"},
      {"vmap(max)([1], [1, 2])", "differ in size"},
      {"vmap(max, in_axes=[None, 0])(1, [1, 2])", "cannot hold None: write a tuple"},
      {"vmap(max, in_axes=[(0, 'a')])(1)", "cannot hold a string: write a tuple"},
      {"f(x, k=2) = x^k; grad(f)(1.0, k=3)", "pass 'k' by position"},
      {"vmap(sin, out_axes=None)([1, 2])", "not the same for all the slices"},
      {"vmap(sin)(1.0)", "no axis"},
      {"vmap(i -> [5, 6][i])([0, 2])", "index 2 is out of range"},
      {"vmap(i -> 1 // i)([1, 0])", "by zero"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
