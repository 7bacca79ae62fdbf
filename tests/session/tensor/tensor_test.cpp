#include <sstream>

#include "tests/session/checks.hpp"

namespace ricci::test {

using namespace checks;

static_assert(!std::is_assignable_v<Tensor, Tensor>, "x[0] = y would change nothing");

BOOST_AUTO_TEST_SUITE(tensor_handles)

BOOST_AUTO_TEST_CASE(it_describes_itself) {
  const Tensor x = counting({2, 3});
  BOOST_TEST(x.shape() == (Extents{2, 3}));
  BOOST_TEST(x.strides() == (Extents{3, 1}));
  BOOST_TEST(x.transpose().strides() == (Extents{1, 3}));
  BOOST_TEST((x.dim() == 2 && x.size() == 6 && x.is_contiguous() && !x.transpose().is_contiguous()));
  const Tensor scalar = Tensor::from_scalar(2.5);
  BOOST_TEST((scalar.dim() == 0 && scalar.size() == 1 && scalar.strides().empty()));
  std::ostringstream out;
  out << x.transpose();
  BOOST_TEST(out.str() == Session().eval("reshape(arange(6.0), (2, 3)).T").str());
  BOOST_TEST(scalar.str() == Session().eval("array(2.5)").str());
}

BOOST_AUTO_TEST_CASE(elements_are_read_and_written) {
  for (const DType dtype : every_dtype) {
    Tensor x = Tensor::zeros({2, 3}, {.dtype = dtype});
    x.set({1, -1}, 1);
    BOOST_TEST(x.at<std::complex<double>>({-1, 2}) == 1.0);
    x.slice(1, {}, {}, 2)[0].fill(true);
    BOOST_TEST(x.equal(Tensor::from_list({{1, 0, 1}, {0, 0, 1}})), x);
  }
  Tensor x = counting({2, 3});
  RICCI_CHECK_FAILS(x.at<double>({2, 0}), value, "out of range");
  RICCI_CHECK_FAILS(x.set({0, -4}, 1), value, "out of range");
  RICCI_CHECK_FAILS(x.at<double>({0}), shape, "2 entries");
  RICCI_CHECK_FAILS(x.item<double>(), shape, "not one element");
  RICCI_CHECK_FAILS(Tensor::zeros({0}).item<double>(), shape, "not one element");
  RICCI_CHECK_FAILS(x.cast(DType::complex64).at<double>({0, 0}), type, "std::complex");
  RICCI_CHECK_FAILS(x.cast(DType::int8).fill(128), value, "out of range");
  BOOST_TEST(Tensor::full({1, 1}, 2.75).item<int>() == 2);
  Tensor::zeros({0, 2}).fill(1);
}

BOOST_AUTO_TEST_CASE(equal_compares_shapes_and_values) {
  BOOST_TEST(counting({2}).equal(Tensor::from_list({false, true})));
  BOOST_TEST(!counting({2}).equal(counting({1, 2})));
  BOOST_TEST(!counting({2}).equal(Tensor::ones({2})));
  BOOST_TEST(!Tensor::from_scalar(NAN).equal(Tensor::from_scalar(NAN)));
  BOOST_TEST(Tensor::zeros({0}).equal(Tensor::ones({0})));
}

BOOST_AUTO_TEST_CASE(operations_are_those_of_the_language) {
  const Tensor x = (counting({2, 3}) - 2).cast(DType::float32);
  const Tensor y = Tensor::from_list({1, 2, 4}, {.dtype = DType::float32});
  const std::vector<std::pair<Tensor, const char*>> cases{
      {x + y, "x + y"},
      {2 - x, "2 - x"},
      {x * 2.5, "x * 2.5"},
      {x / y, "x / y"},
      {x % 3, "x % 3"},
      {-x, "-x"},
      {x < y, "x < y"},
      {x <= 1, "x <= 1"},
      {1 > x, "1 > x"},
      {x >= y, "x >= y"},
      {2 == x, "2 == x"},
      {x != y, "x != y"},
      {(x > 0) & (y > 1), "(x > 0) & (y > 1)"},
      {~(x > 0) | (y > 2), "~(x > 0) | (y > 2)"},
      {x.abs(), "abs(x)"},
      {y.sqrt(), "sqrt(y)"},
      {x.exp(), "exp(x)"},
      {y.log(), "log(y)"},
      {x.sin(), "sin(x)"},
      {x.cos(), "cos(x)"},
      {x.tanh(), "tanh(x)"},
      {x.sigmoid(), "sigmoid(x)"},
      {x.relu(), "relu(x)"},
      {x.pow(y), "x^y"},
      {x.minimum(y), "minimum(x, y)"},
      {x.maximum(0), "maximum(x, 0)"},
      {x.clip(0, y), "clip(x, 0, y)"},
      {x.matmul(y), "x @ y"},
      {x.softmax(0), "softmax(x, 0)"},
      {Tensor::where(x > 0, y, 0), "where(x > 0, y, 0)"},
      {Tensor::concatenate({x, x}, 1), "concatenate((x, x), 1)"},
      {Tensor::stack({y}), "stack((y,))"},
      {x.sum(), "sum(x)"},
      {x.sum({-1}, true), "sum(x, -1, keepdims=True)"},
      {x.prod({0}), "prod(x, 0)"},
      {x.mean({0, 1}), "mean(x)"},
      {x.min({1}), "min(x, axis=1)"},
      {x.max(), "max(x)"},
      {x.all({0}), "all(x, 0)"},
      {x.any(), "any(x)"},
      {x.argmin(), "argmin(x)"},
      {x.argmax(1), "argmax(x, 1)"},
      {x.cast(DType::int8), "int8(x)"}};
  Session session;
  session.set("x", x);
  session.set("y", y);
  for (const auto& [result, source] : cases) {
    const Tensor expected = session.eval(source).tensor();
    BOOST_TEST((result.equal(expected) && result.dtype() == expected.dtype() && result.is_contiguous()),
               source);
  }
  BOOST_TEST(reals(x + y) == (Reals{-1, 1, 4, 2, 4, 7}));
  BOOST_TEST((Tensor::from_scalar(2.0) * 3).item<double>() == 6);
  BOOST_TEST(Tensor::zeros({0, 2}).sum({0}).equal(Tensor::zeros({2})));
  BOOST_TEST(reals(evaluate("solve(A, b)", {{"A", Tensor::from_list({{2, 0}, {0, 4}})},
                                            {"b", Tensor::ones({2})}})) == (Reals{0.5, 0.25}));
  RICCI_CHECK_FAILS(x + counting({2}), shape, "(2, 3) and (2,)");
  RICCI_CHECK_FAILS(evaluate("load('x.npy')"), file, "sandbox");
  BOOST_CHECK_THROW(Tensor::stack({}), Error);
  BOOST_CHECK_THROW(evaluate("while True {}", {}, {.deadline = after({})}), DeadlineExceeded);
}

BOOST_AUTO_TEST_CASE(a_result_has_elements_of_its_own) {
  const Tensor x = counting({3});
  for (const char* source : {"x", "x[:]", "broadcast_to(x[1], 3)", "zeros(3)", "arange(3)", "x[0] = 7; x"}) {
    Tensor result = evaluate(source, {{"x", x}});
    result.set({0}, 9);
    BOOST_TEST(result.at<int>({1}) != 9, source);
    BOOST_TEST(reals(x) == (Reals{0, 1, 2}), source);
  }
}

BOOST_AUTO_TEST_CASE(updates_keep_the_dtype_shape_and_storage) {
  Tensor x = counting({2, 2}).cast(DType::float32);
  const Tensor view = x.reshape({4});
  (((x += 1) *= Tensor::from_list({2.0, 4.0})) -= 2) /= 2;
  BOOST_TEST(reals(view) == (Reals{0, 3, 2, 7}));
  x += x.transpose();
  x[1] += 1;
  BOOST_TEST(reals(view) == (Reals{0, 5, 6, 15}));
  RICCI_CHECK_FAILS(x[0] += x, shape, "(2, 2)");
  RICCI_CHECK_FAILS(x.cast(DType::int32) += 0.5, type, "int32");
}

BOOST_AUTO_TEST_CASE(reshape_shares_storage_when_it_can) {
  Tensor x = counting({2, 3});
  Tensor flat = x.reshape({-1});
  flat.set({4}, 40);
  x.set({0, 1}, 10);
  BOOST_TEST((x.at<int>({1, 1}) == 40 && flat.at<int>({1}) == 10 && flat.shares_storage_with(x)));
  const Tensor copied = x.transpose().reshape({6});
  BOOST_TEST(!copied.shares_storage_with(x));
  BOOST_TEST(reals(copied) == (Reals{0, 3, 10, 40, 2, 5}));
  BOOST_TEST(x[1][2].reshape({1, 1}).reshape({}).shares_storage_with(x));
  BOOST_TEST(Tensor::zeros({0, 3}).reshape({3, -1}).shape() == (Extents{3, 0}));
  RICCI_CHECK_FAILS(x.reshape({4}), shape, "6 elements");
  RICCI_CHECK_FAILS(x.reshape({-1, -1}), shape, "-1");
  RICCI_CHECK_FAILS(x.reshape({0, -1}), shape, "6 elements");
}

BOOST_AUTO_TEST_CASE(views_may_run_backwards) {
  const Tensor x = counting({2, 3});
  Tensor back = x.slice(-1, {}, {}, -1);
  BOOST_TEST(back.strides() == (Extents{3, -1}));
  BOOST_TEST(reals(back) == (Reals{2, 1, 0, 5, 4, 3}));
  BOOST_TEST(reals(back.matmul(x.transpose())) == (Reals{1, 10, 10, 46}));
  BOOST_TEST(reals(back.slice(0, {}, {}, -1).reshape({6}) + 0) == (Reals{5, 4, 3, 2, 1, 0}));
  back += Tensor::from_list({10, 20, 30});
  BOOST_TEST(reals(x) == (Reals{30, 21, 12, 33, 24, 15}));
  BOOST_TEST(reals(x[0].slice(0, -2, 99)) == (Reals{21, 12}));
  BOOST_TEST(x.slice(1, 2, 1).shape() == (Extents{2, 0}));
  BOOST_TEST(reals(x.slice(0, {}, {}, INT64_MAX)) == (Reals{30, 21, 12}));
  BOOST_TEST(reals(x.slice(0, {}, {}, INT64_MIN)) == (Reals{33, 24, 15}));
  BOOST_TEST(counting({2, 3, 4}).transpose({1, -1, 0}).shape() == (Extents{3, 4, 2}));
  RICCI_CHECK_FAILS(x.slice(0, {}, {}, 0), value, "step");
  RICCI_CHECK_FAILS(x.slice(2, {}, {}), value, "axis");
  RICCI_CHECK_FAILS(x.transpose({0, 0}), shape, "once");
  RICCI_CHECK_FAILS(x.transpose({0}), shape, "once");
  RICCI_CHECK_FAILS(x[2], value, "index");
  RICCI_CHECK_FAILS(x[0][0][0], shape, "rank 0");
}

BOOST_AUTO_TEST_CASE(a_copy_within_one_storage_reads_the_old_elements) {
  Tensor x = counting({2, 2});
  x[0].copy_from(x[1]);
  BOOST_TEST(reals(x) == (Reals{2, 3, 2, 3}));
  x.copy_from(x.transpose());
  BOOST_TEST(reals(x) == (Reals{2, 2, 3, 3}));
  x[0].copy_from(x[1][1]);
  BOOST_TEST(reals(x) == (Reals{3, 3, 3, 3}));

  constexpr std::int64_t size = 10'000;
  Tensor line = counting({size});
  line.slice(0, 1, {}).copy_from(line.slice(0, {}, -1));
  BOOST_TEST(line.equal((counting({size}) - 1).maximum(0)));
  Tensor alias = Tensor::from_blob(line.buffer().data(), DType::float64, {size});
  const Tensor reversed = line.slice(0, {}, {}, -1).clone();
  alias.copy_from(line.slice(0, {}, {}, -1));
  BOOST_TEST(line.equal(reversed));
}

BOOST_AUTO_TEST_CASE(copy_from_broadcasts_and_casts) {
  Tensor x = Tensor::zeros({2, 2}, {.dtype = DType::int16});
  x.transpose().copy_from(Tensor::from_list({1.5, -2.5}));
  BOOST_TEST(reals(x) == (Reals{1, 1, -2, -2}));
  RICCI_CHECK_FAILS(x.copy_from(counting({3})), shape, "broadcast");
  Tensor::zeros({0, 2}).copy_from(counting({2}));
}

BOOST_AUTO_TEST_CASE(copies_are_independent_and_needless_ones_are_not_made) {
  Tensor x = counting({3});
  const std::vector<Tensor> copies{x.clone(), x.copy_to("cpu"), x.copy_to("cpu", Copying::non_blocking),
                                   x.pin_memory(), x.cast(DType::float32)};
  Tensor::synchronize("cpu");
  x.fill(7);
  for (const Tensor& copy : copies) {
    BOOST_TEST(reals(copy) == (Reals{0, 1, 2}));
  }
  BOOST_TEST(copies[3].is_pinned() == (Session().eval("len(devices())").as<int>() > 1));
  BOOST_TEST(!x.slice(0, {}, {}, 2).contiguous().shares_storage_with(x));
  RICCI_CHECK_FAILS(x.to("cuda:99"), device, "");
  const std::vector<Tensor> same{x.contiguous(), x.cast(DType::float64), x.to("cpu")};
  x.dispose();
  BOOST_TEST(std::ranges::none_of(same, &Tensor::is_valid));
}

BOOST_AUTO_TEST_CASE(set_data_changes_every_copy_of_the_handle_but_no_view) {
  Tensor x = counting({2});
  const std::vector<Tensor> copies{x};
  const Tensor view = x.detach();
  Tensor other = Tensor::from_list({{1, 2, 3}});
  x.set_data(other);
  other.fill(4);
  BOOST_CHECK(copies[0].dtype() == DType::int64);
  BOOST_TEST(copies[0].equal(Tensor::full({1, 3}, 4)));
  BOOST_TEST(reals(view) == (Reals{0, 1}));
}

BOOST_AUTO_TEST_CASE(a_buffer_outlives_its_tensor) {
  const std::size_t before = tensor_memory().live;
  {
    Tensor x = counting({2, 3});
    const Buffer<double> row = x[1].buffer<double>();
    row[0] = 30;
    BOOST_TEST(x.at<int>({1, 0}) == 30);
    BOOST_TEST(x.buffer().size() == 48);
    RICCI_CHECK_FAILS(x.buffer<float>(), type, "float64");
    RICCI_CHECK_FAILS(x.transpose().buffer(), value, "contiguous");
    x.dispose();
    BOOST_TEST(tensor_memory().live > before);
    BOOST_TEST(Reals(row.begin(), row.end()) == (Reals{30, 4, 5}));
  }
  release_tensor_memory();
  BOOST_TEST(tensor_memory().live == before);
  BOOST_TEST(Tensor::zeros({0}).buffer<double>().empty());
}

BOOST_AUTO_TEST_CASE(handles_cross_threads) {
  const Tensor shared = counting({100});
  const Tensor rows = Tensor::zeros({4, 100});
  Tensor changing = Tensor::zeros({1});
  const auto work = [&](int number) {
    bool is_right = true;
    for (int turn = 0; turn < 50; ++turn) {
      rows[number] += shared * number;
      changing.set_data(Tensor::full({number + 1}, number + 1));
      const Tensor seen = changing.detach();
      is_right = is_right && seen.at<int>({0}) == seen.size();
    }
    return is_right;
  };
  BOOST_TEST(successes_on_threads(4, work) == 4);
  BOOST_TEST(reals(rows.sum({1}) / (50 * 4950)) == (Reals{0, 1, 2, 3}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
