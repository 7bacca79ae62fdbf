#include <atomic>
#include <future>
#include <thread>

#include "backends/cpu/abandonable.hpp"
#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view helpers = R"(
seed(3)
H(a) = conj(a).mT
near(a, b) = a.shape == b.shape and allclose(a, b, atol=1e-9)
noise(shape, complex) = if complex { randn(*shape) + 1j * randn(*shape) } else { randn(*shape) }
unit(a) = broadcast_to(eye(a.shape[-1]), a.shape)
orthonormal(q) = near(H(q) @ q, unit(H(q) @ q))
)";

/// Runs `checks` on a real and a complex random `a` of each shape.
void check_for_shapes(std::string_view shapes, std::string_view checks) {
  Session session;
  session.eval(helpers);
  session.eval("fn check(a) {" + std::string(checks) + "}");
  for (const std::string complex : {"False", "True"}) {
    try {
      session.eval("for shape in " + std::string(shapes) + " { check(noise(shape, " + complex + ")) }");
    } catch (const Error& error) {
      BOOST_ERROR(error.report() << "\nwith complex = " << complex);
    }
  }
}

// The last of each is past the size up to which LAPACK is simply called.
constexpr std::string_view squares = "((0, 0), (0, 2, 2), (1, 1), (2, 3, 4, 4), (390, 390))";
constexpr std::string_view rectangles =
    "((0, 2), (2, 0), (0, 3, 2), (1, 3), (2, 5, 3), (2, 3, 5), (2, 200, 110))";

void check_true(std::initializer_list<std::string_view> sources) {
  for (const std::string_view source : sources) {
    check_shown({{source, "True"}});
  }
}

