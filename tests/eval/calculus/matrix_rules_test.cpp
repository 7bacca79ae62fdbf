#include <fmt/core.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view helpers = R"(
seed(5)
H(a) = conj(a).mT
Z(x) = x[0] + 1j * x[1]
near(a, b, tolerance) = a.shape == b.shape and max(abs(a - b)) <= tolerance * (1 + max(abs(b)))
slope(f, x, v) = (f(x + 1e-6 * v) - f(x - 1e-6 * v)) / 2e-6
along(f, x, v) = jvp(f, (x,), (v,))[1]
each(f, xs) = stack(map(f, xs))

fn scored(f, x) {
  w = randn(*f(x).shape) * if f(x).dtype == complex128 { exp(1j * randn(*f(x).shape)) } else { 1 }
  y -> sum(real(w * f(y)))
}

fn check_first(f, x) {
  v = randn(*x.shape)
  loss = scored(f, x)
  assert(near(along(f, x, v), slope(f, x, v), 1e-6), "forward against differences")
  assert(near(sum(grad(loss)(x) * v), along(loss, x, v), 1e-9), "reverse against forward")
}

fn check(f, x) {
  check_first(f, x)
  v = randn(*x.shape)
  loss = scored(f, x)
  g = grad(loss)
  assert(near(along(g, x, v), slope(g, x, v), 1e-5), "second order against differences")
  assert(near(grad(y -> sum(g(y) * v))(x), along(g, x, v), 1e-8), "reverse twice")
  assert(near(grad(y -> along(loss, y, v))(x), along(g, x, v), 1e-8), "reverse of forward")
  xs = stack((x, 1.5 * x))
  assert(near(vmap(f)(xs), each(f, xs), 1e-9), "batched values")
  assert(near(vmap(g)(xs), each(g, xs), 1e-9), "batched gradients")
  vs = randn(2, *x.shape)
  assert(near(vmap(u -> along(g, x, u))(vs), each(u -> along(g, x, u), vs), 1e-9), "batched tangents")
}
)";

void check_runs(std::initializer_list<std::string> sources) {
  Session session;
  session.eval(helpers);
  for (const std::string& source : sources) {
    std::string failure;
    try {
      session.eval(source);
    } catch (const Error& error) {
      failure = error.report();
    }
    BOOST_TEST(failure.empty(), source << ": " << failure);
  }
}

/// Checks each function of `a` at a real and at a complex random `a` of each shape.
void check_functions(std::string_view shapes, std::initializer_list<std::string_view> bodies) {
  for (const std::string_view body : bodies) {
    check_runs({fmt::format("f(a) = {}; for s in {} {{ check(f, randn(*s)) }}", body, shapes),
                fmt::format("f(a) = {}; for s in {} {{ check(x -> f(Z(x)), randn(2, *s)) }}", body, shapes)});
  }
}

constexpr std::string_view squares = "((1, 1), (2, 2), (3, 3), (2, 5, 5))";
constexpr std::string_view rectangles = "((1, 1), (3, 3), (2, 5, 3), (2, 4))";

}  // namespace

BOOST_AUTO_TEST_SUITE(matrix_rules)

BOOST_AUTO_TEST_CASE(functions_of_square_matrices) {
  check_functions(squares,
                  {"inv(a)", "det(a)", "slogdet(a)[1]", "slogdet(a)[0] * sum(a)", "matrix_power(a, -3)",
                   "solve(a, cos(a.ravel()[:a.shape[-1]]))", "solve(a, sin(a[..., :2]))",
                   "solve(a, stack((a^2, a^3)))", "solve(eye(a.shape[-1]) + 1, a)"});
}

BOOST_AUTO_TEST_CASE(cholesky_and_eigh_follow_the_triangle_that_they_read) {
  check_functions(squares,
                  {"cholesky(a + 20 * eye(a.shape[-1]))", "cholesky(a + 20 * eye(a.shape[-1]), upper=True)",
                   "eigh(a)[0]", R"(eigh(a, "U")[0])", "{ let v = eigh(a)[1][..., -1:]; v @ H(v) }"});
  check_runs({"check(a -> cholesky(a + 60 * eye(131)), randn(131, 131))",
              "check_first(x -> cholesky(Z(x) + 60 * eye(70)), randn(2, 2, 70, 70))",
              "check(a -> eigh(a)[1], randn(4, 4))"});
}

