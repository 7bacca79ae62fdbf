#include "tests/eval/as_numpy.hpp"
#include "tests/support/line_checks.hpp"

namespace ricci::test {

BOOST_AUTO_TEST_SUITE(sorting)

BOOST_AUTO_TEST_CASE(scans_are_right_across_blocks_parts_and_strips) {
  Fixture fixture;
  check_scans(fixture, DType::float64, {140'000}, 0);
  check_scans(fixture, DType::float32, {2, 66'000, 2}, 1);
  check_scans(fixture, DType::int64, {300, 257}, 0);
  check_scans(fixture, DType::int16, {50, 300}, 1);
}

BOOST_AUTO_TEST_CASE(running_sums_are_accurate_and_never_decrease) {
  check_shown({
      {"bool(abs(cumsum(full(1000000, 0.1))[-1] - 1e5) < 1e-8)", "True"},
      {"float(cumsum(full(1000000, 0.1, float32))[-1])", "100000.0"},
      {"float(cumsum(ones(4096, float16))[-1])", "4096.0"},
      {"bool(all(diff(cumsum(maximum(sin(arange(300000)), 0)^9)) >= 0))", "True"},
  });
}

BOOST_AUTO_TEST_CASE(short_lines_are_sorted_stably_in_every_dtype) {
  Fixture fixture;
  for (std::size_t number = 0; number < core::dtype_count; ++number) {
    if (const auto dtype = static_cast<DType>(number); !core::is_half(dtype) && !core::is_complex(dtype)) {
      check_sorts(fixture, dtype, {19, 5}, 1, Spread::wide);
      check_sorts(fixture, dtype, {131, 17}, 0, Spread::wide);
      check_sorts(fixture, dtype, {2, 3000}, 1, Spread::clustered);
    }
  }
}

BOOST_AUTO_TEST_CASE(long_lines_are_sorted_stably_whatever_their_spread) {
  Fixture fixture;
  check_sorts(fixture, DType::float32, {140'000, 2}, 0, Spread::wide);
  check_sorts(fixture, DType::float64, {140'000}, 0, Spread::clustered);
  check_sorts(fixture, DType::int8, {420'000}, 0, Spread::few);
}

BOOST_AUTO_TEST_CASE(scans) {
  check_as_numpy({
      {"cumsum(A)", "int64 (6,) 3 4 8 9 14 23"},
      {"cumsum(A.T, axis=-1)", "int64 (3, 2) 3 4 1 6 4 13"},
      {"cumsum(b)", "int64 (3,) 1 1 2"},
      {"cumsum(b[::-1], dtype=bool)", "bool (3,) 1 1 1"},
      {"cumsum(uint8(A * 20))", "uint64 (6,) 60 80 160 180 280 460"},
      {"cumsum(int8(A * 10), 1, int8)", "int8 (2, 3) 30 40 80 10 60 -106"},
      {"cumsum(5, 0)", "int64 (1,) 5"},
      {"cumsum(zeros((0, 2)), 1)", "float64 (0, 2)"},
      {"cumprod(f)", "float32 (3,) 0.25 -0.375 -0.9375"},
      {"cumprod(T + 1, 1)", "int64 (2, 3, 2) 1 2 3 8 15 48 7 8 63 80 693 960"},
      {"cumprod(arange(1000.0))[-1]", "float64 () 0"},
      {"imag(cumprod(n + 1j))", "float64 (3,) 1 4 -14"},
      {"diff(A, axis=0)", "int64 (1, 3) -2 4 5"},
      {"diff(v, 2)", "float64 (1,) 5.75"},
      {"diff(v, 5)", "float64 (0,)"},
      {"diff(b)", "bool (2,) 1 1"},
      {"diff(A, prepend=0.5, append=A[:, :1])", "float64 (2, 4) 2.5 -2 3 -1 0.5 4 4 -8"},
  });
}

BOOST_AUTO_TEST_CASE(sorts) {
  check_as_numpy({
      {"sort(odd)", "float64 (4,) -inf -0 1 nan"},
      {"sort([0.0, -0.0, -1, 0.0, -0.0], stable=True)", "float64 (5,) -1 0 -0 0 -0"},
      {"sort(A, 0)", "int64 (2, 3) 1 1 4 3 5 9"},
      {"sort(A, None)", "int64 (6,) 1 1 3 4 5 9"},
      {"sort(float16(v))", "float16 (3,) -1.5 0.25 2.5"},
      {"sort(zeros((2, 0)))", "float64 (2, 0)"},
      {R"(argsort(A % 2, kind="stable"))", "int64 (2, 3) 2 0 1 0 1 2"},
      {"argsort(3)", "int64 (1,) 0"},
      {"argsort(ones(3), stable=True)", "int64 (3,) 0 1 2"},
      {"argsort(array([[2, 1, 1, nan], [1, 1, 0, 1]]) + array([0, 2j, 1j, 0]), stable=True)",
       "int64 (2, 4) 2 1 0 3 2 0 3 1"},
      {"imag(sort(array([[1 + 2j, 0j], [1 + 1j, 3j]]), 0))", "float64 (2, 2) 1 0 2 3"},
      {"searchsorted([1, 2, 2, 3], A)", "int64 (2, 3) 3 0 4 0 4 4"},
      {R"(searchsorted([1, 2, 2, 3], 2, side="right"))", "int64 () 3"},
      {R"(searchsorted(sort(odd), odd, "right"))", "int64 (4,) 4 1 2 3"},
      {"searchsorted(n, [2.5, -9], sorter=argsort(n))", "int64 (2,) 2 0"},
      {"searchsorted(zeros(0), v)", "int64 (3,) 0 0 0"},
      {"searchsorted(arange(100000) // 2, [-1, 0, 777, 49999, nan])", "int64 (5,) 0 0 1554 99998 100000"},
      {R"(searchsorted(arange(100000) // 2, [-1, 0, 777, 49999], "right"))", "int64 (4,) 0 2 1556 100000"},
      {"searchsorted([1, 1 + 1j, 2], [1 + 0.5j, 1.5])", "int64 (2,) 1 2"},
  });
}

BOOST_AUTO_TEST_CASE(distinct_elements) {
  check_as_numpy({
      {"unique(A)", "int64 (5,) 1 3 4 5 9"},
      {"unique(A, return_index=True)[1]", "int64 (5,) 1 0 2 4 5"},
      {"unique(A, return_inverse=True)[1]", "int64 (2, 3) 1 0 2 0 3 4"},
      {"unique(A, True, True, True)[3]", "int64 (5,) 2 1 1 1 1"},
      {"unique([nan, 1, nan], return_counts=True)[1]", "int64 (2,) 1 2"},
      {"unique([nan, 1, nan], equal_nan=False)", "float64 (3,) 1 nan nan"},
      {"unique(T[0] % 4, axis=0)", "int64 (2, 2) 0 1 2 3"},
      {"unique(A // 5, return_inverse=True, axis=1)[1]", "int64 (3,) 0 1 1"},
      {"unique(zeros(0), return_counts=True)[1]", "int64 (0,)"},
      {"unique(4)", "int64 (1,) 4"},
      {R"(unique(("b", "é", "", "b", "a"), True, True, True)[1])", "int64 (4,) 2 4 0 1"},
      {R"(unique(("b", "é", "", "b", "a"), True, True, True)[2])", "int64 (5,) 2 3 0 2 1"},
      {R"(unique(("b", "é", "", "b", "a"), True, True, True)[3])", "int64 (4,) 1 1 2 1"},
      {R"(argsort(("b", "é", "", "b", "a")))", "int64 (5,) 2 4 0 3 1"},
      {R"([sort(("b", "", "b", "a")) == ("", "a", "b", "b")])", "bool (1,) 1"},
  });
}

BOOST_AUTO_TEST_CASE(bins) {
  check_as_numpy({
      {"bincount(A[0])", "int64 (5,) 0 1 0 1 1"},
      {"bincount(abs(n), f, 9)", "float64 (9,) 0 0 2.5 -1.5 0 0 0 0.25 0"},
      {"bincount(arange(0), minlength=2)", "int64 (2,) 0 0"},
      {"histogram(A, 4)[0]", "int64 (4,) 2 2 1 1"},
      {"histogram(f, 2)[1]", "float32 (3,) -1.5 0.5 2.5"},
      {"histogram(arange(11) / 10, 10)[0]", "int64 (10,) 1 1 2 0 1 2 1 0 1 2"},
      {"histogram(odd, 2, (0, 1))[0]", "int64 (2,) 1 1"},
      {"histogram(v, [-2, 0, 2.5], density=True)[0]", "float64 (2,) 0.166666667 0.266666667"},
      {"histogram(v, 2, weights=n)[0]", "int64 (2,) 4 2"},
      {"histogram([3, 3], 2)[1]", "float64 (3,) 2.5 3 3.5"},
      {"histogram([], 2)[1]", "float64 (3,) 0 0.5 1"},
      {"interp([-2, 0.25, 1, 9, nan], sort(v), n)", "float64 (5,) 7 -3 -1.33333333 2 nan"},
      {"interp(A, [2, 5], u, -1, right=0)", "float64 (2, 3) 0.333333333 -1 0.416666667 -1 0.5 0"},
      {"interp(0.5, [0, 1], [inf, 1])", "float64 () inf"},
      {"interp([-1, 4.5], [3, 1], u, period=4)", "float64 (2,) 0.25 0.4375"},
      {"interp(v, [0.25], [7], 1, 2)", "float64 (3,) 7 1 2"},
      {"imag(interp(0.25, [0, 1], [0, 1j]))", "float64 () 0.25"},
  });
}

BOOST_AUTO_TEST_CASE(statistics) {
  check_as_numpy({
      {"median(A)", "float64 () 3.5"},
      {"median(T, (0, 2), keepdims=True)", "float64 (1, 3, 1) 3.5 5.5 7.5"},
      {"median(f)", "float32 () 0.25"},
      {"median(odd)", "float64 () nan"},
      {"median(zeros((0, 2)), 0)", "float64 (2,) nan nan"},
      {"quantile(A, [[0.1], [1]], axis=1)", "float64 (2, 1, 2) 1.4 1.8 4 9"},
      {"quantile(f, 0.3)", "float32 () -0.45"},
      {"quantile(f, [0.3])", "float64 (1,) -0.45"},
      {"quantile(n, 1)", "int64 () 7"},
      {"quantile(odd, 0.5)", "float64 () nan"},
      {R"(quantile(A, 0.5, method="lower"))", "int64 () 3"},
      {R"(quantile(A, 0.5, method="higher"))", "int64 () 4"},
      {R"(quantile(A, 0.5, method="nearest"))", "int64 () 3"},
      {R"(quantile(A, 0.45, method="midpoint", keepdims=True))", "float64 (1, 1) 3.5"},
      {"nansum(sqrt(v))", "float64 () 2.08113883"},
      {"nansum(b)", "int64 () 2"},
      {"nanmean([[nan, 1], [nan, 2]], 0)", "float64 (2,) nan 1.5"},
      {"nanmean(sqrt(f), keepdims=True)", "float32 (1,) 1.0406"},
      {"nanmin(odd)", "float64 () -inf"},
      {"nanmax([[nan, 1], [nan, nan]], 1)", "float64 (2,) 1 nan"},
      {"nanmax(A, 0)", "int64 (3,) 3 5 9"},
      {"cov(v)", "float64 () 4.02083333"},
      {"cov(A, v, bias=True)",
       "float64 (3, 3) 1.55555556 1.33333333 1.97222222 1.33333333 10.6666667 3 1.97222222 3 2.68055556"},
      {"cov(A.T, rowvar=False, fweights=[1, 2, 3], aweights=abs(v))",
       "float64 (2, 2) 2.24796748 3.02439024 3.02439024 5.33333333"},
      {"imag(cov(v, n * 1j))", "float64 (2, 2) 0 -4.375 4.375 0"},
      {"corrcoef(A)", "float64 (2, 2) 1 0.327326835 0.327326835 1"},
      {"corrcoef(f, n, dtype=float32)", "float32 (2, 2) 1 0.43637 0.43637 1"},
  });
}

BOOST_AUTO_TEST_CASE(distinct_strings_come_back_as_a_tuple) {
  check_shown({{R"(unique(("b", "é", "", "b", "a")) == ("", "a", "b", "é"))", "True"}});
}

BOOST_AUTO_TEST_CASE(refusals) {
  check_refused({
      {"cumsum(ones(3), 1)", "axis 1 is out of range"},
      {"sort(3)", "axis -1 is out of range"},
      {R"(sort([1], kind="bubble"))", "sort: kind is"},
      {"searchsorted(ones((2, 2)), 1)", "searches a vector"},
      {R"(searchsorted([1], 1, side="middle"))", "side is"},
      {"searchsorted([1, 2], 1, sorter=[0, 2])", "out of range"},
      {R"(unique(("a", 1)))", "each item of a tuple of strings"},
      {"diff([1, 2], -1)", "n must be an integer of 0 or more"},
      {"bincount([1, -2])", "-2 is negative"},
      {"bincount([1.5])", "takes integers"},
      {"bincount([1], [1, 2])", "the weights have shape (2,)"},
      {"histogram([1, nan])", "not finite"},
      {"histogram([1], 10^15)", "memory"},
      {"histogram([1], 0)", "1 or more"},
      {"histogram([1], [2, 1])", "increasing order"},
      {R"(histogram([1], "auto"))", "not the name of a rule"},
      {"histogram([1, 1 + 4e-16], 100)", "too narrow"},
      {"interp(1, [1, 2], [1])", "vectors of one length"},
      {"quantile([1], 50)", "between 0 and 1"},
      {"quantile([], 0.5)", "empty axis"},
      {R"(quantile([1], 0.5, method="hazen"))", "method is"},
      {"nanmin([])", "empty axis"},
      {"cov([1, 2], [1, 2, 3])", "2 and 3 observations"},
      {"cov([1, 2], aweights=[1, -1])", "none negative"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
