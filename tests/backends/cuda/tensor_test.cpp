#include "tests/backends/cuda/rig.hpp"
#include "tests/session/checks.hpp"

namespace ricci::test {

using namespace checks;

BOOST_AUTO_TEST_SUITE(device)

BOOST_AUTO_TEST_CASE(tensors_are_made_read_and_written_on_the_device) {
  for (const DType dtype : every_dtype) {
    Tensor x = Tensor::zeros({2, 2}, {.dtype = dtype, .device = "cuda"});
    x.set({0, 1}, 1);
    x[1].copy_from(x[0]);
    x.transpose()[0].copy_from(Tensor::from_list({1, 0}));
    BOOST_TEST(x.device() == "cuda:0");
    BOOST_TEST(x.at<std::complex<double>>({1, 1}) == 1.0);
    BOOST_TEST(x.equal(Tensor::from_list({{1, 1}, {0, 1}})));
    BOOST_TEST(x.clone_empty().device() == "cuda:0");
  }
  const Tensor x = counting({2, 3}).to("cuda");
  BOOST_TEST(reals(x.matmul(x.transpose()) + 1) == (Reals{6, 15, 15, 51}));
  BOOST_TEST(Tensor::random({9}, {.device = "cuda"}, 1).equal(Tensor::random({9}, {}, 1)));
  BOOST_TEST(Tensor::zeros({0, 2}, {.device = "cuda"}).to("cpu").shape() == (Extents{0, 2}));
  RICCI_CHECK_FAILS(x + counting({3}), device, "cpu");
  RICCI_CHECK_FAILS(x.buffer(), device, "cpu");
}

BOOST_AUTO_TEST_CASE(copies_that_do_not_block_are_whole_after_synchronize) {
  const Tensor pinned = counting({1 << 20}).pin_memory();
  const Tensor back = (pinned.to("cuda", Copying::non_blocking) * 2).to("cpu", Copying::non_blocking);
  Tensor::synchronize("cuda");
  BOOST_TEST((pinned.is_pinned() && back.is_pinned() && pinned.pin_memory().shares_storage_with(pinned)));
  BOOST_TEST(back.equal(pinned * 2));
}

BOOST_AUTO_TEST_CASE(a_gradient_is_where_its_leaf_is) {
  const Tensor here = counting({3}).set_requires_grad();
  const Tensor there = Tensor::ones({3}, {.device = "cuda", .requires_grad = true});
  Session session({.device = "cuda"});
  (here.to("cuda") * there).sum().backward();
  session.compile("x @ y", {"x", "y"})(here, there).backward();
  BOOST_TEST((here.grad()->device() == "cpu" && there.grad()->device() == "cuda:0"));
  BOOST_TEST(reals(here.grad().value()) == (Reals{2, 2, 2}));
  BOOST_TEST(reals(there.grad().value()) == (Reals{0, 2, 4}));
}

BOOST_AUTO_TEST_CASE(a_formula_takes_and_fills_tensors_of_either_side) {
  Session session({.device = "cuda"});
  const Formula formula = session.compile("2 * x[::-1]", {"x"});
  const auto work = [&](int number) {
    const Tensor x = counting({3}).to(number % 2 == 0 ? "cpu" : "cuda");
    const Tensor result = formula(x);
    formula.run_into(x, {{"x", x}});
    return result.device() == "cuda:0" && reals(result) == Reals{4, 2, 0} && x.equal(result);
  };
  BOOST_TEST(successes_on_threads(4, work) == 4);
  BOOST_TEST(session.compile<double(double)>("sum(arange(n))", {"n"})(4) == 6);
}

BOOST_AUTO_TEST_CASE(a_worker_reuses_device_memory_and_its_outputs_outlive_it) {
  const Tensor x = Tensor::ones({32, 64}, {.device = "cuda"});
  Outputs outputs;
  {
    Session session({.device = "cuda"});
    session.eval("W = 2 * eye(64)");
    Worker worker(session, "x -> relu(x @ W) + 1");
    worker.prepare_on({{"x", x}});
    const std::size_t allocations = worker.memory().allocations;
    for (int turn = 0; turn < 3; ++turn) {
      outputs = worker.execute(x);
    }
    BOOST_TEST(worker.memory().allocations == allocations);
  }
  BOOST_TEST(outputs.front().device() == "cuda:0");
  BOOST_TEST(outputs.front().equal(x * 3));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