BOOST_AUTO_TEST_CASE(qr_and_svd) {
  check_functions(rectangles,
                  {"qr(a).Q", "qr(a).R", R"(qr(a, "r"))", R"(qr(a, "complete").R)", "svd(a).S",
                   "svd(a, compute_uv=False)", "{ let f = svd(a, False); f.U[..., :1] @ f.Vh[..., :1, :] }",
                   "{ let f = svd(a, False); f.U @ f.Vh }"});
  check_runs({"check(a -> svd(a).U, randn(3, 3))", "check_first(a -> qr(a).Q, randn(140, 131))",
              "check(a -> svd(a, False).Vh, randn(2, 4))",
              R"(check(a -> qr(a, "complete").Q, randn(2, 4)))"});
}

BOOST_AUTO_TEST_CASE(repeated_values_alone_have_derivatives) {
  check_runs({"assert(near(grad(a -> sum(eigh(a)[0]^2))(eye(3)), 2 * eye(3), 1e-12))",
              R"(assert(near(grad(a -> norm(a, "nuc"))(eye(3)), eye(3), 1e-12)))",
              "assert(near(grad(a -> sum(svd(a).S^2))(ones((4, 3))), full((4, 3), 2.0), 1e-12))"});
}

BOOST_AUTO_TEST_CASE(determinants_of_singular_matrices) {
  check_runs({"for n in (2, 3, 4, 6) { for r in range(n) { check(det, randn(n, r) @ randn(r, n)) } }",
              "check(det, arange(16.0).reshape(4, 4)); check(det, diag([1.0, 2, 3, 0, 0]))",
              "check(det, stack((eye(5), ones((5, 5)), diag([1.0, 0, 1, 1, 1]))))",
              "check(x -> det(Z(x)), randn(2, 5, 4) @ randn(4, 5))",
              "assert(near(grad(det)(diag([1e20, 1, 1, 1, 0]))[4, 4], array(1e20), 1e-12))",
              "assert(grad(det)(float32(ones((4, 4)))).dtype == float32)",
              "assert(any(isnan(grad(det)(full((4, 4), nan)))))"});
}

BOOST_AUTO_TEST_CASE(least_squares_and_pseudo_inverses) {
  check_functions(rectangles, {"pinv(a)", "norm(a)", "norm(a, 3, axis=-1)", "norm(a, 2, axis=(-2, -1))"});
  check_functions("((8, 2), (3, 3), (2, 4))", {"lstsq(a, sin(a[:, 0]))", "lstsq(a, a^2)"});
  check_runs(
      {"check(pinv, eye(3)); check(pinv, eye(4)[:, :2]); check(a -> lstsq(a, [1, 0, 0, 0]), eye(4)[:, :2])",
       "check(x -> pinv(x[:5] @ x[5:].T, 1e-10), randn(9, 2))",
       "check(x -> lstsq(x[:9] @ x[9:].T, arange(9), 1e-10), randn(13, 2))",
       "check_first(a -> pinv(a, 0.3), diag([4.0, 4, 1, 0.5]))",
       "check_first(x -> pinv(Z(x) / 10 + diag([4, 3, 0.2, 0])[:, :3], 0.3), randn(2, 4, 3))",
       "assert(all(grad(a -> sum(pinv(a)))(zeros((2, 3))) == 0))"});
}

