#include <fmt/core.h>

#include "tests/eval/tables.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view data = R"(
A = [[3, 1, 4], [1, 5, 9]]; B = [[2, 7], [1, 8], [2, 8]]; S = [[1, 2], [3, 4]]; T = arange(24).reshape(2, 3, 4)
x = [1.0, -2.0, 4.0, 8.0]; w = [1.0, -1.0]; v = [0.5, 1.5, 2.5]; f = float32(x); ids = [2, 0, 2, 1]
)";

/// Each source leaves in `y` the dtype, shape and elements of the expression beside it.
void check_defines(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    BOOST_TEST_CONTEXT(source) {
      const std::string program = fmt::format(
          "{}want = array({})\n{}\n"
          "same = y.dtype == want.dtype and y.shape == want.shape and allclose(y, want, 1e-6, 0, True)\n"
          "if same {{ 'same' }} else {{ y }}",
          data, expected, source);
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(shown(program), "same"));
    }
  }
}

void check_refused_with_data(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    check_refused({{fmt::format("{}{}", data, source), expected}});
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(index_notation)

BOOST_AUTO_TEST_CASE(definitions) {
  check_defines({
      {"y[j, i] := A[i, j]", "A.T"},
      {"y[i, j] := x[i] * w[j] + 1", "outer(x, w) + 1"},
      {"y[i < 2, j < 2] := 1 / (i + j + 1)", "[[1, 1/2], [1/2, 1/3]]"},
      {"y[i < 2, j] := w[j]", "[w, w]"},
      {"y[i < 2] := 7", "[7, 7]"},
      {"y[i < 0, j] := x[i + 9] * w[j]", "zeros((0, 2))"},
      {"y[i < len(x) - 1] := x[i + 1] - x[i]", "[-3.0, 6, 4]"},
      {"y := sum[i](x[i])", "11.0"},
      {"y = S; y[i, j] := y[j, i] - y[i, j]", "[[0, 1], [-1, 0]]"},
      {"i = 9; n = -1; y[i] := A[i, n]; y += i", "[13, 18]"},
      {"fn g(a) { b[i] := 2 * a[i]; b }; y = g(w)", "2 * w"},
      {"y = w; for t in range(3) { y[i] := y[i] + y[1 - i] + t }", "[4.0, 4.0]"},
  });
}

BOOST_AUTO_TEST_CASE(reductions) {
  check_defines({
      {"y[i] := sum[j](A[i, j])", "[8, 15]"},
      {"y[j] := prod[i](A[i, j])", "[3, 5, 36]"},
      {"y[j] := min[i, k](T[i, j, k])", "[0, 4, 8]"},
      {"y[i] := max[j](A[i, j] - j)", "[3, 7]"},
      {"y = mean[i, j](S[i, j])", "2.5"},
      {"y[i] := any[j](A[i, j] > 4)", "[False, True]"},
      {"y[j] := all[i](A[i, j] - 1)", "[False, False, True]"},
      {"y[i] := argmin[j](A[i, j])", "[1, 0]"},
      {"y = argmax[j, i](A[i, j] % 9)", "3"},
      {"y = logsumexp[i](1000 + w[i])", "1000 + log(e + 1 / e)"},
      {"y[i < 2] := logsumexp[k < 2](where(i == 0, -inf, inf))", "[-inf, inf]"},
      {"y = [sum[k < 0](k), prod[k < 0](k), logsumexp[k < 0](k), mean[k < 0](k)]", "[0, 1, -inf, nan]"},
      {"y = sum[k < 3](2)", "6"},
      {"y = sum[k < 2](x[k])", "-1.0"},
      {"y = sum[i](x[i] > 0)", "3"},
      {"y = max[i](min[j](A[i, j] + i))", "2"},
      {"y[i] := x[i] / sum[i](x[i])", "x / 11"},
      {"y[i, j] := min[k](S[i, k] + S[k, j])", "[[2, 3], [4, 5]]"},
  });
}

BOOST_AUTO_TEST_CASE(sums_of_products) {
  check_defines({
      {"y[i, j] := sum[k](A[i, k] * B[k, j])", "A @ B"},
      {"y[j, i] := mean[k](-(2 * float32(A)[i, k]) * float32(B)[k, j] / 4)", "float32(A @ B).T / -6"},
      {"y[i] := sum[j](S[i, j] * sum[k](A[j, k] * v[k]))", "S @ A @ v"},
      {"y[i] := sum[k](A[i, k] * v[k] * w[i] / (i + 1))", "A @ v * w / [1, 2]"},
      {"y[i] := sum[k](A[i, k] * v[k] / v[k])", "[8.0, 15.0]"},
      {"y = sum[i, j](S[i, j] * S[j, i] * S[i, i])", "sum(S * S.T * [[1], [4]])"},
      {"y = sum[i, n < 3](w[i] * w[i])", "6.0"},
      {"y = sum[i]({ let s = sum[k](A[i, k] * v[k]); s * s })", "sum((A @ v)^2)"},
      {"y[i < 3] := sum[k](x[i + k] * w[k])", "[3.0, -6, -4]"},
      {"b = int8([100, 100]); y = sum[i](b[i] * b[i])", "32"},
  });
}

BOOST_AUTO_TEST_CASE(subscripts) {
  check_defines({
      {"y[i] := S[i, i]", "[1, 4]"},
      {"y[i] := (S.T + 1)[i, 1 - i]", "[4, 3]"},
      {"y[i < 4] := x[len(x) - 1 - i]", "x[::-1]"},
      {"y[i < 2, j] := T[1, j, 2 * i + 1]", "T[1, :, 1::2].T"},
      {"y[i] := x[(i + 1) % 4] - x[i]", "[-3.0, 6, 4, -7]"},
      {"y[d, t] := B[ids[t], d]", "B[ids].T"},
      {"y[t] := T[1, ids[t], t]", "[20, 13, 22, 19]"},
      {"y[i, j] := A[i][j]", "A"},
      {"y[t, d] := B[uint8(ids)[t]][d]", "B[ids]"},
      {"y[i, k] := T[i, ..., k][-1]", "T[:, -1]"},
      {"y[i, k] := T[None, i, 1:, k][0, 0]", "T[:, 1]"},
      {"d = dict(w=w); y[i] := d.w[i] + abs(w)[i] + (3, 4)[i]", "[5.0, 4.0]"},
      {"y[i < 3, k < 2] := x[i + k]; del x; y[0, 1] = 0", "[[1.0, 0], [-2, 4], [4, 8]]"},
  });
}

BOOST_AUTO_TEST_CASE(an_index_is_a_plain_integer) {
  check_defines({
      {"y[i] := f[i] * i + sin(i / 2)", "float32(x * arange(4) + sin(arange(4) / 2))"},
      {"y[i] := f[i] * square(i)", "float32([0, -2, 16, 72])"},
      {"y = sum[k < 20](1 / factorial(k))", "e"},
      {"y[i] := where(i < 2, f[i], i)", "float32([1, -2, 2, 3])"},
      {"y[i] := uint8(ids)[i] + i", "uint8([2, 1, 4, 4])"},
      {"y[i < 3] := (-1)^i * 2^-i", "[1, -0.5, 0.25]"},
      {"y[i < 3] := (i == 0) + (i < 2) + int(i / 2)", "[2, 1, 1]"},
      {"y[i < 4] := i > 0 and not i == 2 or False", "[False, True, False, True]"},
      {"y[i < 4] := 0 < i < 3", "[False, True, True, False]"},
  });
}

BOOST_AUTO_TEST_CASE(functions_in_a_body) {
  check_defines({
      {"g(a, p=2) = a^p + sigmoid(a); y[i] := g(x[i])", "x^2 + sigmoid(x)"},
      {"at(k) = x[k]; y[i] := at(i)", "x"},
      {"y[i] := clip(x[i], 0, 5) + max(x[i], i, 0)", "[2.0, 1, 8, 13]"},
      {"y[i] := x[i] * sum(v) + len(v)", "x * 4.5 + 3"},
      {"y[i] := sum(x[i])", "x"},
      {"y[i, j] := sum((A[i] - A[j, :])^2) + len(A[i])", "[[3, 48], [48, 3]]"},
      {"y[i] := { let s = 0; for p in range(3) { s += w[i]^p }; s }", "[3.0, 1.0]"},
      {"fn g(a) { p[k < 3] := a^k; p.max() }; y[i] := g(x[i])", "[1.0, 4, 16, 64]"},
      {"y[i] := if len(x) > 9 { v[i] } else { (x[i] * 1j).imag }", "x"},
  });
}

BOOST_AUTO_TEST_CASE(a_variable_may_have_the_name_of_a_reduction) {
  check_shown({
      {"sum = 0; int(sum[k < 4](k))", "6"},
      {"max = (1, 2); int(max[k](max[k]))", "2"},
      {"all = (abs, sign); k = 1; all[k](-2)", "-1"},
      {"min = dict(a=abs); k = 'a'; min[k](-2)", "2"},
  });
}

BOOST_AUTO_TEST_CASE(mistakes_are_named) {
  check_refused_with_data({
      {"y[i] := A[i, k]", "unknown name 'k'; an index must be bound"},
      {"y[i < 2] := i[0]", "cannot subscript a value that depends on the index 'i'"},
      {"y[i < 2] := (i + 1)[None]", "cannot subscript a value that depends on the index 'i'"},
      {"y[i < 2] := { sym s[i]; 1 }", "a symbol's extent cannot be a value that depends on the index 'i'"},
      {"y[i, j] := x[i + j] * w[i]", "'j' has no extent"},
      {"sum[i](A[i, i])", "'i' subscripts an axis of size 2, and here one of size 3"},
      {"y[i] := x[i] * ones(1)[i]", "size 4, and here one of size 1"},
      {"y[i < -1] := 0", "negative extent"},
      {"y[i] := sum[k < i](x[k]) + x[i]", "an extent cannot be a value that depends on the index 'i'"},
      {"y[i, i] := 0", "'i' is bound twice"},
      {"y[i + 1] := 0", "expected an index"},
      {"sum[i](x[i], 1)", "a reduction takes indices and one body"},
      {"y[i < 4] := x[i - 1]", "reaches -1"},
      {"y[i < 5] := x[i]", "reaches 4, which is out of range for axis 0 of size 4"},
      {"y[i < 5] := x[i * 2^62]", "reaches 18446744073709551616"},
      {"y[t] := T[0, ids[t] - 1, 0]", "reaches -1, which is out of range for axis 1"},
      {"y[i < 2] := x[i / 2]", "must be an integer"},
      {"y[i] := x[i, i]", "too many indices"},
      {"y[i < 2] := 1 // i", "by zero"},
      {"y[i < 300] := uint8(1) + i", "299"},
      {"min[k < 0](k)", "empty"},
  });
}

BOOST_AUTO_TEST_CASE(nothing_is_broadcast_over_an_index_by_mistake) {
  check_refused_with_data({
      {"y[i] := A[i]", "must be a scalar"},
      {"y[i] := x[i] * x", "must be a scalar"},
      {"g(a) = a * x; y[i] := g(x[i])", "must be a scalar"},
      {"y[i] := if i > 0 { x[i] } else { 0 }", "a condition cannot be a value that depends on the index 'i'"},
      {"y[i] := softmax(A[i])[0]", "depends on the index 'i'"},
      {"y[i] := A[i] @ v", "depends on the index 'i'"},
      {"y[i < 2] := sum(x[i:i + 2])", "a slice cannot"},
      {"y[i] := sum([x[i], 1])", "a tensor literal cannot"},
      {"y[i] := sum((x[i], 1) * w)", "depends on the index 'i'"},
      {"y[i] := hypot(*S[i])", "cannot iterate"},
      {"y[i] := { let c = w; c[0] = x[i]; c[0] }", "cannot change part"},
      {"y[i] := { t = x[i]; t }", "cannot change 't'"},
      {"g() = sum[i]({ return x[i] }); g()", "cannot leave"},
  });
}

BOOST_AUTO_TEST_CASE(an_error_has_its_own_place_and_changes_nothing) {
  Session session;
  session.eval("x = [1, 2]; y = 5");
  BOOST_CHECK_EXCEPTION(session.eval("y[i] := x[i] + x[i + 1]"), Error,
                        [](const Error& error) { return error.position()->column == 16; });
  BOOST_TEST(session.eval("y").str() == "5");
}

BOOST_AUTO_TEST_CASE(a_base_is_evaluated_once) {
  check_shown(
      {{"seed(1); y[i] := rand(3)[i]; after = rand(1); seed(1); array_equal(y, rand(3)) and bool(after == "
        "rand(1))",
        "True"}});
}

BOOST_AUTO_TEST_CASE(checking_resolves_indices) {
  BOOST_CHECK_NO_THROW(Session().check({.text = "x = [1]; y[i] := sum[k < 2](x[i] * k); y"}));
  for (const char* source : {"x = [1]; y[i] := x[k]", "y[i < 2] := i; i", "sum[i < n](i)"}) {
    BOOST_CHECK_THROW(Session().check({.text = source}), Error);
  }
}

BOOST_AUTO_TEST_CASE(nothing_the_size_of_the_loops_is_stored) {
  check_shown(
      {{"D = realize(sin(arange(40000.0)).reshape(200, 200))\n"
        "E[i, j] := min[k](D[i, k] + D[k, j])\n"
        "P[i, l] := sum[j, k](D[i, j] * D[j, k] * D[k, l])\n"
        "F[i, d] := sum[j](D[j, 0] * (D[j, d] - D[i, d]) / (1 + sum[c]((D[i, c] - D[j, c])^2)))\n"
        "realize((E, P, F)); memory().peak < 16e6",
        "True"}});
}

BOOST_AUTO_TEST_CASE(integers_from_indices_never_wrap) {
  check_refused({
      {"sum[k < 70](1 / 2^k)", "must fit in 64 bits"},
      {"sum[k < 70](1 / pow(3, k))", "must fit in 64 bits"},
      {"max[k < 70](1 << k)", "must fit in 64 bits"},
      {"x = [5, 6]; y[i < 2] := x[(i * 2^62) * 4 + 1]", "must fit in 64 bits"},
  });
  check_shown({
      {"float(sum[k < 70](1 / 2.0^k))", "2.0"},
      {"int(max[k < 63](2^k)) == 2^62", "True"},
      {"int(sum[k < 101]((-1)^k * (k - k)^k))", "1"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
