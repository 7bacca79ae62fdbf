#include "tests/eval/as_numpy.hpp"

namespace ricci::test {

BOOST_AUTO_TEST_SUITE(dtypes)

BOOST_AUTO_TEST_CASE(promotion_is_that_of_numpy_2) {
  check_as_numpy({
      {"uint8(A[0]) + int8(n)", "int16 (3,) 10 -2 6"},
      {"uint32(A[0]) * int32(n)", "int64 (3,) 21 -3 8"},
      {"uint64(A[0]) + n", "float64 (3,) 10 -2 6"},
      {"int8(n) * float16(v)", "float16 (3,) 1.75 4.5 5"},
      {"int16(n) * float16(v)", "float32 (3,) 1.75 4.5 5"},
      {"int32(n) * f", "float64 (3,) 1.75 4.5 5"},
      {"float16(v) + bfloat16(v)", "float32 (3,) 0.5 -3 5"},
      {"uint8(A[0]) + 254", "uint8 (3,) 1 255 2"},
      {"uint8(A[0]) / 400", "float64 (3,) 0.0075 0.0025 0.01"},
      {"float16(v) * 2.0", "float16 (3,) 0.5 -3 5"},
      {"sqrt(uint8([4]))", "float16 (1,) 2"},
      {"hypot(int8([3]), uint8([4]))", "float16 (1,) 5"},
      {"sqrt(int16([4]))", "float32 (1,) 2"},
      {"b // True", "int8 (3,) 1 0 1"},
      {"sum(uint8([200, 200]))", "uint64 () 400"},
      {"prod(int8([100, 100]))", "int64 () 10000"},
      {"abs(f * 1j)", "float32 (3,) 0.25 1.5 2.5"},
      {"(float16(v) * 1j).imag", "float32 (3,) 0.25 -1.5 2.5"},
      {"(int8(n) * 1j).imag", "float64 (3,) 7 -3 2"},
  });
}

BOOST_AUTO_TEST_CASE(integers_wrap_and_compare_exactly) {
  check_as_numpy({
      {"~uint8([0, 240])", "uint8 (2,) 255 15"},
      {"int8([-128, 64]) << int8([1, 1])", "int8 (2,) 0 -128"},
      {"int8([-128, 64]) >> 9", "int8 (2,) -1 0"},
      {"int32([-2147483648]) // int32([-1])", "int32 (1,) -2147483648"},
      {"uint16([65535])^2", "uint16 (1,) 1"},
      {"uint8([-1, 300])", "uint8 (2,) 255 44"},
      {"uint8([-1.5, 300, nan])", "uint8 (3,) 0 255 0"},
      {"uint8([44]) == 300", "bool (1,) 0"},
      {"-1 < uint8([0])", "bool (1,) 1"},
      {"uint64([2^63, 2^53 + 1, 0]) > [2^63 - 1, 2^53, -1]", "bool (3,) 1 1 1"},
      {"[-1, 5] == uint64([2^64 - 1, 5])", "bool (2,) 0 1"},
      {"gcd(int8([-128, 0, 12]), int8([6, 0, -18]))", "int8 (3,) 2 0 6"},
      {"clip(uint8([1, 200]), -5, 300)", "uint8 (2,) 1 200"},
      {"logaddexp(uint8([1]), 300)", "float16 (1,) 300"},
  });
  check_shown({
      {"item(uint64(2^64 - 1))", "18446744073709551615"},
      {"gcd(6^50, 15^40) == 3^40", "True"},
      {"(factorial(0), factorial(25))", "(1, 15511210043330985984000000)"},
  });
  check_refused({
      {"uint8([1]) + 300", "300 is out of range for uint8"},
      {"uint64([1]) * -1", "-1 is out of range for uint64"},
      {"x = zeros(2, int8); x[0] = 128", "128 is out of range for int8"},
      {"x = zeros(2, uint8); x += int8([1, 1])", "cannot store int16"},
      {"factorial(-1)", "negative"},
  });
}

BOOST_AUTO_TEST_CASE(halves_round_after_each_operation_and_accumulate_in_float32) {
  check_as_numpy({
      {"float16([2048, 1]) + 1 - 2048", "float16 (2,) 0 -2046"},
      {"float16(2048) + float16(1) - float16(2048)", "float16 () 0"},
      {"bfloat16([256, 1]) + 1 - 256", "bfloat16 (2,) 0 -254"},
      {"float16([65519.99, 65520, 1e-8])", "float16 (3,) 65504 inf 0"},
      {"sum(realize(ones(20000, float16)))", "float16 () 20000"},
      {"mean(realize(full(70000, 2, float16)))", "float16 () 2"},
      {"var(float16([0, 400, 0, 400]))", "float16 () 40000"},
      {"x = realize(ones((2, 4096), bfloat16)); (x @ x.T)[0]", "bfloat16 (2,) 4096 4096"},
      {"nan_to_num(float16([nan, inf, -inf]))", "float16 (3,) 0 65504 -65504"},
  });
  check_shown({
      {"float16([0.1, 1000.5])", "[   0.1, 1000.5] float16 (2,)"},
      {"bfloat16(pi)", "3.14"},
  });
}

// Plain complex numbers are computed by the C++ library, and tensors by formulas of Ricci's own.
BOOST_AUTO_TEST_CASE(complex_tensors_agree_with_plain_complex_numbers) {
  Session session;
  session.eval(R"(
    parts = (0.0, 1e-9, -0.5, 0.75, -2.0, 3.0, 25.0)
    points = ()
    for x in parts { for y in parts { points += (x + y * 1j,) } }
    points = points[1:]
    agrees(f) = allclose(f(array(points)), array(map(f, points)), 1e-13, 0) and
                allclose(f(complex64(points)), array(map(f, points)), 1e-4, 1e-30)
  )");
  for (const char* function : {"abs",
                               "sign",
                               "sqrt",
                               "exp",
                               "exp2",
                               "expm1",
                               "log",
                               "log2",
                               "log10",
                               "sin",
                               "cos",
                               "tan",
                               "arcsin",
                               "arccos",
                               "arctan",
                               "sinh",
                               "cosh",
                               "tanh",
                               "arcsinh",
                               "arccosh",
                               "arctanh",
                               "rint",
                               "conj",
                               "angle",
                               "z -> log1p(z + 1.25)",
                               "z -> (2 - 1j) / z",
                               "z -> z^3",
                               "z -> z^-2",
                               "z -> z^(0.3 + 1j)",
                               "z -> 2^z"}) {
    BOOST_TEST(session.eval(fmt::format("agrees({})", function)).str() == "True", function);
  }
}

BOOST_AUTO_TEST_CASE(complex_tensors_order_reduce_and_print) {
  check_as_numpy({
      {"[1 + 1j, 1 + 3j, 0j] < 1 + 2j", "bool (3,) 1 0 1"},
      {"max([1 + 1j, 1 + 3j, 9j]).imag", "float64 () 3"},
      {"argmin([1 + 1j, 1 - 3j, 2])", "int64 () 1"},
      {"sum(arange(1000) * (1 + 2j)).imag", "float64 () 999000"},
      {"prod([1j, 1j, 2]).real", "float64 () -2"},
      {"var([1j, -1j])", "float64 () 1"},
      {"sqrt(conj([-4 + 0j])).imag", "float64 (1,) -2"},
      {"abs(sqrt([1e308 + 1e308j]))", "float64 (1,) 1.18920712e+154"},
      {"([1e200 + 1e200j] / [1e200j]).imag", "float64 (1,) -1"},
      {"astype([1j, 0], bool)", "bool (2,) 1 0"},
  });
  check_shown({{"complex64([0.1 - 2j, 10 + 0.25j])", "[ 0.1 - 2.0j , 10.0 + 0.25j] complex64 (2,)"}});
  const Tensor z = Session().eval("complex64([1 + 2j])").tensor();
  BOOST_TEST(z.item<std::complex<float>>() == std::complex<float>(1, 2));
  BOOST_CHECK_THROW(static_cast<void>(z.item<double>()), Error);
  check_refused({
      {"floor([1j])", "floor does not take complex"},
      {"[1j] % 2", "mod does not take complex"},
      {"x = zeros(2); x[0] = 1j", "cannot become float64"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
