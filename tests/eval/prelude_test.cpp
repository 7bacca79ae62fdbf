#include "tests/eval/as_numpy.hpp"

namespace ricci::test {

BOOST_AUTO_TEST_SUITE(prelude)

BOOST_AUTO_TEST_CASE(joins) {
  check_as_numpy({
      {"concatenate([v, n, b])", "float64 (9,) 0.25 -1.5 2.5 7 -3 2 1 0 1"},
      {"concatenate([A, A[:1] * 0.5])", "float64 (3, 3) 3 1 4 1 5 9 1.5 0.5 2"},
      {"concatenate((A, A[:, :1]), axis=-1)", "int64 (2, 4) 3 1 4 3 1 5 9 1"},
      {"concatenate([A, v], axis=None)", "float64 (9,) 3 1 4 1 5 9 0.25 -1.5 2.5"},
      {"concatenate(T)", "int64 (6, 2) 0 1 2 3 4 5 6 7 8 9 10 11"},
      {"concatenate([zeros((0, 3)), A])", "float64 (2, 3) 3 1 4 1 5 9"},
      {"concatenate([(1, 2), (3,)])", "int64 (3,) 1 2 3"},
      {"stack([v, n], axis=-1)", "float64 (3, 2) 0.25 7 -1.5 -3 2.5 2"},
      {"stack((f, f * 2))", "float32 (2, 3) 0.25 -1.5 2.5 0.5 -3 5"},
      {"stack(A, 1)", "int64 (3, 2) 3 1 1 5 4 9"},
      {"hstack([v, 4, u])", "float64 (6,) 0.25 -1.5 2.5 4 0.25 0.5"},
      {"hstack([A, A[:, :1]])", "int64 (2, 4) 3 1 4 3 1 5 9 1"},
      {"vstack([A, v])", "float64 (3, 3) 3 1 4 1 5 9 0.25 -1.5 2.5"},
      {"vstack([1, 2])", "int64 (2, 1) 1 2"},
      {"split(T, 3, axis=1)[2]", "int64 (2, 1, 2) 4 5 10 11"},
      {"split(v, [1, 5])[1]", "float64 (2,) -1.5 2.5"},
      {"split(v, (1, 5))[2]", "float64 (0,)"},
      {"split(A, 1)[0]", "int64 (2, 3) 3 1 4 1 5 9"},
      {"tile(u, (2, 2))", "float64 (2, 4) 0.25 0.5 0.25 0.5 0.25 0.5 0.25 0.5"},
      {"tile(A, 2)", "int64 (2, 6) 3 1 4 3 1 4 1 5 9 1 5 9"},
      {"tile(7, 3)", "int64 (3,) 7 7 7"},
      {"tile(v, 0)", "float64 (0,)"},
      {"flip(T)", "int64 (2, 3, 2) 11 10 9 8 7 6 5 4 3 2 1 0"},
      {"flip(T, (0, -1))", "int64 (2, 3, 2) 7 6 9 8 11 10 1 0 3 2 5 4"},
      {"roll(A, 1)", "int64 (2, 3) 9 3 1 4 1 5"},
      {"roll(A, -4, axis=1)", "int64 (2, 3) 1 4 3 5 9 1"},
      {"roll(T, (1, 1), (0, 2))", "int64 (2, 3, 2) 7 6 9 8 11 10 1 0 3 2 5 4"},
      {"roll(T, 1, (0, 1))", "int64 (2, 3, 2) 10 11 6 7 8 9 4 5 0 1 2 3"},
      {"roll(v, (1, 1), 0)", "float64 (3,) -1.5 2.5 0.25"},
      {"roll(zeros(0), 2)", "float64 (0,)"},
  });
}

BOOST_AUTO_TEST_CASE(repeats_and_pads) {
  check_as_numpy({
      {"repeat(A, 2)", "int64 (12,) 3 3 1 1 4 4 1 1 5 5 9 9"},
      {"repeat(f, 0)", "float32 (0,)"},
      {"repeat(A, [2, 0, 1], axis=-1)", "int64 (2, 3) 3 3 4 1 1 9"},
      {"repeat(A, uint8([0, 0]), 0)", "int64 (0, 3)"},
      {"repeat(7, 2)", "int64 (2,) 7 7"},
      {"pad(int8(n), (1, 2))", "int8 (6,) 0 7 -3 2 0 0"},
      {"pad(A, ((1, 0), (0, 1)), constant_values=((7, 0), (0, 8)))", "int64 (3, 4) 7 7 7 8 3 1 4 8 1 5 9 8"},
      {"pad(zeros(0), 1, constant_values=(1, 2))", "float64 (2,) 1 2"},
      {"pad(A, 1, \"edge\")", "int64 (4, 5) 3 3 1 4 4 3 3 1 4 4 1 1 5 9 9 1 1 5 9 9"},
      {"pad(n, (5, 6), mode=\"reflect\")", "int64 (14,) -3 7 -3 2 -3 7 -3 2 -3 7 -3 2 -3 7"},
      {"pad(n[:1], 2, mode=\"reflect\")", "int64 (5,) 7 7 7 7 7"},
      {"pad(n, (7, 4), mode=\"symmetric\")", "int64 (14,) 7 7 -3 2 2 -3 7 7 -3 2 2 -3 7 7"},
      {"pad(b, (4, 1), mode=\"wrap\")", "bool (8,) 1 1 0 1 1 0 1 1"},
  });
}

BOOST_AUTO_TEST_CASE(narrow_dtypes_are_kept) {
  check_as_numpy({
      {"concatenate([int8(n), uint8(b), float16(u)])", "float16 (8,) 7 -3 2 1 0 1 0.25 0.5"},
      {"concatenate([n, b], dtype=float32)", "float32 (6,) 7 -3 2 1 0 1"},
      {"stack([n, b], 1, dtype=int8)", "int8 (3, 2) 7 1 -3 0 2 1"},
      {"roll(int16(n), uint8(1))", "int16 (3,) 2 7 -3"},
      {"tile(float16(u), uint8(2))", "float16 (4,) 0.25 0.5 0.25 0.5"},
      {"diagonal(uint8(A), 1)", "uint8 (2,) 1 9"},
      {"triu(int8(A))", "int8 (2, 3) 3 1 4 0 5 9"},
      {"squeeze(int8(3), -1)", "int8 () 3"},
      {"trace(int8(A))", "int64 () 8"},
  });
}

BOOST_AUTO_TEST_CASE(selections) {
  check_as_numpy({
      {"take(A, [5, 0])", "int64 (2,) 9 3"},
      {"take(T, [[2], [0]], axis=1)", "int64 (2, 2, 1, 2) 4 5 0 1 10 11 6 7"},
      {"take(A, -1, axis=-1)", "int64 (2,) 4 9"},
      {"A.take((1, 0), 0)", "int64 (2, 3) 1 5 9 3 1 4"},
      {"take_along_axis(A, [[2], [0]], axis=1)", "int64 (2, 1) 4 1"},
      {"take_along_axis(A, [[1, 0, 1]], 0)", "int64 (1, 3) 1 1 9"},
      {"take_along_axis(A, [4, 0], None)", "int64 (2,) 5 3"},
      {"diagonal(A)", "int64 (2,) 3 5"},
      {"diagonal(A, 1)", "int64 (2,) 1 9"},
      {"diagonal(A, -1)", "int64 (1,) 1"},
      {"diagonal(A, 5)", "int64 (0,)"},
      {"diagonal(T, axis1=2, axis2=1)", "int64 (2, 2) 0 3 6 9"},
      {"T.diagonal(1, 0, 1)", "int64 (2, 2) 2 10 3 11"},
      {"trace(A)", "int64 () 8"},
      {"trace(T, axis1=1, axis2=2)", "int64 (2,) 3 15"},
      {"diag(u)", "float64 (2, 2) 0.25 0 0 0.5"},
      {"diag(n, 1)", "int64 (4, 4) 0 7 0 0 0 0 -3 0 0 0 0 2 0 0 0 0"},
      {"diag(f, -1)", "float32 (4, 4) 0 0 0 0 0.25 0 0 0 0 -1.5 0 0 0 0 2.5 0"},
      {"diag(b)", "bool (3, 3) 1 0 0 0 0 0 0 0 1"},
      {"diag([inf, nan])", "float64 (2, 2) inf 0 0 nan"},
      {"diag(A, 1)", "int64 (2,) 1 9"},
      {"tril(A)", "int64 (2, 3) 3 0 0 1 5 0"},
      {"triu(A, 2)", "int64 (2, 3) 0 0 4 0 0 0"},
      {"tril(T, -1)", "int64 (2, 3, 2) 0 0 2 0 4 5 0 0 8 0 10 11"},
      {"triu(n)", "int64 (3, 3) 7 -3 2 0 -3 2 0 0 2"},
      {"meshgrid(u, n)[0]", "float64 (3, 2) 0.25 0.5 0.25 0.5 0.25 0.5"},
      {"meshgrid(u, n)[1]", "int64 (3, 2) 7 7 -3 -3 2 2"},
      {"meshgrid(u, n, indexing=\"ij\")[1]", "int64 (2, 3) 7 -3 2 7 -3 2"},
      {"meshgrid(u, n, b, sparse=True)[0]", "float64 (1, 2, 1) 0.25 0.5"},
  });
}

BOOST_AUTO_TEST_CASE(activations) {
  check_as_numpy({
      {"sigmoid([-800.0, -30, 0, 30, 800])", "float64 (5,) 0 9.35762297e-14 0.5 1 1"},
      {"sigmoid(f)", "float32 (3,) 0.56218 0.18243 0.92414"},
      {"sigmoid(n)", "float64 (3,) 0.999088949 0.0474258732 0.880797078"},
      {"relu(v)", "float64 (3,) 0.25 0 2.5"},
      {"relu(n)", "int64 (3,) 7 0 2"},
      {"softplus([-800.0, -30, 0, 3, 800])", "float64 (5,) 0 9.35762297e-14 0.693147181 3.04858735 800"},
      {"softplus(v, 2, 1)", "float64 (3,) 0.487038492 0.0242936758 2.5"},
      {"gelu([-3.0, -0.5, 0, 2])", "float64 (4,) -0.00404969409 -0.154268769 0 1.95449974"},
      {"gelu(v, approximate=\"tanh\")", "float64 (3,) 0.149675351 -0.100428423 2.48491573"},
      {"softmax(A * 300)", "float64 (2, 3) 5.14820022e-131 0 1 0 0 1"},
      {"softmax(A, axis=0)",
       "float64 (2, 3) 0.880797078 0.01798621 0.00669285092 0.119202922 0.98201379 0.993307149"},
      {"softmax(f)", "float32 (3,) 0.093795 0.016299 0.88991"},
      {"log_softmax(A * 300)", "float64 (2, 3) -300 -900 0 -2400 -1200 0"},
      {"logsumexp(A)", "float64 () 9.02781287"},
      {"logsumexp(A * 300, axis=1, keepdims=True)", "float64 (2, 1) 1200 2700"},
      {"logsumexp([[-inf, -inf], [inf, 0]], 1)", "float64 (2,) -inf inf"},
      {"logsumexp(zeros((2, 0)), 1)", "float64 (2,) -inf -inf"},
  });
}

BOOST_AUTO_TEST_CASE(only_the_joins_take_a_ragged_literal) {
  check_shown({
      {"glue = concatenate; len(glue([[1], [2, 3], *((4,), (5,))]))", "5"},
      {"stack(arrays) = arrays.shape; stack([[1], [2]])", "(2, 1)"},
      {"fn f() { concatenate([[1], { return 7 }], 0) }; f()", "7"},
      {"sequential(x -> x + 1, x -> 2 * x)(3)", "8"},
  });
  check_refused({{"flip([[1], [2, 3]])", "one shape"}});
}

BOOST_AUTO_TEST_CASE(misfits_are_refused_at_the_call) {
  check_refused({
      {"1; concatenate([ones((2, 3)), ones((2, 4))])",
       ":1:4: error: cannot join shapes (2, 3) and (2, 4) along axis 0"},
      {"concatenate([ones(2), ones((2, 1))])", "(2,) and (2, 1)"},
      {"concatenate([])", "no tensors"},
      {"concatenate([1, 2])", "rank 0"},
      {"stack([ones(2), ones(3)])", "(3,)"},
      {"split(ones(5), 2)", "size 5 into 2 equal parts"},
      {"roll(ones((2, 2)), (1, 1, 1), (0, 1))", "differ in length"},
      {"hstack([ones(2)], dtype=int8)", "cannot join a tensor of float64"},
      {"repeat(ones(3), [1, 2])", "do not fit an axis of size 3"},
      {"repeat(ones(2), [1, -1])", "negative"},
      {"repeat(ones(2), 1.5)", "must be integers"},
      {"pad(ones(2), -1)", "negative"},
      {"pad(ones(2), (1, 2, 3))", "not a number, a pair"},
      {"pad(ones(2), 1, \"mean\")", "the mode is"},
      {"pad(ones(2), 1, \"edge\", constant_values=1)", "constant_values needs"},
      {"pad(ones(0), 1, \"wrap\")", "axis 0 is empty"},
      {"take(ones(2), [2])", "index 2 is out of range"},
      {"take_along_axis(ones((2, 2)), [0])", "differ in rank"},
      {"diagonal(ones((2, 2)), 0, 1, 1)", "twice"},
      {"diag(ones((2, 2, 2)))", "vector or a matrix"},
      {"softmax(ones(2), axis=1)", "axis 1 is out of range"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