/// Whether a call that will not end until `release` is ready was started and then abandoned.
bool abandons(const std::shared_future<void>& release, const std::shared_ptr<int>& buffer) {
  const std::stop_source source;
  try {
    core::cpu::run_abandonable(
        [source, release, buffer] {
          source.request_stop();
          release.wait();
        },
        source.get_token());
  } catch (const Cancelled&) {
    return true;
  }
  return false;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(linalg)

BOOST_AUTO_TEST_CASE(solutions_and_inverses_satisfy_their_equations) {
  check_for_shapes(squares, R"(
    n = a.shape[-1]
    assert(near(a @ inv(a), unit(a)))
    assert(near(matrix_power(a, -1), inv(a)))
    v = randn(n)
    assert(near((a @ solve(a, v)[..., None])[..., 0], broadcast_to(v, a.shape[:-1])))
    for b in (randn(n, 0), randn(n, 3), randn(2, 1, 1, n, 2)) {
      x = solve(a.mT, b)
      assert(near(a.mT @ x, broadcast_to(b, x.shape)))
    }
  )");
}

BOOST_AUTO_TEST_CASE(cholesky_reads_and_gives_one_triangle) {
  check_for_shapes(squares, R"(
    s = a @ H(a) + unit(a)
    spoiled = triu(full(a.shape, nan), 1)
    L, U = cholesky(s + spoiled), cholesky(s + spoiled.mT, upper=True)
    assert(near(L @ H(L), s) and near(L, tril(L)) and near(U, H(L)))
    assert(near(slogdet(s).logabsdet, 2 * sum(log(diagonal(L, 0, -2, -1).real), -1)))
  )");
}

BOOST_AUTO_TEST_CASE(eigenvectors_are_orthonormal_and_in_ascending_order) {
  check_for_shapes("((0, 0), (1, 1), (2, 3, 4, 4), (120, 120))", R"(
    s = a + H(a)
    spoiled = triu(full(a.shape, nan), 1)
    for L, V in (eigh(s + spoiled), eigh(s + spoiled.mT, "U")) {
      assert(near(s @ V, V * L[..., None, :]) and orthonormal(V))
      assert(L.dtype == float64 and all(L[..., :-1] <= L[..., 1:]))
    }
  )");
}

BOOST_AUTO_TEST_CASE(qr_has_every_mode) {
  check_for_shapes(rectangles, R"(
    m, n = a.shape[-2:]
    for mode, width in (("reduced", min(m, n)), ("complete", m)) {
      Q, R = qr(a, mode)
      assert(Q.shape[-1] == width and orthonormal(Q) and near(Q @ R, a) and near(R, triu(R)))
    }
    assert(near(qr(a, "r"), qr(a).R))
    reflectors, tau = qr(a, "raw")
    assert(near(triu(reflectors.mT), qr(a, "complete").R) and tau.shape[-1] == min(m, n))
  )");
}

BOOST_AUTO_TEST_CASE(singular_vectors_are_full_or_reduced) {
  check_for_shapes(rectangles, R"(
    m, n = a.shape[-2:]
    k = min(m, n)
    for whole in (True, False) {
      U, S, Vh = svd(a, whole)
      assert((U.shape[-1], Vh.shape[-2]) == if whole { (m, n) } else { (k, k) })
      assert(orthonormal(U) and orthonormal(H(Vh)) and near(U[..., :k] * S[..., None, :] @ Vh[..., :k, :], a))
      assert(near(S, svd(a, compute_uv=False)) and all(S[..., :-1] >= S[..., 1:]))
    }
    assert(near(a @ pinv(a) @ a, a) and near(H(a @ pinv(a)), a @ pinv(a)))
  )");
}

BOOST_AUTO_TEST_CASE(least_squares_gives_the_solution_of_least_norm) {
  check_for_shapes("((0, 2), (2, 0), (2, 5), (4, 3), (40, 3))", R"(
    for b in (randn(len(a)), randn(len(a), 2)) { assert(near(lstsq(a, b), pinv(a) @ b)) }
  )");
  check_true({
      "allclose(lstsq([[1, 1], [1, 1], [1, 1], [1, 1]], [1, 2, 3, 6]), [1.5, 1.5])",
      "allclose(lstsq(diag([1, 1e-3]), [1, 1], rcond=0.01), [1, 0])",
      "allclose(pinv([diag([1, 1e-3]), diag([1, 1e-3])], [0.01, 0])[:, 1, 1], [0, 1000])",
  });
}

BOOST_AUTO_TEST_CASE(determinants_have_their_sign_and_do_not_overflow_on_the_way) {
  check_shown({
      {"det([[1, 2], [3, 4]])", "-2.0"},
      {"det(zeros((0, 0)))", "1.0"},
      {"det([[nan, 0], [0, 1]])", "nan"},
      {"slogdet([[1, 2], [2, 4]])", "(sign=0.0, logabsdet=-inf)"},
      {"slogdet(diag([-inf, 2]))", "(sign=-1.0, logabsdet=inf)"},
      {"(det(roll(eye(400), 1, 0)), det(roll(eye(401), 1, 0)), det(ones((400, 400))))", "(-1.0, 1.0, 0.0)"},
  });
  check_true({
      "isclose(det(diag([1e200, 1e200, 1e-300])), 1e100)",
      "isclose(det(float32(diag([1e-30, 1e-30, 1e30, 1e30]))), 1)",
      "isclose(det([[1j, 2], [3, 4]]), -6 + 4j)",
      "isclose(slogdet([[0, 2j], [3, 0]]).sign, -1j)",
  });
}

BOOST_AUTO_TEST_CASE(norms_are_numpys) {
  check_true({
      "allclose(map(o -> norm([3, 0, -4], o), (None, 0, 1, 2, 3, inf, -inf)), [5, 2, 7, 5, cbrt(91), 4, 0])",
      R"(allclose(map(o -> norm([[1, -2], [3, 4]], o), ("fro", 1, -1, inf, -inf)), [sqrt(30), 6, 4, 7, 3]))",
      R"(allclose(map(o -> norm([[0, 2], [-3j, 0]], o), ("nuc", 2, -2)), [5, 3, 2]))",
      "norm([[1, -2], [3, 4]], 1, (1, 0)) == 7",
      "norm(ones((2, 3, 6))) == 6 and norm(-3) == 3 and norm(zeros(0), inf) == 0",
      "norm(ones((2, 3, 4)), 2, (2, 0), keepdims=True).shape == (1, 3, 1)",
      "norm(float16([300, 400])) == 500",
  });
}

BOOST_AUTO_TEST_CASE(powers_keep_integers) {
  check_true({
      "matrix_power([[1, 1], [1, 0]], 90)[0, 1] == 2880067194370816120",
      "array_equal(matrix_power(zeros((3, 2, 2)), 0), [eye(2), eye(2), eye(2)])",
      "array_equal(matrix_power([[0, 1], [1, 0]], 2^70 + 1), [[0, 1], [1, 0]])",
      "array_equal(matrix_power([[2, 0], [0, 4]], -2), [[0.25, 0], [0, 0.0625]])",
  });
}

BOOST_AUTO_TEST_CASE(results_have_numpys_dtypes) {
  const std::string dtypes = "map(x -> x.dtype, (inv(a), det(a), eigh(a)[0], svd(a).U, pinv(a), norm(a)))";
  check_shown({
      {"a = int8(eye(2)); " + dtypes, "(float64, float64, float64, float64, float64, float64)"},
      {"a = float16(eye(2)); " + dtypes, "(float16, float16, float16, float16, float16, float16)"},
      {"a = complex64(eye(2)); " + dtypes, "(complex64, complex64, float32, complex64, complex64, float32)"},
      {"a = float32(eye(2)); (solve(a, a).dtype, solve(a, int8(a)).dtype, lstsq(a, a).dtype)",
       "(float32, float64, float32)"},
  });
}

BOOST_AUTO_TEST_CASE(bad_data_is_an_error_of_its_own_statement) {
  check_refused({
      {"x = solve(zeros((2, 2)), ones(2)); 1", "1:5: error: solve: the matrix is singular"},
      {"a = eye(400); a[333, 333] = 0; inv(a)", "inv: the matrix is singular"},
      {"a = ones((2, 3, 1, 1)); a[1, 1:] = 0; inv(a)", "inv: matrix [1, 1] of the batch is singular"},
      {"matrix_power(ones((2, 2)), -1)", "matrix_power: the matrix is singular"},
      {"cholesky([eye(2), -eye(2)])", "cholesky: matrix [1] of the batch is not positive definite"},
      {"a = eye(400); a[333, 333] = -1; cholesky(a)", "not positive definite"},
      {"svd([[1, inf], [0, 1]])", "svd: the matrix holds nan or inf"},
      {"eigh([[1, 0], [nan, 1]])", "eigh: the matrix holds nan or inf"},
      {"lstsq([[1], [nan]], [1, 2])", "lstsq: the matrix holds nan or inf"},
  });
  check_true({"all(isnan(solve([[nan, 1], [1, 1]], [1, 2])))", "isnan(qr([[nan], [1]]).R[0, 0])"});
}

BOOST_AUTO_TEST_CASE(bad_arguments_name_the_function) {
  check_refused({
      {"det(ones((2, 3)))", "det takes a square matrix or a batch of them, not shape (2, 3)"},
      {"qr([1, 2])", "qr takes a matrix"},
      {"solve(eye(2), ones(3))", "b must be a vector of 2 elements"},
      {"solve(ones((3, 1, 1)), ones((2, 1, 1)))", "do not broadcast"},
      {"lstsq(eye(2), ones(3))", "not shapes (2, 2) and (3,)"},
      {R"(qr(eye(2), "full"))", "qr: mode is"},
      {R"(eigh(eye(2), "X"))", "eigh: UPLO is"},
      {R"(norm([1, 2], "fro"))", "for vectors ord is a number"},
      {"norm(eye(2), 3)", "for matrices ord is"},
      {"norm(ones((2, 2, 2)), 1)", "one axis or two"},
      {"matrix_power(eye(2), 2.0)", "n must be an integer"},
      {"eigh(zeros((30000, 30000)))", "past the limit of 400000000 elements"},
      {"svd(zeros((100000, 2)))", "ask for reduced factors"},
  });
}

BOOST_AUTO_TEST_CASE(fields_last_as_long_as_the_number_of_items) {
  check_shown({
      {"r = slogdet(eye(2)); s = r; s.sign = 5; s[1] += 2; (r, s)",
       "((sign=1.0, logabsdet=0.0), (sign=5, logabsdet=2.0))"},
      {"r = svd(eye(2)); s = r; s.U[0, 0] = 7; (s.U[0, 0], abs(r.U[0, 0]), s.S[0])", "(7.0, 1.0, 1.0)"},
      {"r = slogdet(eye(2)); r += (3,); r", "(1.0, 0.0, 3)"},
      {"r = slogdet(eye(2)); del r[0]; r", "(0.0,)"},
      {"slogdet(eye(2)) == (1, 0)", "True"},
  });
  check_refused({
      {"svd(eye(2)).V", "no field 'V', only U, S, Vh"},
      {"r = qr(eye(2)); r.q = 1", "no field 'q', only Q, R"},
      {"t = (1, 2); t.Q = 1", "cannot change the attribute"},
  });
}

BOOST_AUTO_TEST_CASE(the_bits_do_not_depend_on_the_thread_count) {
  constexpr std::string_view source = R"(
    seed(5); a = randn(520, 520); batch = randn(300, 9, 9)
    concatenate((inv(a), cholesky(a + a.T + 99 * eye(520)), svd(batch).U, det(batch)), axis=None)
  )";
  const auto bits = [&](unsigned threads) {
    return Session({.threads = threads}).eval(source).tensor().to_vector<double>();
  };
  BOOST_TEST((bits(1) == bits(2)));
}

