#include <pthread.h>

#include "tests/session/checks.hpp"

namespace ricci::test {
namespace {

using namespace checks;

Tensor leaf(const Reals& elements, const Extents& shape = {-1}) {
  return Tensor::from_vector(elements, shape, {.requires_grad = true});
}

Reals gradient_of(const Tensor& tensor) {
  return reals(tensor.grad().value());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tensor_gradients)

BOOST_AUTO_TEST_CASE(only_floating_tensors_can_require_one) {
  for (const DType dtype : every_dtype) {
    const TensorOptions options{.dtype = dtype, .requires_grad = true};
    if (dtype < DType::float16 || dtype > DType::float64) {
      RICCI_CHECK_FAILS(Tensor::ones({2}, options), type, "floating");
      continue;
    }
    const Tensor x = Tensor::ones({2}, options);
    (x * 3).sum().backward();
    BOOST_CHECK(x.grad()->dtype() == dtype);
    BOOST_TEST(gradient_of(x) == (Reals{3, 3}));
  }
  BOOST_TEST(!(leaf({1}) > 0).requires_grad());
  BOOST_TEST(!leaf({1}).cast(DType::int32).requires_grad());
}

BOOST_AUTO_TEST_CASE(it_is_empty_at_first_and_then_accumulates) {
  Tensor x = leaf({1, 2, 3});
  const Tensor loss = (x * x).sum();
  BOOST_TEST((loss.requires_grad() && !x.grad()));
  loss.backward();
  const Tensor first = x.grad().value();
  loss.backward();
  BOOST_TEST(gradient_of(x) == (Reals{4, 8, 12}));
  BOOST_TEST(reals(first) == (Reals{2, 4, 6}));
  BOOST_TEST((!loss.grad() && !first.requires_grad()));
  x.clear_grad();
  BOOST_TEST(!x.grad());
  (x * x).backward(Tensor::from_list({1, 0, -1}));
  BOOST_TEST(gradient_of(x) == (Reals{2, 0, -6}));
}

BOOST_AUTO_TEST_CASE(it_agrees_with_grad_in_the_language) {
  const Tensor weights = Tensor::random_normal({3, 2}, {.requires_grad = true}, 1);
  const Tensor x = Tensor::random_normal({4, 3}, {}, 2);
  const Tensor hidden = x.matmul(weights).tanh();
  (hidden.softmax().log() * hidden.sigmoid() + hidden.relu().max({0})).mean().backward();
  const char* source = R"(
    fn loss(w) { h = tanh(x @ w); mean(log(softmax(h)) * sigmoid(h) + max(relu(h), axis=0)) }
    allclose(grad(loss)(w), found, 1e-12, 1e-14))";
  BOOST_TEST(evaluate(source, {{"x", x}, {"w", weights.detach()}, {"found", *weights.grad()}}).item<bool>());
}

BOOST_AUTO_TEST_CASE(it_passes_through_views_and_copies) {
  const std::vector<std::pair<std::function<Tensor(const Tensor&)>, Reals>> cases{
      {[](const Tensor& x) { return x.transpose(); }, {0, 2, 4, 1, 3, 5}},
      {[](const Tensor& x) { return x.transpose().reshape({6}); }, {0, 2, 4, 1, 3, 5}},
      {[](const Tensor& x) {
         return x.reshape({3, 2})[-1];
       },
       {0, 0, 0, 0, 0, 1}},
      {[](const Tensor& x) { return x.slice(1, {}, {}, -2); }, {1, 0, 0, 3, 0, 2}},
      {[](const Tensor& x) { return x.slice(0, 1, {}, INT64_MAX); }, {0, 0, 0, 0, 1, 2}},
      {[](const Tensor& x) { return x[1][1].transpose().reshape({1}) * Tensor::ones({2}); },
       {0, 0, 0, 0, 1, 0}},
      {[](const Tensor& x) { return x.clone().pin_memory().cast(DType::float32); }, {0, 1, 2, 3, 4, 5}},
      {[](const Tensor& x) {
         return Tensor::concatenate({x[1], x[1]});
       },
       {0, 0, 0, 3, 5, 7}}};
  for (const auto& [view_of, expected] : cases) {
    const Tensor x = counting({2, 3}).set_requires_grad();
    const Tensor view = view_of(x);
    view.backward(counting(view.shape()));
    BOOST_TEST(gradient_of(x) == expected, boost::test_tools::per_element());
    BOOST_TEST(x.grad()->shape() == x.shape());
  }
}

BOOST_AUTO_TEST_CASE(it_passes_through_complex_numbers) {
  const Tensor x = leaf({3});
  const Tensor z = x * std::complex(0.0, 1.0) + 4;
  (z.abs() + x).backward();
  BOOST_TEST(gradient_of(x)[0] == 1.6, boost::test_tools::tolerance(1e-14));
  RICCI_CHECK_FAILS(z.backward(), type, "complex");
}

BOOST_AUTO_TEST_CASE(no_elements_add_nothing) {
  const Tensor x = leaf({1, 2});
  const Tensor none = leaf({});
  const Tensor nothing = x.slice(0, 0, 0).sum();
  BOOST_TEST((nothing.requires_grad() && none.sum().requires_grad()));
  nothing.backward();
  (nothing + Tensor::concatenate({none, x}).sum()).backward();
  BOOST_TEST(gradient_of(x) == (Reals{1, 1}));
}

BOOST_AUTO_TEST_CASE(leaves_have_gradients_of_their_own) {
  const Tensor x = leaf({1, 2});
  const Tensor y = leaf({3, 4});
  const Tensor cotangent = Tensor::ones({2});
  (x + y).backward(cotangent);
  x.grad()->fill(5);
  BOOST_TEST(gradient_of(x) == (Reals{5, 5}));
  BOOST_TEST(gradient_of(y) == (Reals{1, 1}));
  BOOST_TEST(reals(cotangent) == (Reals{1, 1}));
}

BOOST_AUTO_TEST_CASE(detach_shares_storage_and_stops_it) {
  const Tensor x = leaf({3});
  const Tensor detached = x.detach();
  BOOST_TEST((detached.shares_storage_with(x) && !detached.requires_grad()));
  (x * detached).backward();
  BOOST_TEST(gradient_of(x) == Reals{3});
  Tensor doubled = x * 2;
  (doubled.set_requires_grad() * 5).backward();
  BOOST_TEST(gradient_of(doubled) == Reals{5});
  BOOST_TEST(gradient_of(x) == Reals{3});
  BOOST_TEST(!doubled.set_requires_grad(false).requires_grad());
}

BOOST_AUTO_TEST_CASE(misuse_is_an_error_that_adds_nothing) {
  Tensor x = leaf({1, 2});
  Tensor factor = counting({2});
  const Tensor loss = (x * factor).sum() + x.sum();
  factor[0].fill(3);
  RICCI_CHECK_FAILS(loss.backward(), value, "written to");
  RICCI_CHECK_FAILS(x.backward(), shape, "cotangent");
  RICCI_CHECK_FAILS(x.backward(counting({3})), shape, "(3,)");
  RICCI_CHECK_FAILS(factor.sum().backward(), value, "requires a gradient");
  RICCI_CHECK_FAILS((x * 2).fill(0), value, "detach");
  RICCI_CHECK_FAILS(factor += x, value, "detach");
  RICCI_CHECK_FAILS(x.set_data(Tensor::from_list({1})), type, "floating");
  BOOST_TEST(!x.grad());
}

BOOST_AUTO_TEST_CASE(a_view_of_a_leaf_survives_a_step_of_training) {
  Tensor x = leaf({1, 2});
  const Tensor last = x[1];
  x -= 5;
  (last * last).backward();
  BOOST_TEST(gradient_of(x) == (Reals{0, -6}));
  x.set_data(counting({2}));
  BOOST_TEST(gradient_of(x) == (Reals{0, -6}));
  x.set_data(counting({3}));
  BOOST_TEST((x.requires_grad() && !x.grad()));
}

BOOST_AUTO_TEST_CASE(training_converges_in_constant_memory) {
  const Tensor x = Tensor::random_normal({64, 3}, {}, 3);
  const Tensor y = x.matmul(Tensor::from_list({1.0, -2.0, 0.5})) + 4;
  Tensor weights = leaf({0, 0, 0});
  Tensor bias = leaf({0}, {});
  std::vector<std::size_t> live;
  for (int step = 0; step < 100; ++step) {
    (x.matmul(weights) + bias - y).pow(2).mean().backward();
    for (Tensor* parameter : {&weights, &bias}) {
      *parameter -= 0.2 * parameter->grad().value();
      parameter->clear_grad();
    }
    live.push_back(tensor_memory().live);
  }
  BOOST_TEST(live.back() == live[1]);
  BOOST_TEST((weights - Tensor::from_list({1.0, -2.0, 0.5})).abs().max().item<double>() < 1e-6);
  BOOST_TEST(bias.item<double>() == 4, boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(a_long_history_does_not_recurse) {
  constexpr int length = 20'000;
  const Tensor x = leaf({1});
  Tensor total = x;
  for (int step = 0; step < length; ++step) {
    total = total + x;
  }
  // So small a stack that a frame for each step would not fit.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 512 << 10);
  const auto finish = [](void* result) -> void* {
    static_cast<Tensor*>(result)->backward();
    static_cast<Tensor*>(result)->dispose();
    return nullptr;
  };
  pthread_t thread{};
  BOOST_REQUIRE(pthread_create(&thread, &attributes, finish, &total) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  BOOST_TEST(gradient_of(x) == Reals{length + 1});
}

BOOST_AUTO_TEST_CASE(a_result_that_is_used_twice_is_swept_once) {
  const Tensor x = leaf({1});
  Tensor y = x;
  for (int step = 0; step < 60; ++step) {
    y = y + y;
  }
  y.backward();
  BOOST_TEST(gradient_of(x) == Reals{0x1p60});
}

BOOST_AUTO_TEST_CASE(threads_add_to_one_leaf) {
  const Tensor x = leaf({1, 2});
  const Tensor shared = x * x;
  const auto work = [&](int number) {
    for (int turn = 0; turn < 25; ++turn) {
      (shared * number).sum().backward();
    }
    return true;
  };
  BOOST_TEST(successes_on_threads(4, work) == 4);
  BOOST_TEST(gradient_of(x) == (Reals{300, 600}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
