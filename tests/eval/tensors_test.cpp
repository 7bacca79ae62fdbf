#include <fmt/core.h>

#include <cmath>

#include "algebra/dtype.hpp"
#include "algebra/shape.hpp"
#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view variables = R"(
v = array([0.25, -1.5, 2.5]); u = array([0.25, 0.5]); n = array([7, -3, 2]); b = array([True, False, True])
f = float32(v); odd = array([nan, -inf, -0.0, 1.0])
A = array([[3, 1, 4], [1, 5, 9]]); T = arange(12).reshape(2, 3, 2)
)";

/// The dtype, the shape, and the elements to as many digits as two correct libraries share.
std::string summary(const Tensor& tensor) {
  const std::vector<std::int64_t> shape = tensor.shape();
  std::string text =
      fmt::format("{} {}", core::info(tensor.dtype()).name, core::to_string({shape.begin(), shape.end()}));
  if (!core::is_floating(tensor.dtype())) {
    for (const std::int64_t element : tensor.to_vector<std::int64_t>()) {
      text += fmt::format(" {}", element);
    }
    return text;
  }
  for (const double element : tensor.to_vector<double>()) {
    text += std::isnan(element) ? " nan"
                                : fmt::format(" {:.{}g}", element, tensor.dtype() == DType::float32 ? 5 : 9);
  }
  return text;
}

/// Each expected summary is that of the same text's value in NumPy 2, or Python's `math` where NumPy has
/// none.
void check_as_numpy(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    Session session;
    session.eval(variables);
    BOOST_TEST_CONTEXT(source) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(summary(session.eval(source).tensor()), expected));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tensors)

