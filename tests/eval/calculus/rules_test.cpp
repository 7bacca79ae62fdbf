#include <fmt/core.h>

#include <map>

#include "algebra/op.hpp"
#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

using core::Op;

constexpr std::string_view helpers = R"(
seed(1)
v = [0.3, -1.2, 0.8, 2.1, -0.5]; p = [0.2, 0.45, 0.7]; A = randn(3, 4); T = randn(2, 3, 2)

fn agree(what, actual, expected, tolerance=1e-11) {
  actual, expected = array(actual), array(expected)
  same = actual.shape == expected.shape and allclose(actual, expected, tolerance, tolerance)
  assert(same, f"{what}: {actual} is not {expected}")
}

units(x) = reshape(eye(x.size), (x.size,) + x.shape)

# Forward mode against central differences, and the other ways to a Jacobian against that.
fn check_first(f, x) {
  y, pull = vjp(f, x)
  by_columns = column -> reshape(stack(map(column, units(x)), -1), y.shape + x.shape)
  forward = by_columns(t -> jvp(f, (x,), (t,))[1])
  agree("forward", forward, by_columns(t -> (f(x + 1e-6 * t) - f(x - 1e-6 * t)) / 2e-6), 2e-6)
  agree("reverse", reshape(stack(map(c -> pull(c)[0], units(y))), forward.shape), forward)
  agree("jacobian", jacobian(f)(x), forward)
}

fn check(f, x) {
  x = array(x)
  weights, direction = randn(f(x).shape), randn(x.shape)
  check_first(f, x)
  check_first(grad(x -> sum(weights * f(x) + sin(f(x)))), x)
  check_first(x -> jvp(f, (x,), (direction * cos(x),))[1], x)
}

# vmap against a loop, for every choice of the arguments that are batched. Each is given as its batch.
fn check_batched(f, *batches) {
  for choice in range(1, 2^len(batches)) {
    axes = map(k -> if (choice >> k) & 1 { 0 } else { None }, range(len(batches)))
    member = i -> map((batch, axis) -> batch[if axis is None { 0 } else { i }], batches, axes)
    given = map((batch, axis) -> if axis is None { batch[0] } else { batch }, batches, axes)
    agree(f"batched by {axes}", vmap(f, axes)(*given), stack(map(i -> f(*member(i)), range(len(batches[0])))))
  }
}

# The formula of f on a symbol has the value and the derivative that f has on numbers.
fn check_formula(f, symbol, x) {
  agree("formula", lambdify(f(symbol), symbol)(x), f(x))
  agree("its derivative", lambdify(diff(f(symbol), symbol), symbol)(x), jacobian(f)(x), 1e-9)
}
)";

/// Runs statements that assert what they check.
void check_all(std::string_view source) {
  Session session;
  session.eval(helpers);
  std::string failure;
  try {
    session.eval(source);
  } catch (const Error& error) {
    failure = error.report();
  }
  BOOST_CHECK_MESSAGE(failure.empty(), failure << "\nin: " << source);
}

/// A call of the operation on x and y, which lie between 0 and 1. Empty unless it takes and gives floats.
std::string call_of(const core::OpInfo& row) {
  const std::map<Op, std::string> written{
      {Op::cast, "float64(x)"},
      {Op::negative, "-x"},
      {Op::arccosh, "arccosh(x + 1)"},
      {Op::imag, "imag(x * 2j + y)"},
      {Op::add, "x + y"},
      {Op::subtract, "x - y"},
      {Op::multiply, "x * y"},
      {Op::divide, "x / y"},
      {Op::floor_divide, "x // y"},
      {Op::polygamma, "polygamma(2, x + 1)"},
      {Op::complex, "real(exp(x + 1j * y) * (2 + 3j))"},
      {Op::where, "where(x > y, x, y * y)"},
  };
  if (const auto found = written.find(row.op); found != written.end()) {
    return found->second;
  }
  const bool is_differentiable =
      is_defined_on(row.op, DType::float64) && result_dtype(row.op, DType::float64) == DType::float64;
  return is_differentiable ? fmt::format("{}({})", row.name, row.arity == 1 ? "x" : "x, y") : "";
}

BOOST_AUTO_TEST_SUITE(rules)

BOOST_AUTO_TEST_CASE(every_operation_has_its_derivatives) {
  for (const core::OpInfo& row : core::op_table) {
    if (const std::string call = call_of(row); !call.empty()) {
      check_all(fmt::format(
          "check(both -> {{ let x = both[0]; let y = both[1]; {} }}, [[0.3, 0.8], [0.7, 0.35]])", call));
    }
  }
}

BOOST_AUTO_TEST_CASE(reductions) {
  check_all(R"(
    for f in (sum, prod, min, max) { for axis in (None, 0, -1, (0, 2)) { check(x -> f(x, axis=axis), T) } }
    check(x -> max(x, axis=1, keepdims=True) * x, A)
    check_batched(grad(x -> sum(prod(x, 0) + max(x, axis=0))), T)
  )");
}

