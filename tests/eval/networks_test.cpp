#include "tests/eval/as_numpy.hpp"

namespace ricci::test {
namespace {

constexpr std::string_view definitions = R"(
I = (arange(20.0) * 7 % 11 - 5).reshape(1, 4, 5); W = (arange(8.0) - 3).reshape(2, 1, 2, 2)

# A convolution by its definition, a tap at a time.
fn by_taps(x, w, stride, padding, dilation, groups) {
  framed = zeros(x.shape[:2] + (x.shape[2] + 2 * padding, x.shape[3] + 2 * padding), x.dtype)
  framed[..., padding:padding + x.shape[2], padding:padding + x.shape[3]] = x
  rows, columns = map(axis -> framed.shape[axis] - dilation * (w.shape[axis] - 1), (2, 3))
  total = 0
  for i in range(w.shape[2]) {
    for j in range(w.shape[3]) {
      part = framed[..., i * dilation:i * dilation + rows:stride, j * dilation:j * dilation + columns:stride]
      total = total + w[..., i, j].reshape(groups, -1, w.shape[1]) @ part.reshape(len(x), groups, w.shape[1], -1)
    }
  }
  total.reshape(len(x), len(w), *part.shape[2:])
}

# Small whole numbers keep every sum exact.
fn convolves(images, filters, stride=1, padding=0, dilation=1, groups=1, dtype=float64) {
  x, w, bias = map(shape -> astype(randint(-3, 4, shape), dtype), (images, filters, filters[0]))
  result = conv2d(x, w, bias, stride, padding, dilation, groups)
  result.dtype == dtype and array_equal(result, by_taps(x, w, stride, padding, dilation, groups) + bias[:, None, None])
}

# Whether the mean of x is within five standard errors of `expected`.
near(x, expected) = abs(mean(x) - expected) < 5 * std(x) / sqrt(x.size)
seed(42)
)";

std::string with_definitions(std::string_view source) {
  return fmt::format("{}{}", definitions, source);
}

void check_as_torch(std::initializer_list<Example> examples) {
  for (const auto& [source, expected] : examples) {
    check_as_numpy({{with_definitions(source), expected}});
  }
}

void check_true(std::initializer_list<std::string_view> sources, const SessionOptions& options = {}) {
  for (const std::string_view source : sources) {
    Session session(options);
    session.eval(definitions);
    BOOST_TEST_CONTEXT(source) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(session.eval(source).str(), "True"));
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_numbers)

// Programs depend on these values, which are from a separate implementation in Python's integers and floats.
BOOST_AUTO_TEST_CASE(a_seeded_stream_never_changes) {
  check_true({
      "array_equal(rand(3), [0.310253506728692, 0.9927533956129645, 0.10647242714658389])",
      "array_equal(rand(3, dtype=float32) * 2^24, [5205190, 16655638, 1786310])",
      "array_equal(rand(3, dtype=float16) * 2^11, [635, 2033, 218])",
      "array_equal(rand(3, dtype=bfloat16) * 2^8, [79, 254, 27])",
      "rand(dtype=complex128) == 0.310253506728692 + 0.9927533956129645j",
      "allclose(randn(3), [-1.3431151591051682, 1.087529124842223, -0.414218361903994], 1e-14, 0)",
      "allclose(randn(3, dtype=float32), [-0.113374411, 0.023304745, -1.70411116], 1e-5, 0)",
      "allclose(randn(dtype=complex64) * sqrt(2), -0.113374411 + 0.023304745j, 1e-5, 0)",
      "array_equal(randint(10, size=3, dtype=uint8), [3, 1, 0])",
      "array_equal(randint(-5, 10^6, 3), [310250, 106467, 40347])",
      "array_equal(randint(-2^63, 2^63, 2), [-3500205000259668807, -7259302422375056342])",
      "int(randint(2^64, dtype=uint64)) == 5723167036595107001",
      "int(randint(7, 3 * 2^62 + 1, 2, uint64)[1]) == 1473052210859789606",
      "array_equal(permutation(8), [4, 2, 5, 0, 6, 7, 3, 1])",
      "seed(2^64 - 1); rand() == 0.3060452489309905",
      "seed(2^64 + 5); rand() == 0.09809386225309635",
  });
}

BOOST_AUTO_TEST_CASE(only_the_seed_and_the_draws_decide_the_stream) {
  check_true({
      "a = rand(2, 3); seed(42); array_equal(ravel(a), hstack([rand(), rand(0), rand((4,)), rand()]))",
      "a = randn(3); seed(42); array_equal(a, [randn(), randn(), randn()])",
      "a = randint(0, 1000, 2); seed(uint8(42)); array_equal(a, [randint(1000), randint(1000)])",
  });
  BOOST_TEST(shown("rand()") != shown("rand()"));

  Session session({.threads = 1});
  session.eval("seed(1)");
  BOOST_CHECK_THROW(session.eval("randint(0, 300, 5, uint8)"), Error);
  BOOST_TEST(session.eval("float(sum(randn(200_000)))").str() ==
             shown("seed(1); float(sum(randn(200_000)))"));
}

BOOST_AUTO_TEST_CASE(distributions) {
  check_true({
      "x = rand(100_000); near(x, 1 / 2) and near(x^2, 1 / 3) and near(x[1:] * x[:-1], 1 / 4)",
      "x = rand(100_000, dtype=bfloat16); min(x) == 0 and max(x) == 1 - 2^-8",
      "x = rand(100_000, dtype=float16); min(x) == 0 and max(x) == 1 - 2^-11",
      "x = randn(200_000); near(x, 0) and near(x^2, 1) and near(x^4, 3) and near(x > 3, 0.00135)",
      "x = randn(200_000, dtype=float32); near(x, 0) and near(x^2, 1) and near(x < -3, 0.00135)",
      "z = randn(100_000, dtype=complex128); near(abs(z)^2, 1) and near(z.real * z.imag, 0)",
      "x = randint(-128, 128, 10_000, int8); min(x) == -128 and max(x) == 127",
      "near(randint(2, size=10_000, dtype=bool), 1 / 2)",
      // A remainder of one word would favour the first third, and a product with one the multiples of 3.
      "x = randint(0, 3 * 2^62, 10_000, uint64); near(x < 2^62, 1 / 3) and near(x % 3 == 0, 1 / 3)",
      "x = randint([0, 10], [2, 13], (99, 2)); array_equal((x.min(0), x.max(0)), [[0, 10], [1, 12]])",
      "array_equal(sort(permutation(1000)), arange(1000))",
      "x = permutation(arange(8).reshape(4, 2)); array_equal(x, [[4, 5], [0, 1], [6, 7], [2, 3]])",
  });
  check_true({"abs(mean(rand(4_000_000)^2) - 1 / 3) < 1e-3"}, {.max_memory = 4 << 20});
}

BOOST_AUTO_TEST_CASE(kinds_of_result) {
  check_true({
      "(rand() * ones(1, float32)).dtype == float32 and randint(1, 2) << 70 == 2^70",
      "randn(dtype=float16).dtype == float16 and randint(0, 5, ()).shape == ()",
      "randn(2, 0).shape == (2, 0) and randint(0, 0, 0).shape == (0,) and permutation(0).shape == (0,)",
      "permutation(256, dtype=uint8).dtype == uint8 and array_equal(permutation(1), [0])",
  });
  check_refused({
      {"seed(-1)", "must not be negative"},
      {"seed(1.5)", "must be an integer"},
      {"rand(-1)", "negative extent"},
      {"1; randn(2, dtype=int32)", ":1:4: error: randn: the dtype must be floating or complex"},
      {"randint(0)", "range is empty"},
      {"randint([0, 5], 5)", "range is empty"},
      {"randint(0, 2.5)", "high must be an integer"},
      {"randint(0, 257, 3, uint8)", "does not fit uint8: low must be at least 0 and high at most 256"},
      {"randint([-129], 0, dtype=int8)", "at least -128"},
      {"randint(2^63 + 1)", "does not fit int64"},
      {"randint(0, 5, 3, float32)", "integer or bool"},
      {"randint(0, [1, 2], 3)", "do not broadcast"},
      {"randint(0, 5, 3, size=3)", "give only one"},
      {"permutation(-1)", "must not be negative"},
      {"permutation(257, dtype=uint8)", "does not hold"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(networks)

BOOST_AUTO_TEST_CASE(convolutions) {
  check_as_torch({
      {"conv2d(I, W, u, 2, (0, 1))",
       "float64 (2, 2, 3) 10.25 -5.75 -12.75 2.25 14.25 -3.75 -21.5 10.5 7.5 2.5 6.5 -7.5"},
      {"conv2d(I, W[:1], padding='same')",
       "float64 (1, 4, 5) 14 -6 -4 -13 -6 2 -7 6 8 -14 12 14 -6 -4 -11 3 1 -12 8 12"},
      {"conv2d(I, W, None, 1, 'valid', (3, 2))", "float64 (2, 1, 3) 18 -13 0 10 3 -4"},
      {"conv2d(T, W, groups=2)", "float64 (2, 2, 1) -4 -16 80 100"},
      {"conv2d([[[inf, 1, 2, nan]]], ones((2, 1, 1, 2)))", "float64 (2, 1, 3) inf 3 nan inf 3 nan"},
      {"conv2d(zeros((0, 1, 3, 3)), W)", "float64 (0, 2, 2, 2)"},
      {"conv2d(zeros((0, 2, 2)), zeros((2, 0, 2, 2)), u)", "float64 (2, 1, 1) 0.25 0.5"},
  });
  check_true({
      "convolves((2, 4, 9, 8), (6, 2, 3, 2), 2, 4, 2, 2)",
      "convolves((3, 4, 3, 3), (10, 2, 2, 2), groups=2, dtype=int32)",
      "convolves((2, 6, 5, 5), (3, 2, 2, 3), 1, 1, groups=3, dtype=float16)",
      "convolves((2, 3, 6, 6), (4, 3, 1, 1), dtype=complex64)",
      // Read in place: with partly filled tiles, several blocks of filters and bands, and in strips.
      "convolves((2, 6, 23, 19), (38, 3, 3, 2), 1, 2, groups=2, dtype=float32)",
      "convolves((1, 2, 41, 31), (141, 2, 3, 3), 2, 1, 2, dtype=float64)",
      "convolves((2, 3, 91, 90), (6, 1, 5, 3), 2, 3, groups=3, dtype=float32)",
      "convolves((1, 8, 2, 2), (9, 8, 3, 3), 3, 110, dtype=float32)",
      // In pieces: of whole images, of rows, of parts of a row, and of nothing but padding.
      "convolves((41, 8, 20, 20), (2, 8, 3, 3), 1, 1, dtype=int64)",
      "convolves((1, 8, 301, 200), (2, 8, 3, 3), 2, 3, 2, dtype=complex64)",
      "convolves((1, 4, 1, 60_001), (2, 4, 1, 5), dtype=int64)",
      "convolves((1, 8, 2, 2), (2, 8, 3, 3), 1, 110, dtype=int64)",
      "convolves((3, 16, 120, 120), (16, 1, 3, 3), 1, 1, groups=16)",
  });
  // The columns of all the windows would take 50 MiB.
  check_true({"max(conv2d(rand(8, 4, 100, 100), ones((2, 4, 5, 5)))) < 100"}, {.max_memory = 24 << 20});
}

BOOST_AUTO_TEST_CASE(pools) {
  check_as_torch({
      {"max_pool2d(I, 2)", "float64 (1, 2, 2) 4 5 1 4"},
      {"max_pool2d(I, 2, ceil_mode=True)", "float64 (1, 2, 3) 4 5 3 1 4 5"},
      {"max_pool2d(int8(I - 9), 3, 2, 1)", "int8 (1, 2, 3) -5 -4 -4 -5 -5 -4"},
      {"max_pool2d(I, 2, (1, 2), 0, 2)", "float64 (1, 2, 2) 2 5 4 4"},
      {"max_pool2d(I, 2, 2, 1, ceil_mode=True)", "float64 (1, 3, 3) -5 2 5 -1 4 5 1 4 0"},
      {"max_pool2d(odd[None, None], (1, 2))", "float64 (1, 1, 2) nan 1"},
      {"max_pool2d([[[False, True]]], 2, 1, 1)", "bool (1, 2, 3) 0 1 1 0 1 1"},
      {"avg_pool2d(int32(I)[None], 2)", "float64 (1, 1, 2, 2) -0.5 -0.25 -2 1"},
      {"avg_pool2d(I, 3, 2, 1, True)[:, 2]", "float64 (1, 3) -0.333333333 0.166666667 -0.666666667"},
      {"avg_pool2d(I, 3, 2, 1, True, False)[:, 0]", "float64 (1, 3) -0.5 0.833333333 1.25"},
      {"avg_pool2d(I, 2, divisor_override=1)", "float64 (1, 2, 2) -2 -1 -8 4"},
  });
}

BOOST_AUTO_TEST_CASE(norms_and_losses) {
  check_as_torch({
      {"linear(A, T[0].T, u)", "float64 (2, 2) 18.25 26.5 46.25 61.5"},
      {"batch_norm(T, v, abs(v), v, v, eps=0.5)[1, :, 0]", "float64 (3,) 1.90988202 -11.5762716 13.3253175"},
      {"batch_norm(T, None, None, training=True)[0, 1]", "float64 (2,) -1.15079229 -0.821994492"},
      {"layer_norm(A, 3, v, v)[0]", "float64 (3,) 0.316815096 0.504452871 5.17260383"},
      {"layer_norm(A, [2, 3])[1]", "float64 (3,) -1.0365076 0.426797247 1.89010209"},
      {"one_hot(uint8([[1], [0]]), 3)", "int64 (2, 1, 3) 0 1 0 1 0 0"},
      {"one_hot(2)", "int64 (3,) 0 0 1"},
      {"cross_entropy(A, [1, 2])", "float64 () 1.68374576"},
      {"cross_entropy(A, one_hot([1, 2]))", "float64 () 1.68374576"},
      {"cross_entropy(A, [1, 2], abs(v), label_smoothing=0.25)", "float64 () 1.24873517"},
      {"cross_entropy(T, [[0, 1], [1, 2]], ignore_index=1, reduction='none')",
       "float64 (2, 2) 4.14293163 0 0 0.142931628"},
      {"cross_entropy(A, [0, -100])", "float64 () 1.34901222"},
      {"cross_entropy(v, 1, reduction='sum')", "float64 () 4.11664004"},
      {"cross_entropy(A, A / 10, abs(v), label_smoothing=0.5)", "float64 () 2.24476321"},
      {"cross_entropy([[-inf, 0, 0]], [1])", "float64 () 0.693147181"},
  });
}

BOOST_AUTO_TEST_CASE(halves_are_rounded_once_and_complex_numbers_work_where_defined) {
  check_true({
      R"(same(f, x) = f(x).dtype == x.dtype and array_equal(f(x), astype(f(float32(x)), x.dtype))
         layers = (sigmoid, gelu, softplus, softmax, log_softmax, logsumexp, x -> layer_norm(x, 9),
                   x -> batch_norm(x, None, None, training=True), x -> cross_entropy(x, arange(9)),
                   x -> avg_pool2d(x[None], 3))
         all(map(dtype -> map(f -> same(f, 300 * randn(9, 9, dtype=dtype)), layers), (float16, bfloat16))))",
      "allclose(sigmoid([1 + 2j, -3 + 1j]), [1.02141536 + 0.403438706j, 0.0278135068 + 0.0396622274j])",
      "allclose(logsumexp([1000 + 2j, 1001 + 1j]) - 1000, 1.21357 + 1.25271138j)",
  });
}

BOOST_AUTO_TEST_CASE(misfits_are_refused) {
  check_refused({
      {"conv2d(ones((3, 3)), ones((1, 1, 2, 2)))", "conv2d: the input must have shape"},
      {"conv2d(ones((2, 3, 3)), ones((1, 1, 2, 2)))", "its axis 1 must be 2"},
      {"conv2d(ones((2, 3, 3)), ones((3, 1, 2, 2)), groups=2)", "equally among 2 groups"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), ones(2))", "bias must have shape (1,)"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), dilation=3)", "height, 4, is more than"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), stride=0)", "stride must be from 1"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), padding=2^62)", "padding must be from 0"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), None, 2, 'same')", "needs a stride of 1"},
      {"conv2d(ones((1, 3, 3)), ones((1, 1, 2, 2)), padding='full')", "not \"full\""},
      {"max_pool2d(ones((1, 4, 4)), (2, 2, 2))", "an integer or a pair"},
      {"max_pool2d(ones((1, 4, 4)), 2, padding=2)", "at most half"},
      {"max_pool2d(ones((1, 4, 4)) * 1j, 2)", "max_pool2d takes real numbers"},
      {"avg_pool2d(ones((1, 4, 4)), 2, divisor_override=0)", "must not be zero"},
      {"relu([1j])", "relu takes real numbers"},
      {"linear(ones((2, 3)), ones((3, 2)))", "linear: a weight of shape (3, 2)"},
      {"linear(ones(3), ones((1, 3)), ones(2))", "linear: a bias of shape (2,)"},
      {"batch_norm(ones((2, 3)), None, None)", "or training=True"},
      {"batch_norm(ones((1, 3)), None, None, training=True)", "more than one value"},
      {"batch_norm(ones((2, 3)), ones(3), ones(2))", "running_var must have shape (3,)"},
      {"layer_norm(ones((2, 3)), 2)", "end of the input's shape"},
      {"one_hot([3], 3)", "class 3 is out of range for 3 classes"},
      {"one_hot([-1, 1])", "class -1 is out of range"},
      {"one_hot([1.0])", "must be integers"},
      {"unused = cross_entropy(ones((2, 3)), [0, 3]); 1", "cross_entropy: class 3 is out of range"},
      {"cross_entropy(ones((2, 3)), [0, 1, 2])", "classes of shape (2,)"},
      {"cross_entropy(ones(3), 0, reduction='max')", "reduction is"},
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