BOOST_AUTO_TEST_CASE(elementwise_functions) {
  check_as_numpy({
      {"sqrt(u)", "float64 (2,) 0.5 0.707106781"},
      {"cbrt(u)", "float64 (2,) 0.629960525 0.793700526"},
      {"exp(u)", "float64 (2,) 1.28402542 1.64872127"},
      {"exp2(u)", "float64 (2,) 1.18920712 1.41421356"},
      {"expm1(u)", "float64 (2,) 0.284025417 0.648721271"},
      {"log(u)", "float64 (2,) -1.38629436 -0.693147181"},
      {"log2(u)", "float64 (2,) -2 -1"},
      {"log10(u)", "float64 (2,) -0.602059991 -0.301029996"},
      {"log1p(u)", "float64 (2,) 0.223143551 0.405465108"},
      {"sin(u)", "float64 (2,) 0.247403959 0.479425539"},
      {"cos(u)", "float64 (2,) 0.968912422 0.877582562"},
      {"tan(u)", "float64 (2,) 0.255341921 0.54630249"},
      {"arcsin(u)", "float64 (2,) 0.252680255 0.523598776"},
      {"arccos(u)", "float64 (2,) 1.31811607 1.04719755"},
      {"arctan(u)", "float64 (2,) 0.244978663 0.463647609"},
      {"asin(u)", "float64 (2,) 0.252680255 0.523598776"},
      {"acos(u)", "float64 (2,) 1.31811607 1.04719755"},
      {"atan(u)", "float64 (2,) 0.244978663 0.463647609"},
      {"sinh(u)", "float64 (2,) 0.252612317 0.521095305"},
      {"cosh(u)", "float64 (2,) 1.0314131 1.12762597"},
      {"tanh(u)", "float64 (2,) 0.244918662 0.462117157"},
      {"arcsinh(u)", "float64 (2,) 0.247466462 0.481211825"},
      {"arctanh(u)", "float64 (2,) 0.255412812 0.549306144"},
      {"asinh(u)", "float64 (2,) 0.247466462 0.481211825"},
      {"atanh(u)", "float64 (2,) 0.255412812 0.549306144"},
      {"erf(u)", "float64 (2,) 0.27632639 0.520499878"},
      {"erfc(u)", "float64 (2,) 0.72367361 0.479500122"},
      {"gamma(u)", "float64 (2,) 3.62560991 1.77245385"},
      {"lgamma(u)", "float64 (2,) 1.28802252 0.572364943"},
      {"sec(u)", "float64 (2,) 1.03208502 1.13949393"},
      {"csc(u)", "float64 (2,) 4.0419725 2.08582964"},
      {"cot(u)", "float64 (2,) 3.91631736 1.83048772"},
      {"deg2rad(u)", "float64 (2,) 0.00436332313 0.00872664626"},
      {"rad2deg(u)", "float64 (2,) 14.3239449 28.6478898"},
      {"square(u)", "float64 (2,) 0.0625 0.25"},
      {"reciprocal(u)", "float64 (2,) 4 2"},
      {"abs(v)", "float64 (3,) 0.25 1.5 2.5"},
      {"sign(v)", "float64 (3,) 1 -1 1"},
      {"floor(v)", "float64 (3,) 0 -2 2"},
      {"ceil(v)", "float64 (3,) 1 -1 3"},
      {"trunc(v)", "float64 (3,) 0 -1 2"},
      {"rint(v)", "float64 (3,) 0 -2 2"},
      {"round(v)", "float64 (3,) 0 -2 2"},
      {"isnan(odd)", "bool (4,) 1 0 0 0"},
      {"isinf(odd)", "bool (4,) 0 1 0 0"},
      {"isfinite(odd)", "bool (4,) 0 0 1 1"},
      {"signbit(odd)", "bool (4,) 0 1 1 0"},
      {"logical_not(odd)", "bool (4,) 0 0 1 0"},
      {"power(v, n)", "float64 (3,) 6.10351562e-05 -0.296296296 6.25"},
      {"pow(v, n)", "float64 (3,) 6.10351562e-05 -0.296296296 6.25"},
      {"mod(v, n)", "float64 (3,) 0.25 -1.5 0.5"},
      {"fmod(v, n)", "float64 (3,) 0.25 -1.5 0.5"},
      {"minimum(v, n)", "float64 (3,) 0.25 -3 2"},
      {"maximum(v, n)", "float64 (3,) 7 -1.5 2.5"},
      {"arctan2(v, n)", "float64 (3,) 0.0356991127 -2.67794504 0.896055385"},
      {"atan2(v, n)", "float64 (3,) 0.0356991127 -2.67794504 0.896055385"},
      {"hypot(v, n)", "float64 (3,) 7.00446286 3.35410197 3.20156212"},
      {"copysign(v, n)", "float64 (3,) 0.25 -1.5 2.5"},
      {"logaddexp(v, n)", "float64 (3,) 7.00117019 -1.29858672 2.97407698"},
      {"logical_and(n - 2, b)", "bool (3,) 1 0 0"},
      {"logical_or(n - 2, b)", "bool (3,) 1 1 1"},
      {"logical_xor(n - 2, b)", "bool (3,) 0 1 1"},
      {"bitwise_xor(n - 2, b)", "int64 (3,) 4 -5 1"},
      {"arccosh(u + 1)", "float64 (2,) 0.693147181 0.96242365"},
      {"acosh(u + 1)", "float64 (2,) 0.693147181 0.96242365"},
      {"reciprocal(n - 1)", "int64 (3,) 0 0 1"},
      {"square(n)", "int64 (3,) 49 9 4"},
      {"floor(n)", "int64 (3,) 7 -3 2"},
      {"round(v * 1.234, 2)", "float64 (3,) 0.31 -1.85 3.08"},
      {"round(n * 15, -1)", "int64 (3,) 100 -40 30"},
      {"clip(v, -1, 1)", "float64 (3,) 0.25 -1 1"},
      {"clip(n, None, 3)", "int64 (3,) 3 -3 2"},
      {"clip(n, min=0)", "int64 (3,) 7 0 2"},
      {"where(b, v, 0)", "float64 (3,) 0.25 0 2.5"},
      {"where(A > 2, n, -1)", "int64 (2, 3) 7 -1 2 -1 -3 2"},
      {"maximum(odd, 0.5)", "float64 (4,) nan 0.5 0.5 1"},
      {"logaddexp([1000, -inf, inf], [1000, -inf, inf])", "float64 (3,) 1000.69315 -inf inf"},
      {"isclose([1, 1, inf, nan], [1 + 1e-6, 1.1, inf, nan])", "bool (4,) 1 0 1 0"},
      {"isclose(odd, odd, equal_nan=True)", "bool (4,) 1 1 1 1"},
      {"isclose(v, v + 0.1, atol=0.2)", "bool (3,) 1 1 1"},
  });
}

