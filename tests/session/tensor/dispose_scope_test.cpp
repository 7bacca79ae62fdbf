#include "tests/session/checks.hpp"

namespace ricci::test {

using namespace checks;

BOOST_AUTO_TEST_SUITE(dispose_scopes)

BOOST_AUTO_TEST_CASE(it_frees_what_was_made_inside_and_nothing_else) {
  const Tensor outside = counting({1000});
  static_cast<void>(outside + 1);  // The program is parsed, and kept.
  const std::size_t before = tensor_memory().live;
  Tensor inside;
  Tensor view;
  Tensor copy;
  {
    const DisposeScope scope;
    inside = outside + 1;
    view = outside[3];
    copy = outside;
    BOOST_TEST(tensor_memory().live >= before + 8000);
  }
  BOOST_TEST(tensor_memory().live == before);
  BOOST_TEST((!inside.is_valid() && !view.is_valid() && copy.is_valid()));
  BOOST_TEST(outside.at<int>({3}) == 3);
}

BOOST_AUTO_TEST_CASE(an_invalid_handle_throws) {
  Tensor gone = counting({2});
  gone.dispose();
  gone.dispose();
  Tensor valid = counting({2});
  RICCI_CHECK_FAILS(gone.shape(), value, "disposed");
  RICCI_CHECK_FAILS(gone.str(), value, "disposed");
  RICCI_CHECK_FAILS(gone.item<double>(), value, "disposed");
  RICCI_CHECK_FAILS(gone.fill(0), value, "disposed");
  RICCI_CHECK_FAILS(gone.set_data(valid), value, "disposed");
  RICCI_CHECK_FAILS(gone.contiguous(), value, "disposed");
  RICCI_CHECK_FAILS(valid + gone, value, "disposed");
  RICCI_CHECK_FAILS(valid.copy_from(gone), value, "disposed");
  RICCI_CHECK_FAILS(Session().set("x", gone), value, "disposed");
  RICCI_CHECK_FAILS(DisposeScope().move_to_outer(gone), value, "disposed");
  RICCI_CHECK_FAILS(Tensor().set_requires_grad(), value, "default-constructed");
}

BOOST_AUTO_TEST_CASE(move_to_outer_goes_one_scope_out) {
  Tensor once;
  Tensor twice;
  {
    DisposeScope outer;
    const Tensor older = counting({1});
    {
      DisposeScope inner;
      once = inner.move_to_outer(counting({2}));
      twice = inner.move_to_outer(counting({3}));
      inner.move_to_outer(older);
      BOOST_TEST((!inner.contains(once) && outer.contains(once) && outer.contains(older)));
    }
    BOOST_TEST(once.is_valid());
    outer.move_to_outer(twice);
  }
  BOOST_TEST((!once.is_valid() && twice.is_valid()));
}

BOOST_AUTO_TEST_CASE(it_lists_and_spares_what_it_holds) {
  DisposeScope scope;
  std::vector<Tensor> made;
  made.reserve(200);
  for (int size = 0; size < 200; ++size) {
    made.push_back(Tensor::zeros({size}) + 1);
  }
  BOOST_TEST(scope.tensors().size() == 200);
  made[7].dispose();
  scope.dispose_everything_but({made[150], made[7], made[3], Tensor()});
  const std::vector<Tensor> held = scope.tensors();
  BOOST_TEST_REQUIRE(held.size() == 2);
  BOOST_TEST((held[0].size() == 3 && held[1].size() == 150 && !made[4].is_valid()));
  scope.dispose_everything();
  BOOST_TEST((scope.tensors().empty() && !made[3].is_valid() && !scope.contains(made[3])));
}

BOOST_AUTO_TEST_CASE(storage_that_something_else_holds_stays) {
  Session session;
  const Tensor x = Tensor::ones({2}, {.requires_grad = true});
  Tensor view;
  Tensor loss;
  std::optional<Buffer<double>> buffer;
  {
    DisposeScope scope;
    view = scope.move_to_outer(counting({2, 2})[1]);
    loss = scope.move_to_outer((x * counting({2})).sum());
    buffer = counting({3}).buffer<double>();
    session.set("kept", counting({4}));
  }
  loss.backward();
  BOOST_TEST(reals(view) == (Reals{2, 3}));
  BOOST_TEST(reals(x.grad().value()) == (Reals{0, 1}));
  BOOST_TEST(buffer->back() == 2);
  BOOST_TEST(session.eval("sum(kept)").as<double>() == 6);
}

BOOST_AUTO_TEST_CASE(scopes_and_statistics_are_per_thread) {
  const Tensor earlier = counting({1});
  DisposeScope::reset_statistics();
  const auto counts = [] {
    const TensorStatistics statistics = DisposeScope::statistics();
    return std::vector{statistics.live, statistics.created, statistics.disposed};
  };
  Tensor foreign;
  Tensor own;
  {
    const DisposeScope scope;
    own = Tensor::ones({2}) * 2;
    Tensor passed = own.clone();
    BOOST_TEST(counts() == (std::vector<std::size_t>{2, 3, 1}));
    std::jthread([&] {
      foreign = own + 1;
      passed.dispose();
    }).join();
    BOOST_TEST(counts() == (std::vector<std::size_t>{1, 3, 2}));
  }
  BOOST_TEST(counts() == (std::vector<std::size_t>{0, 3, 3}));
  BOOST_TEST(reals(foreign) == (Reals{3, 3}));
  DisposeScope::reset_statistics();
  BOOST_TEST(counts() == (std::vector<std::size_t>{0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(scopes_may_end_out_of_order) {
  auto outer = std::make_unique<DisposeScope>();
  auto inner = std::make_unique<DisposeScope>();
  const Tensor held = counting({1});
  outer.reset();
  const Tensor freed = inner->move_to_outer(counting({1}));
  BOOST_TEST(held.is_valid());
  inner.reset();
  BOOST_TEST((!held.is_valid() && freed.is_valid() && counting({1}).is_valid()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