BOOST_AUTO_TEST_CASE(convolutions) {
  for (const std::string_view options :
       {"1, 0, 1, 1", "1, (3, 1), 1, 1", R"(1, "same", 2, 1)", "2, 1, 1, 1", "(3, 1), 0, 1, 2",
        "(2, 4), 2, (3, 2), 1", "9, 5, 1, 1", "2, 0, 1, 4"}) {
    check_runs({fmt::format(R"(
      stride, padding, dilation, groups = {}
      layer(x, w, b) = conv2d(x, w, b, stride, padding, dilation, groups)
      x, w, b = randn(2, 4, 7, 6), randn(4, 4 // groups, 3, 2), randn(4)
      check(y -> layer(y, w, b), x); check(y -> layer(x, y, None), w); check(y -> layer(x, w, y), b)
      check(t -> layer(x * t[0], sin(w * t[1]), b * t[2]), randn(3))
    )",
                            options)});
  }
  check_runs(
      {"x = randn(3, 2, 20, 21); check(w -> conv2d(x, w, padding=1), randn(3, 2, 3, 3))",
       "x = randn(2, 4, 300, 200); check_first(w -> conv2d(x, w, padding=1, groups=2), randn(4, 2, 3, 3))",
       "check(x -> conv2d(Z(x), Z(x)[None, :, :2, :2], stride=2), randn(2, 2, 5, 5))",
       "check(x -> max_pool2d(x, 3, 2, 1), randn(2, 7, 6)); check(x -> avg_pool2d(x, 2), randn(2, 7, 6))"});
}

BOOST_AUTO_TEST_CASE(traced_values_keep_their_bits_and_dtypes) {
  check_runs({R"(
    a = randn(4, 4) + 5 * eye(4)
    for f in (inv, det, cholesky, x -> solve(x, x[0]), x -> qr(x).R, x -> eigh(x)[1], x -> svd(x).U,
              x -> conv2d(x[None], x[None, None, :2, :2])) {
      for dtype in (float16, float32, float64) {
        value, tangent = jvp(f, (dtype(a),), (dtype(a),))
        assert(array_equal(value, f(dtype(a))) and value.dtype == dtype and tangent.dtype == dtype)
        assert(grad(x -> sum(f(x)))(dtype(a)).dtype == dtype)
      }
    }
    raw(x) = qr(x, "raw")[0]
    assert(array_equal(vmap(raw)(a[None, :3])[0], raw(a[:3])))
  )"});
}

BOOST_AUTO_TEST_CASE(formulas) {
  check_runs({R"(
    sym S[n, n], y[n]
    M, v = randn(3, 3) + 5 * eye(3), randn(3)
    for f in ((a, b) -> det(a), (a, b) -> slogdet(a)[1], (a, b) -> inv(a), solve, (a, b) -> norm(b),
              (a, b) -> cholesky(a), (a, b) -> matrix_power(a, -2) + matrix_power(a, 0)) {
      assert(near(subs(f(S, y), S=M, y=v), f(M, v), 1e-12))
      assert(near(subs(diff(f(S, y) * sum(S), S), S=M, y=v), jacobian(a -> f(a, v) * sum(a))(M), 1e-9))
    }
  )"});
}

BOOST_AUTO_TEST_CASE(refusals) {
  check_refused({
      {"grad(a -> { unused = inv(a); sum(a) })(ones((2, 2)))", "inv: the matrix is singular"},
      {"grad(a -> { unused = cholesky(a); sum(a) })(-eye(2))", "not positive definite"},
      {"vmap(inv)(stack((eye(2), ones((2, 2)))))", "is singular"},
      {"grad(a -> slogdet(a)[1])(ones((2, 2)))", "the derivative of slogdet: the matrix is singular"},
      {"grad(a -> sum(svd(a).U))(ones((3, 2)))", "full_matrices=False"},
      {R"(grad(a -> sum(qr(a, "complete").Q))(ones((3, 2))))", "has no derivative"},
      {R"(grad(a -> sum(qr(a, "raw")[1]))(eye(2)))", "has no derivative"},
      {"sym S[n, n]; eigh(S)", "declare the symbol with"},
      {"sym S[n, n], b[m]; solve(S, b)", "a vector of n elements"},
      {"sym x[1, h, 4]; conv2d(x, ones((1, 1, 2, 2)))", "declare the symbol with"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