BOOST_AUTO_TEST_CASE(operators_and_promotion) {
  check_as_numpy({
      {"n + 1", "int64 (3,) 8 -2 3"},
      {"n + 0.5", "float64 (3,) 7.5 -2.5 2.5"},
      {"n / 2", "float64 (3,) 3.5 -1.5 1"},
      {"n // 2", "int64 (3,) 3 -2 1"},
      {"n % -2", "int64 (3,) -1 -1 0"},
      {"v // 0.5", "float64 (3,) 0 -3 5"},
      {"v % 2", "float64 (3,) 0.25 0.5 0.5"},
      {"n^2", "int64 (3,) 49 9 4"},
      {"2^abs(n)", "int64 (3,) 128 8 4"},
      {"v^-1", "float64 (3,) 4 -0.666666667 0.4"},
      {"v^0.5", "float64 (3,) 0.5 nan 1.58113883"},
      {"-n", "int64 (3,) -7 3 -2"},
      {"~n", "int64 (3,) -8 2 -3"},
      {"~b", "bool (3,) 0 1 0"},
      {"b + b", "bool (3,) 1 0 1"},
      {"b * 2", "int64 (3,) 2 0 2"},
      {"b & (n > 2)", "bool (3,) 1 0 0"},
      {"n | 8", "int64 (3,) 15 -3 10"},
      {"n << 2", "int64 (3,) 28 -12 8"},
      {"n >> 1", "int64 (3,) 3 -2 1"},
      {"n == 2", "bool (3,) 0 0 1"},
      {"n != v", "bool (3,) 1 1 1"},
      {"v <= 0.25", "bool (3,) 1 1 0"},
      {"1 / (v * 0)", "float64 (3,) inf -inf inf"},
      {"f * 2.5", "float32 (3,) 0.625 -3.75 6.25"},
      {"f + n", "float64 (3,) 7.25 -4.5 4.5"},
      {"f + b", "float32 (3,) 1.25 -1.5 3.5"},
      {"f * float64(2)", "float64 (3,) 0.5 -3 5"},
      {"sqrt(f * f)", "float32 (3,) 0.25 1.5 2.5"},
      {"A - n", "int64 (2, 3) -4 4 2 -6 8 7"},
      {"A[:, :1] * v", "float64 (2, 3) 0.75 -4.5 7.5 0.25 -1.5 2.5"},
      {"n * 2^62", "int64 (3,) -4611686018427387904 4611686018427387904 -9223372036854775808"},
      {"zeros((0, 3)) + v", "float64 (0, 3)"},
  });
}

BOOST_AUTO_TEST_CASE(creation) {
  check_as_numpy({
      {"array([[1, 2.5], [True, 0]])", "float64 (2, 2) 1 2.5 1 0"},
      {"array([n, n * 2], float32)", "float32 (2, 3) 7 -3 2 14 -6 4"},
      {"array(range(2, 9, 3))", "int64 (3,) 2 5 8"},
      {"array((1, 2))", "int64 (2,) 1 2"},
      {"array([])", "float64 (0,)"},
      {"array(3)", "int64 () 3"},
      {"astype(v, int64)", "int64 (3,) 0 -1 2"},
      {"astype(v - 0.25, bool)", "bool (3,) 0 1 1"},
      {"copy(n)", "int64 (3,) 7 -3 2"},
      {"zeros((2, 1))", "float64 (2, 1) 0 0"},
      {"zeros(2, int64)", "int64 (2,) 0 0"},
      {"ones(2, dtype=bool)", "bool (2,) 1 1"},
      {"full((1, 2), 7)", "int64 (1, 2) 7 7"},
      {"full((2, 2), u)", "float64 (2, 2) 0.25 0.5 0.25 0.5"},
      {"zeros_like(f)", "float32 (3,) 0 0 0"},
      {"ones_like(n, dtype=float32)", "float32 (3,) 1 1 1"},
      {"full_like(n, 2.7)", "int64 (3,) 2 2 2"},
      {"arange(3)", "int64 (3,) 0 1 2"},
      {"arange(5, 0, -2)", "int64 (3,) 5 3 1"},
      {"arange(1, 2, 0.3)", "float64 (4,) 1 1.3 1.6 1.9"},
      {"arange(3, dtype=float32)", "float32 (3,) 0 1 2"},
      {"arange(3, 1)", "int64 (0,)"},
      {"linspace(0, 1, 5)", "float64 (5,) 0 0.25 0.5 0.75 1"},
      {"linspace(0, 1, 4, endpoint=False)", "float64 (4,) 0 0.25 0.5 0.75"},
      {"linspace(2, 3, 1)", "float64 (1,) 2"},
      {"linspace(-1, 4, 3, dtype=int64)", "int64 (3,) -1 1 4"},
      {"linspace(0, u, 3)", "float64 (3, 2) 0 0 0.125 0.25 0.25 0.5"},
      {"eye(2)", "float64 (2, 2) 1 0 0 1"},
      {"eye(2, 3, k=1, dtype=int64)", "int64 (2, 3) 0 1 0 0 0 1"},
  });
}

