#include "eval/plan/plan_cache.hpp"
#include "session/engine.hpp"
#include "tests/session/checks.hpp"
#include "tests/support/jit.hpp"

namespace ricci::test {

using namespace checks;

BOOST_AUTO_TEST_SUITE(tensor_formulas)

BOOST_AUTO_TEST_CASE(inputs_go_by_position_or_by_name) {
  Session session;
  const Formula formula = session.compile("scale * x + 1", {"x", "scale"});
  BOOST_TEST(formula.input_names() == (std::vector<std::string>{"x", "scale"}));
  BOOST_TEST(reals(formula(counting({2}), 3)) == (Reals{1, 4}));
  BOOST_TEST(formula.run({{"scale", 2}, {"x", 4}}).item<int>() == 9);
  BOOST_CHECK(formula(Tensor::zeros({0}, {.dtype = DType::float32}), 0.5).dtype() == DType::float32);
  BOOST_TEST(reals(session.compile("arange(2)", {})()) == (Reals{0, 1}));
  RICCI_CHECK_FAILS(formula(1), type, "2 inputs");
  RICCI_CHECK_FAILS(formula.run({{"x", 1}}), type, "'scale' is missing");
  RICCI_CHECK_FAILS(formula.run({{"x", 1}, {"scael", 1}}), name, "'scale'");
  RICCI_CHECK_FAILS(formula(counting({2}), counting({3})), shape, "broadcast");
  RICCI_CHECK_FAILS(session.compile("x + y", {"x"}), name, "'y'");
  RICCI_CHECK_FAILS(session.compile("x", {"x", "x"}), name, "two inputs");
  RICCI_CHECK_FAILS(session.compile("1", {"not a name"}), name, "valid name");
  RICCI_CHECK_FAILS(session.compile("'text'", {})(), type, "tensor");
}

BOOST_AUTO_TEST_CASE(it_keeps_the_variables_as_they_were_and_changes_none) {
  Session session;
  Tensor offset = counting({2});
  session.set("offset", offset);
  session.eval("x = 100; shifted(v) = v + offset + x; w = ones(2)");
  const Formula formula = session.compile("w[0] += 1; x += w; shifted(x)", {"x"});
  const Tensor x = counting({2});
  BOOST_TEST(reals(formula(x)) == (Reals{102, 103}));
  BOOST_TEST(session.eval("sum(w) + x").as<double>() == 102);
  offset.fill(7);
  session = Session();
  BOOST_TEST(reals(formula(x)) == (Reals{102, 103}));
}

BOOST_AUTO_TEST_CASE(one_plan_serves_every_shape) {
  Session session;
  const Formula formula = session.compile("sum((a - b)^2 * k, axis=1)", {"a", "b", "k"});
  const core::PlanCache& plans = core::Boundary::engine(session).trunk()->plans();
  formula(Tensor::ones({5, 7}), Tensor::zeros({7}), 0.5);
  const std::size_t misses = plans.misses();
  for (const int size : {2, 3, 64, 300}) {
    BOOST_TEST(formula(Tensor::ones({size + 1, size}), Tensor::zeros({size}), 1.0 * size)
                   .equal(Tensor::full({size + 1}, size * size)));
  }
  BOOST_TEST((misses > 0 && plans.misses() == misses));
}

BOOST_AUTO_TEST_CASE(an_output_buffer_takes_no_tensor_memory) {
  constexpr std::int64_t size = 100'000;
  Session session({.max_memory = 256 << 10});
  const Tensor x = counting({size, 2});
  const Tensor output = Tensor::zeros({size, 2});
  const Formula twice = session.compile("t = x + 1; 2 * t - 2", {"x"});
  twice.run_into(output, {{"x", x}});
  BOOST_TEST(output.equal(x * 2));
  session.compile("sum(x, axis=1)", {"x"}).run_into(output.transpose()[0], {{"x", x}});
  BOOST_TEST(reals(output[-1]) == (Reals{4 * size - 3, 4 * size - 2}));
  RICCI_CHECK_FAILS(twice(x), limit, "");
}

BOOST_AUTO_TEST_CASE(any_result_can_go_into_a_buffer_that_may_be_an_input) {
  Session session;
  for (const char* source : {"x", "x.T", "x[::-1] + x", "x @ x", "sort(-x)", "ones((3, 3))", "x > 3",
                             "cumsum(x, 0)", "reshape(arange(9), (3, 3))", "concatenate((x[1:] * 2, x[:1]))",
                             "x[0] = 5; x", "softmax(x)", "broadcast_to(sum(x), (3, 3))"}) {
    const Formula formula = session.compile(source, {"x"});
    const Tensor x = counting({3, 3});
    const Tensor expected = formula(x);
    const Tensor backwards = Tensor::zeros({3, 3}, {.dtype = DType::complex128}).slice(1, {}, {}, -1);
    const Tensor columns = Tensor::zeros({3, 3}).transpose();
    for (const Tensor& output : {backwards, columns, x}) {
      formula.run_into(output, {{"x", x}});
      BOOST_TEST(output.equal(expected), source);
    }
  }
  const Formula same = session.compile("x", {"x"});
  RICCI_CHECK_FAILS(same.run_into(counting({3}), {{"x", counting({2})}}), shape, "(3,)");
  RICCI_CHECK_FAILS(same.run_into(Tensor::from_list({1}), {{"x", counting({1})}}), type, "int64");
  RICCI_CHECK_FAILS(same.run_into(counting({1}), {{"x", counting({1}).set_requires_grad()}}), value,
                    "gradient");
}

BOOST_AUTO_TEST_CASE(backward_differentiates_the_whole_program) {
  Session session;
  session.define("cube", Function([](double x) {
                           return x * x * x;
                         }).with_derivatives({[](double x) { return 3 * x * x; }}));
  session.eval("w = [1.0, 10.0]");
  const Formula formula = session.compile(
      "for i in range(2) { if x[i] > 2 { x[i] = cube(x[i]) } }; x @ w + grad(t -> t^2)(x[0])", {"x"});
  const Tensor x = Tensor::from_list({1.0, 3.0}, {.requires_grad = true});
  const Tensor result = formula(x * 1);
  BOOST_TEST(session.compile("1.5", {"x"})(x).requires_grad());
  session = Session();
  result.backward();
  result.backward();
  BOOST_TEST(result.item<double>() == 273);
  BOOST_TEST(reals(x.grad().value()) == (Reals{6, 540}));
}

BOOST_AUTO_TEST_CASE(it_can_be_stopped_and_leaves_nothing_behind) {
  Session session;
  const Formula formula = session.compile("y = x + 1; while n > 0 { y = y + 1 }; y", {"x", "n"});
  const std::size_t before = session.memory().live;
  const Limits limits{.deadline = after(std::chrono::milliseconds(2))};
  BOOST_CHECK_THROW(static_cast<void>(formula.run({{"x", counting({1000})}, {"n", 1}}, limits)),
                    DeadlineExceeded);
  BOOST_TEST(formula(1, 0).item<int>() == 2);
  BOOST_TEST(session.memory().live == before);
}

BOOST_AUTO_TEST_CASE(many_threads_call_it_at_once) {
  Session session;
  session.eval("W = 2 * eye(8); layer(x) = relu(x @ W)");
  const Formula formula = session.compile("y = layer(x); y[0] += k; y", {"x", "k"});
  const auto work = [&](int number) {
    bool is_right = true;
    for (int rows = 1; rows < 40; ++rows) {
      is_right =
          is_right && formula(Tensor::ones({rows, 8}), number).sum().item<int>() == 16 * rows + 8 * number;
    }
    return is_right;
  };
  BOOST_TEST(successes_on_threads(6, work) == 6);
}

BOOST_AUTO_TEST_CASE(small_calls_are_replayed_with_the_evaluators_bits) {
  Session session;
  session.eval("offset = [1, 2, 3]");
  for (const char* source :
       {"a * k + b", "sum((a - b)^2)", "a.T", "sin(a) / offset + arange(4)[:, None]", "softmax(a * b)",
        "float16(a) * float16(b)", "std(a, axis=0) > k", "a[:, :, None] - b[:, None]"}) {
    const Formula formula = session.compile(source, {"a", "b", "k"});
    int replayed = 0;
    for (std::uint64_t turn = 0; turn < 24; ++turn) {
      const TensorOptions options{.dtype = turn % 2 == 0 ? DType::float32 : DType::float64};
      const Vars inputs{{"a", Tensor::random({4, 3}, options, turn)},
                        {"b", Tensor::random({5, 3}, options, turn + 99).slice(0, 1, {})},
                        {"k", turn < 12 ? 0.25 : -1.0}};
      replayed += detail::try_replay(formula, inputs) ? 1 : 0;
      BOOST_TEST(have_same_bits(formula.run(inputs), session.eval(source, {.variables = inputs})), source);
    }
    BOOST_TEST((replayed > 0 || mentions(source, "softmax") || mentions(source, "std")), source);
  }
}

BOOST_AUTO_TEST_CASE(what_looks_at_elements_or_has_effects_is_never_replayed) {
  int prints = 0;
  Session session({.print = [&](std::string_view /*text*/) { ++prints; }});
  const Vars inputs{{"a", Tensor::from_list({1, 2})}};
  for (const char* source : {"print(1); a", "a + rand(2)", "7 // a", "t = a[a]; a", "t = inv(diag(a)); a",
                             "if a[0] > 0 { a } else { -a }", "a + (clock() < 0)", "(a, a)", "3"}) {
    const Formula formula = session.compile(source, {"a"});
    for (int turn = 0; turn < 6; ++turn) {
      BOOST_TEST(!detail::try_replay(formula, inputs), source);
    }
  }
  BOOST_TEST(prints == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
