#include "tests/session/checks.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

using namespace checks;
using Complexes = std::vector<std::complex<double>>;

void check_is(const Tensor& tensor, DType dtype, const Extents& shape, const Complexes& elements) {
  BOOST_TEST_CONTEXT(tensor) {
    BOOST_CHECK(tensor.dtype() == dtype);
    BOOST_TEST(tensor.shape() == shape);
    BOOST_TEST(tensor.device() == "cpu");
    BOOST_TEST(tensor.is_contiguous());
    BOOST_TEST(tensor.to_vector<std::complex<double>>() == elements);
  }
}

template <class... Elements>
void check_own_dtypes() {
  const auto check = []<class T>(T one) {
    check_is(Tensor::from_scalar(one), dtype_for<T>, {}, {1});
    check_is(Tensor::from_vector(std::vector<T>{one, T()}), dtype_for<T>, {2}, {1, 0});
    BOOST_CHECK(Tensor::from_scalar(one).template buffer<T>()[0] == one);
    BOOST_CHECK(Tensor::from_scalar(one).template at<T>({}) == one);
  };
  (check(Elements(1)), ...);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tensor_creation)

BOOST_AUTO_TEST_CASE(each_way_makes_every_dtype) {
  for (const DType dtype : every_dtype) {
    const TensorOptions options{.dtype = dtype};
    check_is(Tensor::zeros({2, 1}, options), dtype, {2, 1}, {0, 0});
    check_is(Tensor::ones({}, options), dtype, {}, {1});
    check_is(Tensor::ones({3, 0}, options), dtype, {3, 0}, {});
    check_is(Tensor::full({3}, 1, options), dtype, {3}, {1, 1, 1});
    check_is(Tensor::from_scalar(1, options), dtype, {}, {1});
    check_is(Tensor::from_vector(std::vector{1, 0, 0, 1}, {2, -1}, options), dtype, {2, 2}, {1, 0, 0, 1});
    check_is(Tensor::from_vector(Reals{}, {-1}, options), dtype, {0}, {});
    const Tensor listed = Tensor::from_list({{1, 0}, {1, 1}}, options);
    check_is(listed, dtype, {2, 2}, {1, 0, 1, 1});
    check_is(Tensor::from_blob(listed.buffer().data(), dtype, {4}), dtype, {4}, {1, 0, 1, 1});
    check_is(listed.clone_empty(), dtype, {2, 2}, {0, 0, 0, 0});
    check_is(listed.transpose().clone(), dtype, {2, 2}, {1, 1, 0, 1});
  }
}

BOOST_AUTO_TEST_CASE(the_default_dtype_is_that_of_the_elements) {
  check_own_dtypes<bool, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t,
                   int, long, long long, float, double, std::complex<float>, std::complex<double>>();
  check_is(Tensor::from_list({true, false}), DType::bool_, {2}, {1, 0});
  check_is(Tensor::from_list({{1}, {2}}), DType::int64, {2, 1}, {1, 2});
  check_is(Tensor::from_list({1, 2.5F}), DType::float64, {2}, {1, 2.5});
  check_is(Tensor::from_list({1, std::complex(0.0, 2.0)}), DType::complex128, {2}, {1, {0, 2}});
  check_is(Tensor::from_list({}), DType::float64, {0}, {});
  check_is(Tensor::from_list({{}, {}}), DType::float64, {2, 0}, {});
  check_is(Tensor::full({1}, 7), DType::int64, {1}, {7});
  check_is(Tensor::ones({1}), DType::float64, {1}, {1});
  BOOST_TEST(Tensor::from_scalar(UINT64_MAX).item<std::uint64_t>() == UINT64_MAX);
  BOOST_TEST(Tensor::from_scalar(UINT64_MAX).at<std::uint64_t>({}) == UINT64_MAX);
}

BOOST_AUTO_TEST_CASE(a_vector_is_copied_and_a_blob_is_borrowed) {
  Reals elements{1, 2};
  const Tensor copied = Tensor::from_vector(elements);
  Tensor borrowed = Tensor::from_blob(elements.data(), DType::float64, {2});
  elements[0] = 5;
  borrowed.set({1}, 6);
  BOOST_TEST(reals(copied) == (Reals{1, 2}));
  BOOST_TEST(reals(borrowed) == (Reals{5, 6}));
  BOOST_TEST(!evaluate("x", {{"x", borrowed}}).shares_storage_with(borrowed));
  BOOST_TEST(elements[1] == 6);
}

BOOST_AUTO_TEST_CASE(a_deleter_runs_once_when_nothing_uses_the_blob) {
  Reals elements{1, 2};
  int calls = 0;
  const auto deleter = [&](void* data) { calls += data == elements.data() ? 1 : 100; };
  Tensor tensor = Tensor::from_blob(elements.data(), DType::float64, {2}, deleter);
  Tensor view = tensor[1];
  const Tensor doubled = tensor * 2;
  tensor.dispose();
  BOOST_TEST(calls == 0);
  view = Tensor();
  BOOST_TEST(calls == 1);
  BOOST_TEST(reals(doubled) == (Reals{2, 4}));
  RICCI_CHECK_FAILS(Tensor::from_blob(elements.data(), DType::float64, {-2}, deleter), shape, "-2");
  BOOST_TEST(calls == 2);
}