BOOST_AUTO_TEST_CASE(shapes) {
  check_as_numpy({
      {"reshape(A, (3, -1))", "int64 (3, 2) 3 1 4 1 5 9"},
      {"A.T.reshape(2, 3)", "int64 (2, 3) 3 1 1 5 4 9"},
      {"A.reshape((6,))", "int64 (6,) 3 1 4 1 5 9"},
      {"ravel(A.T)", "int64 (6,) 3 1 1 5 4 9"},
      {"A[::-1].flatten()", "int64 (6,) 1 5 9 3 1 4"},
      {"transpose(A)", "int64 (3, 2) 3 1 1 5 4 9"},
      {"transpose(T, (1, -1, 0))", "int64 (3, 2, 2) 0 6 1 7 2 8 3 9 4 10 5 11"},
      {"T.transpose(2, 0, 1)", "int64 (2, 2, 3) 0 2 4 6 8 10 1 3 5 7 9 11"},
      {"T.T", "int64 (2, 3, 2) 0 6 2 8 4 10 1 7 3 9 5 11"},
      {"T.mT", "int64 (2, 2, 3) 0 2 4 1 3 5 6 8 10 7 9 11"},
      {"swapaxes(T, 0, 1)", "int64 (3, 2, 2) 0 1 6 7 2 3 8 9 4 5 10 11"},
      {"moveaxis(T, 0, -1)", "int64 (3, 2, 2) 0 6 1 7 2 8 3 9 4 10 5 11"},
      {"moveaxis(T, (0, 1), (2, 0))", "int64 (3, 2, 2) 0 6 1 7 2 8 3 9 4 10 5 11"},
      {"squeeze(A[:1, None])", "int64 (3,) 3 1 4"},
      {"squeeze(A[:1, None], axis=1)", "int64 (1, 3) 3 1 4"},
      {"expand_dims(n, (0, -1))", "int64 (1, 3, 1) 7 -3 2"},
      {"broadcast_to(n, (2, 3))", "int64 (2, 3) 7 -3 2 7 -3 2"},
      {"v.real", "float64 (3,) 0.25 -1.5 2.5"},
      {"v.imag", "float64 (3,) 0 0 0"},
  });
}

BOOST_AUTO_TEST_CASE(reductions) {
  check_as_numpy({
      {"sum(A)", "int64 () 23"},
      {"sum(A, 0)", "int64 (3,) 4 6 13"},
      {"sum(T, axis=(0, -1), keepdims=True)", "int64 (1, 3, 1) 14 22 30"},
      {"sum(b)", "int64 () 2"},
      {"sum(f)", "float32 () 1.25"},
      {"sum(n, dtype=float32)", "float32 () 6"},
      {"sum(A, axis=())", "int64 (2, 3) 3 1 4 1 5 9"},
      {"sum(zeros((0, 2)), axis=0)", "float64 (2,) 0 0"},
      {"prod(A, axis=1)", "int64 (2,) 12 45"},
      {"prod(zeros(0))", "float64 () 1"},
      {"mean(A, axis=1)", "float64 (2,) 2.66666667 5"},
      {"mean(f)", "float32 () 0.41667"},
      {"mean(b)", "float64 () 0.666666667"},
      {"mean(zeros(0))", "float64 () nan"},
      {"var(A)", "float64 () 7.47222222"},
      {"var(A, axis=1, ddof=1, keepdims=True)", "float64 (2, 1) 2.33333333 16"},
      {"var(f)", "float32 () 2.6806"},
      {"std(A, 0)", "float64 (3,) 1 2 2.5"},
      {"std(v, ddof=1)", "float64 () 2.00520157"},
      {"min(A, axis=0)", "int64 (3,) 1 1 4"},
      {"max(A)", "int64 () 9"},
      {"A.max(1)", "int64 (2,) 4 9"},
      {"A.min(axis=1, keepdims=True)", "int64 (2, 1) 1 1"},
      {"max(odd)", "float64 () nan"},
      {"argmin(A)", "int64 () 1"},
      {"argmax(A, axis=0)", "int64 (3,) 0 1 1"},
      {"argmin(A, axis=1, keepdims=True)", "int64 (2, 1) 1 0"},
      {"argmax(odd[::-1])", "int64 () 3"},
      {"any(A > 4, axis=1)", "bool (2,) 0 1"},
      {"all(A > 1, axis=0)", "bool (3,) 0 0 1"},
      {"all(zeros(0))", "bool () 1"},
      {"count_nonzero(A - 1, axis=1)", "int64 (2,) 2 2"},
      {"allclose(v, v + 1e-9)", "bool () 1"},
      {"allclose(v, v + 1e-3)", "bool () 0"},
      {"array_equal(n, n * 1.0)", "bool () 1"},
      {"array_equal(n, n[None])", "bool () 0"},
      {"array_equal(odd, odd, equal_nan=True)", "bool () 1"},
  });
}

