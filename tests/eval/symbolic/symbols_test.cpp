#include "tests/eval/tables.hpp"

namespace ricci::test {

BOOST_AUTO_TEST_SUITE(symbols)

BOOST_AUTO_TEST_CASE(declarations) {
  check_shown({
      {"sym x, A[m, n], v[3]; (x.shape, A.shape, v.shape, A.size)", "((), (m, n), (3,), m * n)"},
      {"n = 2; fn f() { sym v[n, n + 1]; v }; f().shape", "(2, 3)"},
      {"sym x[n]; sym y[len(x) + 1]; y.shape", "(n + 1,)"},
      {"sym x; a = x; sym x; simplify(a - x)", "0"},
      {"sym y, x; symbols((x + 1, dict(a=y)))", "('x', 'y')"},
  });
  check_refused({
      {"sym v[-1]", "negative"},
      {"sym v[1.5]", "must be an integer"},
      {"sym A[m, n], x[m]; A @ x", "(m, n) and (m,): the inner extents n and m differ"},
      {"sym x[n], y[m]; x + y", "(n,) and (m,) do not broadcast"},
      {"sym x[n]; for item in x {}", "there are n"},
      {"sym x[n]; nonzero(x)", "declare the symbol with numbers"},
      {"sym x; while x < 1 {}", "a condition cannot depend on the symbol 'x'"},
      {"sym x; float(x + 1)", "the symbol 'x'"},
      {"sym x[n]; zeros(-2^62)", "negative"},
  });
}

BOOST_AUTO_TEST_CASE(symbolic_extents_follow_the_operations) {
  check_shown({
      {"sym x[n], y[m]; (x[1:].shape, x[::-1].shape, concatenate([x, y]).shape)",
       "((n - 1,), (n,), (m + n,))"},
      {"sym A[m, n]; (ravel(A).shape, A.reshape(n, -1).shape, sum(A, 0).shape)", "((m * n,), (n, m), (n,))"},
      {"sym x[n]; (n > 0, n == n, 2 * n // n, eye(n).shape)", "(True, True, 2, (n, n))"},
      {"sym x[n]; subs(mean(x) + x[-1] + x[n - 2], x=[1, 2, 6])", "11.0"},
      {"sym x[n]; subs(diff(sum(x[1:] * x[:-1]), x), x=[1, 2, 4])", "[2.0, 5.0, 2.0] float64 (3,)"},
      {"sym x[n]; subs(diff(sum(x), x), x=[7, 8])", "[1.0, 1.0] float64 (2,)"},
      {"sym x[n]; subs(diff(x @ x, x[-1]), x=[7, 8])", "16.0"},
      {"sym A[m, n], x[n]; subs(A @ x, x=ones(2), m=5).shape", "(5,)"},
  });
  check_refused({
      {"sym x[n]; subs(x[3], x=ones(2))", "out of range for shape (2,)"},
      {"sym x[n]; subs(x[:3], x=ones(2))", "out of range for shape (2,)"},
      {"sym x[n]; x[::2]", "a step of 1 or -1"},
  });
}

BOOST_AUTO_TEST_CASE(constants_stay_exact) {
  check_shown({
      {"sym x; 2/3 * x", "2 / 3 * x"},
      {"sym x; sqrt(2 * pi) * x + e", "sqrt(2 * pi) * x + exp(1)"},
      {"sym x; x + 10^20 + 1", "x + 100000000000000000000 + 1"},
      {"sym x; k = 4; simplify(1 / factorial(k) * x * 24)", "x"},
      {"sym x; c = (1, 3); y = x; y *= c[0] / c[1]; simplify(3 * y)", "x"},
      {"sym x; simplify(3 * [1/3, 2/3] * x)", "[x, 2 * x]"},
      {"sym x; f(x, k) = x^k; diff(f(x, 1/3)^3, x, 0)", "(x^(1 / 3))^3"},
      {"sym x; third = 1/3; third * x", "0.3333333333333333 * x"},
      {"sym x; pi = 3; pi * x", "3 * x"},
      {"sym x; d = diff(x / 3, x); (d, d + 1, float(d), d * [3.0, 6.0])",
       "(1 / 3, 4 / 3, 0.3333333333333333, [1.0, 2.0] float64 (2,))"},
      {"sym x; subs(sin(x), x=pi)", "0.0"},
  });
}

BOOST_AUTO_TEST_CASE(derivatives) {
  check_shown({
      {"sym x; (diff(x^4, x, 2), diff(x^4, x, 10^9), diff(7, x))", "(12 * x^2, 0, 0)"},
      {"sym x, y; diff([x * y, x], [x, y])", "[[y, x], [1, 0]]"},
      {"sym q[2]; diff(q[0]^2 * q[1], q[1])", "q[0]^2"},
      {"sym x, y; v = [x, y]; diff(x * y, v[1])", "x"},
      {"sym A[m, n], x[n]; diff(A @ x, A).shape", "(m, m, n)"},
      {"sym x; M = zeros((2, 2)); M[0, 1] = x^2; diff(M, x)", "[[0, 2 * x], [0, 0]]"},
      {"sym x; subs(diff(where(x > 0, sqrt(x), 0), x), x=0)", "0.0"},
      {"sym x; y = x; for i in range(60) { y = sin(y) + cos(y) }; len(str(diff(y, x))) < 10_000", "True"},
      {"diff([1, 4, 9], 2)", "[2] int64 (1,)"},
  });
  check_refused({
      {"sym x; diff(x, 2 * x)", "a variable is a symbol"},
      {"sym x; diff(x, x, -1)", "negative"},
      {"sym x; diff(sin, x)", "call it on symbols"},
      {"diff(sin, 0.5)", "not a function"},
      {"x = 3; diff(x^2, x)", "a variable that is a symbol"},
      {"x = 0.5; diff(x^2, x)", "a variable that is a symbol"},
      {"x = [1, 2]; diff(x^2, x)", "a variable that is a symbol"},
      {"sym x; diff(x^2)", "a derivative needs a variable"},
      {"sym x; diff(x^2, 'x')", "a variable that is a symbol"},
      {"sym x, y; diff(x * y, x, y)", "diff(diff(expr, x), y)"},
  });
}

BOOST_AUTO_TEST_CASE(substitution) {
  check_shown({
      {"sym x, y; subs(x - 2 * y, x=y, y=x)", "y - 2 * x"},
      {"sym x, y; subs(x * y + y, x=1, z=5)", "2 * y"},
      {"sym A[m, n], x[n]; subs(A @ x / 3, A=float32([[3, 6]]), x=float32([1, 1]))", "[3.0] float32 (1,)"},
      {"sym x, y; lambdify((x + y, 1), x, y)([1, 2], 10)",
       "([11.0, 12.0] float64 (2,), [1.0, 1.0] float64 (2,))"},
      {"sym x, y; lambdify([x, x * y], [x, y])([2, 3])", "[2.0, 6.0] float64 (2,)"},
      {"sym t, v[2]; lambdify(t * v, t, v)([1, 2, 3], [1, 10]).shape", "(3, 2)"},
      {"sym x; grad(lambdify(x^3, x))(2.0)", "12.0"},
  });
  check_refused({
      {"sym v[3]; subs(v, v=[1, 2])", "v has shape (3,), but its value has (2,)"},
      {"sym A[m, n], x[n]; subs(A @ x, A=ones((2, 3)), x=ones(4))",
       "which is (3,) here, but its value has (4,)"},
      {"sym x; subs(x, x=[1, 2])", "lambdify"},
      {"sym x; subs(x, x=1j)", "is real"},
      {"sym x; subs(x, x, 1)", "by name"},
      {"sym S[2, 2]; subs(inv(S), S=zeros((2, 2)))", "singular"},
      {"sym x; lambdify(x, x, x)", "given twice"},
      {"sym x; lambdify(x, x^2)", "the formula first"},
      {"sym x; lambdify(x, x)(1, 2)", "takes 1 argument, not 2"},
  });
}

BOOST_AUTO_TEST_CASE(solve_takes_a_matrix_and_no_equations) {
  check_refused({
      {"sym x; solve(x^2 - 1, x)", "not equations"},
      {"sym x, y; solve([x + y - 1, x - y], [x, y])", "not equations"},
  });
}

BOOST_AUTO_TEST_CASE(a_growing_formula_meets_the_memory_cap) {
  Session session({.max_memory = std::size_t{4} << 20});
  BOOST_CHECK_EXCEPTION(session.eval("sym x; y = x; while True { y = sin(y) }"), Error,
                        [](const Error& error) { return error.kind() == Error::Kind::limit; });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