BOOST_AUTO_TEST_CASE(products_hold_at_zeros) {
  check_all(R"(
    for f in (prod, cumprod) { for x in ([2.0, 0, 3], [0.0, 2, 0, 1.5], zeros(3)) { check(f, x) } }
    agree("hessian", hessian(prod)([2.0, 0, 5]), [[0, 5, 0], [5, 0, 2], [0, 2, 0]], 0)
    agree("third", jacobian(hessian(prod))(zeros(3))[0, 1], [0, 0, 1], 0)
    sym s[3]; for f in (prod, cumprod) { check_formula(f, s, [2.0, 0, 5]) }
    agree("tiny", grad(prod)([1e-200, 1e-200, 1e200]), [1, 1, 0])
  )");
}

BOOST_AUTO_TEST_CASE(running_totals) {
  check_all(R"(
    for n in range(1, 10) { check(cumprod, randn(n)) }
    for f in (cumsum, cumprod) { for axis in range(3) { check(x -> f(x, axis), T) } }
    agree("long", grad(x -> sum(cumprod(x)))(ones(1001)), 1001 - arange(1001), 0)
  )");
}

BOOST_AUTO_TEST_CASE(sorts_and_gathers) {
  check_all(R"(
    for axis in (None, 0, 1, 2) { check(x -> sort(x, axis), T) }
    check(x -> x[[0, 4, -1, 0]], v)
    check(x -> x[[[0], [2]], [1, -1, 1]], A)
    check(x -> x[:, [3, 3, 0]], A)
    check(x -> x[x > 0], A)
    check(x -> take_along_axis(x, argsort(x, 0), 0), A)
    agree("halves", grad(x -> sum(x[[1, 1]]))(float16([1, 2])), [0, 2], 0)
  )");
}

BOOST_AUTO_TEST_CASE(scatters) {
  check_all(R"(
    fn put(x, at, values) { x[at] = values; x }
    for f in (put, add_at, minimum_at, maximum_at) {
      check(x -> f(x, [1, 3, 1, -2], sin(3 * x[:4])), v)
      check(x -> f(v, [1, 3, 1], x), p)
      check(x -> f(x, [0, 4], 0.5), v)
      check(x -> f(x, [2, 0, 2], x[::-1]^2), A)
      check(x -> f(x, ([0, 1, 0], [2, 2, -2]), x[:, 0]^2), A) }
    agree("few picks", grad(y -> sum(put(zeros((90, 90)), ([5, 7, -85, 7], [1, 2, 1, 3]), y)))(ones(4)),
          [0, 1, 1, 1], 0)
  )");
}

BOOST_AUTO_TEST_CASE(selections_are_batched) {
  check_all(R"(
    fn put(x, at, values) { x[at] = values; x }
    rows = [[0, 2, 0], [-1, 1, 1]]; columns = [[3, 0, 3], [1, -2, 2]]; X = randn(2, 3, 4)
    check_batched((x, i) -> x[i], X, rows)
    check_batched((x, i) -> x[i], X, [2, -3])
    check_batched((x, i, j) -> x[i, j], X, rows, columns)
    check_batched(grad((x, j) -> sum(x[:, j]^3)), X, columns)
    check_batched(vmap((x, j) -> x[j]), X, columns)
    for f in (put, add_at, minimum_at, maximum_at) {
      check_batched(f, X, rows, randn(2, 3, 4))
      check_batched(grad((x, i, y) -> sum(f(x, i, y)^2), 2), X, rows, randn(2, 3, 4)) }
    check_batched(grad((x, label) -> cross_entropy(x, label)), X, [[0, 3, -100], [1, 1, 2]])
    check_batched(label -> one_hot(label, 4), [3, 0, 1])
    check_batched((x, i) -> sum[k](x[i[k], k]), X, [[0, 2, 1, 1], [2, 2, 0, 1]])
  )");
}

// vmap hides a rule's failure by looping, and then stacks small results at once.
BOOST_AUTO_TEST_CASE(batched_indices_need_no_loop) {
  check_all(R"(
    for f in ((x, i) -> x[i], (x, i) -> add_at(x, i, 1), (x, i) -> { x[i] = 0; x }, cross_entropy,
              grad(cross_entropy), (x, i) -> one_hot(i, 4), (x, i) -> sum[k](x[k, i[k]])) {
      let plan = explain(vmap(f)(randn(2, 3, 4), [[0, 2, 1], [1, 1, 0]]))
      assert("finished" not in plan and "concatenate" not in plan, plan) }
  )");
}