BOOST_AUTO_TEST_CASE(products) {
  check_as_numpy({
      {"v @ v", "float64 () 8.5625"},
      {"A @ v", "float64 (2,) 9.25 15.25"},
      {"u @ A", "float64 (3,) 1.25 2.75 5.5"},
      {"A @ A.T", "int64 (2, 2) 26 44 44 107"},
      {"float32(A) @ f", "float32 (2,) 9.25 15.25"},
      {"matmul(T, A * 0.5)[1]", "float64 (3, 3) 12.5 20.5 43.5 16.5 26.5 56.5 20.5 32.5 69.5"},
      {"(A * 1.0) @ T", "float64 (2, 2, 2) 18 26 46 61 66 74 136 151"},
      {"T.mT @ v", "float64 (2, 2) 7 8.25 14.5 15.75"},
      {"(A > 2) @ b", "bool (2,) 1 1"},
      {"zeros((2, 0)) @ zeros((0, 2))", "float64 (2, 2) 0 0 0 0"},
      {"dot(n, v)", "float64 () 11.25"},
      {"dot(2, n)", "int64 (3,) 14 -6 4"},
      {"dot(A, T)", "int64 (2, 2, 2) 18 26 66 74 46 61 136 151"},
      {"outer(u, n)", "float64 (2, 3) 1.75 -0.75 0.5 3.5 -1.5 1"},
  });
}

BOOST_AUTO_TEST_CASE(indexing) {
  check_as_numpy({
      {"A[1]", "int64 (3,) 1 5 9"},
      {"A[-1, -2]", "int64 () 5"},
      {"A[1][2]", "int64 () 9"},
      {"A[:, ::-2]", "int64 (2, 2) 4 3 9 1"},
      {"A[:, 1:99]", "int64 (2, 2) 1 4 5 9"},
      {"A[:, 2:1]", "int64 (2, 0)"},
      {"n[-2::-1]", "int64 (2,) -3 7"},
      {"T[..., 1]", "int64 (2, 3) 1 3 5 7 9 11"},
      {"T[1, None, ..., 0]", "int64 (1, 3) 6 8 10"},
      {"(A * 2)[1, 1:]", "int64 (2,) 10 18"},
      {"n[[2, -3, 2]]", "int64 (3,) 2 7 2"},
      {"n[A % 3]", "int64 (2, 3) 7 -3 -3 -3 2 7"},
      {"A[[1, 0], [2, 1]]", "int64 (2,) 9 1"},
      {"A[:, [2, 0]]", "int64 (2, 2) 4 3 9 1"},
      {"A[[[0], [1]], [2, 0]]", "int64 (2, 2) 4 3 9 1"},
      {"T[[1, 0], :, [0, 1]]", "int64 (2, 3) 6 8 10 1 3 5"},
      {"T[0, :, [1, 0]]", "int64 (2, 3) 1 3 5 0 2 4"},
      {"T[:, [2, 0], 1]", "int64 (2, 2) 5 1 11 7"},
      {"A[argmax(v) - 1]", "int64 (3,) 1 5 9"},
  });
}