BOOST_AUTO_TEST_CASE(workspaces_count_against_the_memory_limit) {
  // The matrix, its working copy and the factors fit, and LAPACK's workspace is three matrices more.
  Session session({.max_memory = 5 * 300 * 300 * sizeof(double)});
  session.eval("a = realize(eye(300))");
  BOOST_CHECK_EXCEPTION(session.eval("svd(a)"), Error,
                        [](const Error& error) { return error.kind() == Error::Kind::limit; });
  BOOST_TEST(session.eval("svd(a, compute_uv=False)[0]").str() == "1.0");
}

BOOST_AUTO_TEST_CASE(a_stopped_factorisation_leaves_the_session_usable) {
  for (const std::string call : {"svd(a[:200, :200])", "inv(a)", "eigh(a.reshape(-1, 4, 4))"}) {
    std::stop_source source;
    std::jthread stopper;
    Session session({.print = [&](std::string_view /*text*/) {
      stopper = std::jthread([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        source.request_stop();
      });
    }});
    session.eval("seed(1); a = realize(randn(600, 600))");
    BOOST_CHECK_THROW(session.eval("print(); while True { " + call + " }", source.get_token()), Cancelled);
    BOOST_TEST(session.eval("det([[1, 2], [3, 4]])").str() == "-2.0");
  }
}

BOOST_AUTO_TEST_CASE(abandoned_calls_keep_their_buffers_and_hold_back_new_ones) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  const auto buffer = std::make_shared<int>();
  for (int call = 0; call < core::cpu::max_abandoned_calls; ++call) {
    BOOST_TEST(abandons(released, buffer));
  }
  BOOST_TEST(buffer.use_count() == 1 + core::cpu::max_abandoned_calls);

  std::atomic<bool> ran = false;
  std::stop_source stopped;
  stopped.request_stop();
  BOOST_CHECK_THROW(core::cpu::run_abandonable([&] { ran = true; }, stopped.get_token()), Cancelled);
  release.set_value();
  while (buffer.use_count() > 1) {
    std::this_thread::yield();
  }
  BOOST_TEST(!ran);
  core::cpu::run_abandonable([&] { ran = true; }, {});
  BOOST_TEST(ran);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