BOOST_AUTO_TEST_CASE(late_indices_are_checked) {
  check_refused({
      {"vmap(i -> [1.0, 2][i])([[0], [2]])", "index 2 is out of range"},
      {"vmap((x, i) -> x[i])(eye(2) + 1, [[0], [-3]])", "index -3 is out of range"},
      {"vmap(i -> add_at([1.0, 2], i, 1))([[0], [10^12]])", "out of range"},
      {"vmap(grad((x, i) -> sum(x[i])), (None, 0))([1.0, 2], [[0], [10^12]])", "out of range"},
      {"grad(x -> sum(vmap(i -> x[i])(argsort(x) + 10^12)))([1.0, 2])", "out of range"},
      {"sym x; subs([1.0, 2][int64([x, x])], x=7)", "index 7 is out of range"},
      {"vmap(i -> sum[k]([1.0, 2][i[k]]))([[0], [-1]])", "may not be negative"},
      {"vmap(label -> one_hot(label, 3))([0, -1])", "class -1 is out of range"},
      {"vmap(cross_entropy)(eye(2), [0, 2])", "class 2 is out of range"},
      {"sym x[n]; sum[i](x[i] * x[i + 1])", "may be out of range"},
      {"sym x[n]; subs(sum[i < 3](x[i]), x=[1, 2])", "out of range"},
  });
}

BOOST_AUTO_TEST_CASE(kinks_and_extremes) {
  check_all(R"(
    slope(f, x) = grad(x -> sum(f(x)))(x)
    agree("ties", slope(max, [1.0, 3, 3]), [0, 0.5, 0.5], 0)
    agree("ties forward", jvp(min, ([1.0, 1, 3],), ([2.0, 4, inf],))[1], 3, 0)
    assert(all(isnan(slope(max, [1, nan]))))
    agree("scattered ties", slope(y -> maximum_at([2.0, 0], [0, 0, 1], y), [2.0, 2, -1]), [1/3, 1/3, 0])
    agree("relu", slope(relu, [-1.0, 0, 1]), [0, 0, 1], 0)
    agree("relu by index", slope(x -> sum[i](relu(x[i])), [-1.0, 0, 1]), [0, 0, 1], 0)
    agree("sigmoid", slope(sigmoid, [-inf, -1000, 0, 1000, inf]), [0, 0, 0.25, 0, 0], 0)
    agree("softplus", slope(softplus, [-1000.0, 0, 1000]), [0, 0.5, 1], 0)
    agree("logsumexp", slope(logsumexp, [1000, 1000, -inf]), [0.5, 0.5, 0])
    agree("logaddexp", slope(x -> logaddexp(x, 0), [-inf, 0, 1000]), [0, 0.5, 1], 0)
    agree("interp", slope(x -> interp(x, [0, 1, 2], [0, 1, 4]), [-1.0, 0, 1, 2, 3]), [0, 1, 3, 3, 0], 0)
    agree("nanmean", slope(nanmean, [1, nan, 2]), [0.5, 0, 0.5], 0)
    check(x -> logaddexp(x[0], x[1]), [2.0, 2.0])
    for f in (sigmoid, softmax, log_softmax, logsumexp, x -> logsumexp[i](x[i])) { check(f, zeros(2)) }
  )");
}

BOOST_AUTO_TEST_CASE(complex_functions_are_smooth_on_the_axes) {
  check_all(R"(
    for f in (sqrt, exp, expm1, log, log1p, sin, cos, tan, sinh, cosh, tanh, arcsin, arccos, arctan,
              arcsinh, arctanh, sign, z -> arccosh(z + 2), z -> 1 / z, z -> (2 + 1j)^(z - 0.9)) {
      for at in ([0.9, 0], [0, 0.9], [0.6, 0.6]) {
        check(x -> { let w = f(x[0] + 1j * x[1]); [w.real, w.imag] }, at) } }
  )");
}

BOOST_AUTO_TEST_CASE(formulas_have_the_values_of_numbers) {
  check_all(R"(
    sym fixed[5], free[n], M[m, n]
    for f in (sigmoid, relu, softplus, gelu, softmax, log_softmax, logsumexp, var, std, max,
              prod, sort, cumprod, x -> cumsum(x)^2, x -> roll(x, 2) * x,
              x -> logaddexp(x, 1), x -> clip(x, 0, 1), x -> outer(x, x),
              x -> mean[i](x[i] * x[i]), x -> logsumexp[i](x[i]), x -> sum[i](i * x[i]^2)) {
      for symbol in (fixed, free) { check_formula(f, symbol, v) } }
    check_formula(X -> { C[i, j] := sum[k](X[i, k] * X[j, k]); C }, M, A)
    check_formula(x -> sum[i < len(x) - 1]((x[i + 1] - x[i])^2), free, v)
    check_formula(X -> sum[i](X[i, i]^2), { sym S[k, k]; S }, A[:, :3])
  )");
}

BOOST_AUTO_TEST_CASE(polygamma_is_total) {
  check_all(R"(
    agree("values", polygamma([1, 2, 3], [1, 1, -0.5]), [pi^2 / 6, -2.4041138063191885, pi^4 + 96])
    agree("high order", polygamma(1000, 367), -2.531676577451895)
    agree("limits", polygamma([1, 2, 1, 1e300], [0, -1, inf, 2]), [inf, -inf, 0, -inf], 0)
    assert(all(isnan(polygamma([-1, 0.5, inf, nan, 1, 1], [1, 1, 1, 1, nan, -inf]))))
  )");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