BOOST_AUTO_TEST_CASE(updates) {
  check_as_numpy({
      {"A[0, 1] = 8; A", "int64 (2, 3) 3 8 4 1 5 9"},
      {"A[-1] = n; A", "int64 (2, 3) 3 1 4 7 -3 2"},
      {"A[:, ::2] = 0; A", "int64 (2, 3) 0 1 0 0 5 0"},
      {"A[..., 0] = [-1, -2]; A", "int64 (2, 3) -1 1 4 -2 5 9"},
      {"A[1][::-1] = n; A", "int64 (2, 3) 3 1 4 2 -3 7"},
      {"n[0] = 2.9; n", "int64 (3,) 2 -3 2"},
      {"f[1:] = u; f", "float32 (3,) 0.25 0.25 0.5"},
      {"n[[2, 0, 2]] = [4, 5, 6]; n", "int64 (3,) 5 -3 6"},
      {"A[[0, 1], [2, 0]] = -1; A", "int64 (2, 3) 3 1 -1 -1 5 9"},
      {"A[:, [2, 0]] = [[10], [20]]; A", "int64 (2, 3) 10 1 10 20 5 20"},
      {"T[[1, 0], :, [0, 1]] = A; T", "int64 (2, 3, 2) 0 1 2 5 4 9 3 7 1 9 4 11"},
      {"n[1:] = n[:-1]; n", "int64 (3,) 7 7 -3"},
      {"n[::-1] = n; n", "int64 (3,) 2 -3 7"},
      {"v[1:] += v[:-1]; v", "float64 (3,) 0.25 -1.25 1"},
      {"n[[0, 0, 1]] += 1; n", "int64 (3,) 8 -2 2"},
      {"A[0] *= A[1]; A", "int64 (2, 3) 3 5 36 1 5 9"},
      {"A[:, 1:1] = 5; A", "int64 (2, 3) 3 1 4 1 5 9"},
      {"A -= n; A", "int64 (2, 3) -4 4 2 -6 8 7"},
      {"A //= 2; A", "int64 (2, 3) 1 0 2 0 2 4"},
      {"f += v; f", "float32 (3,) 0.5 -3 5"},
      {"x = zeros((2, 2)); x[0, 1] = 1; x", "float64 (2, 2) 0 1 0 0"},
      {"x = arange(4); x[1] = 9; x + arange(4)", "int64 (4,) 0 10 4 6"},
  });
}

BOOST_AUTO_TEST_CASE(differences_from_numpy) {
  check_as_numpy({
      {"int64([nan, inf, -1e30])", "int64 (3,) 0 9223372036854775807 -9223372036854775808"},
      {"f / sqrt(4)", "float32 (3,) 0.125 -0.75 1.25"},
      {"0 < v < 1", "bool (3,) 1 0 0"},
      {"m = n; m[0] = 0; [m, n]", "int64 (2, 3) 0 -3 2 7 -3 2"},
      {"row = A[0]; A[0, 0] = 0; row", "int64 (3,) 3 1 4"},
      {"later = n * 2; n[0] = 0; later", "int64 (3,) 14 -6 4"},
      {"x = broadcast_to(n, (2, 3)); del n; x[0, 0] = 0; x", "int64 (2, 3) 0 -3 2 7 -3 2"},
      {"max(v[0], 0.1, -2)", "float64 () 0.25"},
  });
}

BOOST_AUTO_TEST_CASE(misfits_are_refused) {
  check_refused({
      {"[1, 2] + [1, 2, 3]", "(2,) and (3,)"},
      {"[[1, 2], [3]]", "one shape"},
      {"ones((2, 3)) @ ones((2, 3))", "inner extents 3 and 2"},
      {"reshape(ones(6), (4, -1))", "cannot reshape 6"},
      {"sum(ones(2), axis=1)", "axis"},
      {"sum(ones((2, 2)), axis=(0, -2))", "axis"},
      {"sum(ones(2), initial=1)", "initial"},
      {"max(zeros(0))", "empty"},
      {"min([1, 2], 0)", "minimum"},
      {"squeeze(ones((2, 1)), 0)", "not of size 1"},
      {"broadcast_to(ones(2), (3,))", "cannot broadcast"},
      {"zeros(-1)", "negative"},
      {"arange(0, 1, 0)", "step is zero"},
      {"[1, 2] // [1, 0]", "by zero"},
      {"[2]^[-1]", "negative power"},
      {"[1.5] & [1]", "float64"},
      {"[True] - [True]", "bool"},
      {"[1] + 2^63", "too large"},
      {"[1, 2][2]", "out of range"},
      {"[1, 2][[0, -3]]", "out of range"},
      {"[1, 2][0, 0]", "indices"},
      {"[1, 2][0.5]", "index"},
      {"x = [1, 2]; x[:] = [1, 2, 3]", "cannot assign"},
      {"x = [1, 2]; x += 0.5", "cannot store float64"},
      {"x = [1, 2]; x += [[1], [2]]", "change the shape"},
      {"if [1, 2] { 0 }", "(2,)"},
      {"to([1], 'tpu')", "tpu"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