BOOST_AUTO_TEST_CASE(bad_requests_are_errors) {
  RICCI_CHECK_FAILS(Tensor::zeros({2, -1}), shape, "-1");
  RICCI_CHECK_FAILS(Tensor::from_vector(Reals{1, 2, 3}, {2, -1}), shape, "3 elements");
  RICCI_CHECK_FAILS(Tensor::from_list({{1, 2}, {3}}), shape, "one shape");
  RICCI_CHECK_FAILS(Tensor::full({1}, 300, {.dtype = DType::uint8}), value, "out of range");
  RICCI_CHECK_FAILS(Tensor::full({1}, std::complex(0.0, 1.0), {.dtype = DType::float32}), type, "complex");
  RICCI_CHECK_FAILS(Tensor::zeros({1}, {.device = "abacus"}), value, "abacus");
  RICCI_CHECK_FAILS(Tensor::zeros({1}, {.device = "cuda:99"}), device, "");
  BOOST_CHECK_THROW(Tensor::zeros(Extents(33, 1)), Error);
  BOOST_CHECK_THROW(Tensor::zeros({1L << 40, 1L << 40}), Error);
  BOOST_CHECK_THROW(Tensor::random({-1}), Error);
  BOOST_CHECK_THROW(Tensor::random({1}, {.dtype = DType::int32}), Error);
  BOOST_CHECK_THROW(Tensor::random_integers(3, 3, {1}), Error);
  std::array<double, 2> blob{};
  RICCI_CHECK_FAILS(Tensor::from_blob(reinterpret_cast<char*>(blob.data()) + 1, DType::float64, {1}), value,
                    "aligned");
}

BOOST_AUTO_TEST_CASE(a_seeded_draw_is_that_of_the_language) {
  Session session;
  BOOST_TEST(Tensor::random({2, 3}, {}, 7).equal(session.eval("seed(7); rand(2, 3)").tensor()));
  BOOST_TEST(Tensor::random_normal({5}, {}, 7).equal(session.eval("seed(7); randn(5)").tensor()));
  BOOST_TEST(
      Tensor::random_integers(-3, 9, {8}, {}, 7).equal(session.eval("seed(7); randint(-3, 9, 8)").tensor()));
  BOOST_TEST(Tensor::random({4}, {}, UINT64_MAX).equal(Tensor::random({4}, {}, UINT64_MAX)));
  BOOST_TEST(!Tensor::random({4}).equal(Tensor::random({4})));
}

BOOST_AUTO_TEST_CASE(draws_have_every_dtype_and_rank) {
  for (const DType dtype : every_dtype) {
    for (const Extents& shape : {Extents{}, Extents{0}, Extents{50, 2}}) {
      BOOST_TEST_CONTEXT("dtype " << static_cast<int>(dtype) << ", rank " << shape.size()) {
        const Tensor whole = Tensor::random_integers(0, 2, shape, {.dtype = dtype}, 1);
        BOOST_CHECK(whole.dtype() == dtype && whole.shape() == shape);
        BOOST_TEST(((whole == 0) | (whole == 1)).all().item<bool>());
        BOOST_TEST((whole.size() <= 1 || (whole != whole.reshape({-1})[0]).any().item<bool>()));
        if (dtype >= DType::float16) {
          const Tensor unit = Tensor::random(shape, {.dtype = dtype}, 1);
          const Tensor normal = Tensor::random_normal(shape, {.dtype = dtype}, 1);
          BOOST_CHECK(unit.dtype() == dtype && unit.shape() == shape);
          BOOST_CHECK(normal.dtype() == dtype && normal.shape() == shape);
          BOOST_TEST(evaluate("all((0 <= x.real) & (x.real < 1))", {{"x", unit}}).item<bool>());
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(what_is_saved_is_loaded) {
  TemporaryFolder folder;
  for (const DType dtype : every_dtype) {
    if (dtype != DType::bfloat16) {  // NumPy's format has no name for it.
      Tensor::from_list({{1, 0}, {1, 1}}, {.dtype = dtype}).transpose().save(folder / "x.npy");
      check_is(Tensor::load(folder / "x.npy"), dtype, {2, 2}, {1, 1, 0, 1});
    }
  }
  for (const Tensor& tensor : {Tensor::from_scalar(2.5), Tensor::zeros({0, 3})}) {
    tensor.save(folder / "x.npy");
    BOOST_TEST(Tensor::load(folder / "x.npy").equal(tensor));
  }
  for (const char* name : {"x.csv", "x.tsv", "x.txt", "x.png"}) {
    counting({2, 3}).cast(DType::uint8).save(folder / name);
    BOOST_TEST(Tensor::load(folder / name).equal(counting({2, 3})), name);
  }
  Session().save(folder / "named.npz", Value::dict({{"x", counting({2})}}));
  RICCI_CHECK_FAILS(Tensor::load(folder / "named.npz"), type, "Session::load");
  RICCI_CHECK_FAILS(Tensor::load(folder / "missing.npy"), file, "missing.npy");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
