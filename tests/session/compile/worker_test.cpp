#include <future>
#include <semaphore>

#include "tests/session/checks.hpp"

namespace ricci::test {
namespace {

using namespace checks;
using Names = std::vector<std::string>;

Names names_of(const Outputs& outputs) {
  Names names;
  for (const auto& [name, tensor] : outputs) {
    names.push_back(name);
  }
  return names;
}

/// The kind of the failure, if any, and the outputs.
using Ending = std::pair<std::optional<Kind>, Outputs>;

std::future<Ending> started(const Worker& worker, const Vars& inputs, const Limits& limits = {}) {
  const auto promise = std::make_shared<std::promise<Ending>>();
  worker.start(inputs, limits, [promise](const std::exception_ptr& failure, Outputs outputs) {
    try {
      if (failure) {
        std::rethrow_exception(failure);
      }
      promise->set_value({std::nullopt, std::move(outputs)});
    } catch (const Error& error) {
      promise->set_value({error.kind(), {}});
    }
  });
  return promise->get_future();
}

struct Models {
  std::string printed;
  Session session{{.threads = 2, .print = [this](std::string_view text) { printed += text; }}};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(workers, Models)

BOOST_AUTO_TEST_CASE(inputs_have_names_and_defaults) {
  session.eval("f(x, model, shift=1) = model * x + shift");
  Worker worker(session, "f");
  BOOST_TEST(worker.input_names() == (Names{"x", "model", "shift"}));
  const Tensor x = counting({2});
  BOOST_TEST(reals(worker.execute({{"model", 2}, {"x", x}}).front()) == (Reals{1, 3}));
  RICCI_CHECK_FAILS(worker.execute(x), type, "'model' is missing");
  worker.set_default("model", 3);
  worker.set_default("shift", x);
  BOOST_TEST(reals(worker.execute(x)["output"]) == (Reals{0, 4}));
  BOOST_TEST(reals(worker.execute({{"x", x}, {"shift", 0}}).front()) == (Reals{0, 3}));
  worker.set_default("x", 1);
  BOOST_TEST(reals(worker.execute({}, {}).front()) == (Reals{3, 4}));
  RICCI_CHECK_FAILS(worker.execute({{"shfit", 0}}), name, "'shift'");
  RICCI_CHECK_FAILS(worker.set_default("y", 0), name, "'y'");
  RICCI_CHECK_FAILS(Worker(session, "() -> 1").execute(x), type, "no named input");
  RICCI_CHECK_FAILS(Worker(session, "1"), type, "function");
  RICCI_CHECK_FAILS(Worker(session, "sin"), type, "built-in");
}

BOOST_AUTO_TEST_CASE(outputs_have_names_and_elements_of_their_own) {
  const Tensor x = counting({2});
  const auto outputs = [&](const char* function, Names names = {}) {
    return Worker(session, function, std::move(names)).execute(x);
  };
  BOOST_TEST(names_of(outputs("x -> (x, 1)")) == (Names{"output0", "output1"}));
  BOOST_TEST(outputs("x -> (x, 1)", {"same", "one"})["one"].item<int>() == 1);
  BOOST_TEST(names_of(outputs("x -> dict(b=x, a=x)")) == (Names{"b", "a"}));
  BOOST_TEST(names_of(outputs("x -> dict(b=x, note='text', a=x)", {"a", "b"})) == (Names{"a", "b"}));
  RICCI_CHECK_FAILS(outputs("x -> x")["other"], name, "'other'");
  RICCI_CHECK_FAILS(outputs("x -> dict(a=x)", {"b"}), name, "'b'");
  RICCI_CHECK_FAILS(outputs("x -> (x, x)", {"a"}), type, "2 outputs");
  RICCI_CHECK_FAILS(outputs("x -> (x, x)", {"a", "a"}), name, "two outputs");
  RICCI_CHECK_FAILS(outputs("x -> 'text'"), type, "not a tensor");
  RICCI_CHECK_FAILS(outputs("x -> ()").front(), name, "no outputs");

  session.eval("w = [5.0, 6.0]");
  const Worker worker(session, "x -> { let y = x + 1; (x, w, y, y, y[::-1]) }");
  session.eval("w[0] = 0");
  for (int turn = 0; turn < 2; ++turn) {
    Reals sums;
    for (auto [name, tensor] : worker.execute(x)) {
      sums.push_back(tensor.sum().item<double>());
      tensor.fill(0);
    }
    BOOST_TEST(sums == (Reals{1, 11, 3, 3, 3}));
  }
}

BOOST_AUTO_TEST_CASE(prepare_infers_shapes_and_prints_nothing) {
  session.eval(
      "E = ones((10, 4), float32); fn f(ids, n=2) { print('run'); dict(rows=E[ids], best=argmax(E[ids], 1) "
      "// n) }");
  Worker worker(session, "f");
  const TensorSpecs expected{{"rows", {{3, 4}, DType::float32}}, {"best", {{3}, DType::int64}}};
  BOOST_CHECK(worker.prepare({{"ids", {{3}, DType::int32}}}) == expected);
  BOOST_CHECK(worker.prepare({{"ids", {{3}, DType::int32}}, {"n", {{}, DType::int64}}}) == expected);
  BOOST_TEST(printed.empty());
  worker.execute(Tensor::from_list({1}));
  BOOST_TEST(printed == "run\n");
  RICCI_CHECK_FAILS(worker.prepare({}), type, "'ids' is missing");
  RICCI_CHECK_FAILS(worker.prepare({{"ids", {{-1}}}}), shape, "-1");
  RICCI_CHECK_FAILS(worker.prepare({{"ids", {{1L << 45}}}}), limit, "");

  Worker same(session, "x -> x");
  for (const DType dtype : every_dtype) {
    for (const Extents& shape : {Extents{}, Extents{0, 0}, Extents{2, 3}, Extents{2, 3, 3}}) {
      BOOST_CHECK((same.prepare({{"x", {shape, dtype}}}).at("output") == TensorSpec{shape, dtype}));
    }
  }
  Worker picky(session, "x -> { assert(all(x < 0)); x }");
  RICCI_CHECK_FAILS(picky.prepare({{"x", {{2}}}}), value, "prepare_on");
  BOOST_TEST(picky.prepare_on({{"x", Tensor::full({2}, -1)}}).at("output").shape == Extents{2});
}

BOOST_AUTO_TEST_CASE(repeated_executions_take_no_new_memory) {
  session.eval("seed(1); W = randn(256, 256); K = randn(8, 4, 3, 3)");
  const std::vector<std::pair<const char*, Extents>> models{
      {"x -> softmax(relu(x @ W) @ W.T)", {200, 256}},
      {"x -> max_pool2d(relu(conv2d(x, K, padding=1)), 2)", {2, 4, 48, 48}},
      {"x -> (sort(x), argsort(x, 0), cumsum(x), median(x))", {60, 500}},
      {"x -> (solve(x, W), cholesky(x @ x.T + eye(256)), slogdet(x)[1])", {256, 256}},
      {"x -> grad(v -> sum(tanh(v @ W)^2))(x)", {64, 256}},
      {"x -> { for i in range(5) { x[1:] = x[1:] + sin(x[:-1]) }; x }", {30'000}},
      {"x -> sum(exp(x) * x)", {2'200'000}},
      {"x -> x + 1", {3}}};
  for (const auto& [function, shape] : models) {
    Worker worker(session, function);
    worker.prepare({{"x", {shape}}});
    const WorkerMemory prepared = worker.memory();
    BOOST_TEST((prepared.live == 0 && prepared.reserved > 0), function);
    const Tensor x = Tensor::random_normal(shape, {}, 2);
    Outputs outputs;
    for (int turn = 0; turn < 2; ++turn) {
      outputs = worker.execute(x);
      outputs = started(worker, {{"x", x}}).get().second;
    }
    BOOST_TEST(outputs.size() > 0, function);
    BOOST_TEST(worker.memory().allocations == prepared.allocations, function);
  }
}

BOOST_AUTO_TEST_CASE(its_memory_is_the_sessions_and_is_given_back) {
  Session small({.max_memory = 1 << 20});
  small.eval("1");
  const std::size_t before = small.memory().live;
  Tensor kept;
  {
    Worker worker(small, "n -> arange(n) * 2.0");
    kept = worker.execute({{"n", 10'000}}).front();
    worker.execute({{"n", 20'000}});
    BOOST_TEST((worker.memory().live >= 80'000 && worker.memory().reserved >= 160'000));
    RICCI_CHECK_FAILS(worker.execute({{"n", 1'000'000}}), limit, "");
    worker.reset_allocator();
    BOOST_TEST((worker.memory().live >= 80'000 && worker.memory().reserved == 0));
    BOOST_TEST(worker.execute({{"n", 20'000}}).front().size() == 20'000);
  }
  BOOST_TEST(kept.at<int>({-1}) == 19'998);
  BOOST_TEST(small.memory().live >= before + 80'000);
  kept.dispose();
  BOOST_TEST(small.memory().live == before);
}

BOOST_AUTO_TEST_CASE(a_profile_has_a_snapshot_for_each_statement) {
  session.eval("fn f(x) {\n  a = realize(x + 1)\n  b = realize(sum(sort(a)))\n  del a\n  b * x\n}");
  Worker worker(session, "f");
  const MemoryReport report = worker.profile({{"x", counting({1 << 17})}});
  Extents lines;
  Extents live;
  for (const MemoryReport::Snapshot& snapshot : report.snapshots) {
    lines.push_back(static_cast<std::int64_t>(snapshot.line));
    live.push_back(static_cast<std::int64_t>(snapshot.live >> 20));
  }
  BOOST_TEST_REQUIRE(lines == (Extents{2, 3, 4, 5, 0}), report.str());
  BOOST_TEST(live == (Extents{1, 1, 0, 0, 1}), report.str());
  BOOST_TEST(report.snapshots[1].peak >= 2 << 20);
  BOOST_TEST(report.snapshots[2].statement == "del a");
  BOOST_TEST(mentions(report.str(), "a = realize(x + 1)"));
}

BOOST_AUTO_TEST_CASE(executions_are_cancelled_by_limits_and_by_destruction) {
  std::counting_semaphore<> running(0);
  session.define("begun", [&] { running.release(); });
  auto worker = std::make_unique<Worker>(session, "n -> { begun(); while n > 0 {}; n }");
  std::stop_source stop;
  std::future<Ending> stopped = started(*worker, {{"n", 1}}, {.stop = stop.get_token()});
  std::future<Ending> abandoned = started(*worker, {{"n", 1}});
  running.acquire();
  running.acquire();
  stop.request_stop();
  BOOST_CHECK(stopped.get().first == Kind::cancelled);
  BOOST_CHECK_THROW(worker->execute({{"n", 1}}, {.deadline = after({})}), DeadlineExceeded);
  BOOST_CHECK_THROW(worker->prepare({{"n", {{}}}}, {.stop = stop.get_token()}), Cancelled);
  BOOST_CHECK(started(*worker, {{"m", 1}}).get().first == Kind::name);
  BOOST_TEST(started(*worker, {{"n", -4}}).get().second.front().item<int>() == -4);
  worker.reset();
  BOOST_CHECK(abandoned.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
  BOOST_CHECK(abandoned.get().first == Kind::cancelled);
}

BOOST_AUTO_TEST_CASE(threads_share_it_after_its_session_has_ended) {
  session.eval("W = 2 * eye(8)");
  const Worker worker(session, "bias = ones(8); x -> x @ W + bias");
  session = Session();
  const auto work = [&](int number) {
    bool is_right = true;
    for (int turn = 0; turn < 20; ++turn) {
      const Tensor x = Tensor::full({3, 8}, number);
      const Outputs outputs = turn % 2 == 0 ? worker.execute(x) : started(worker, {{"x", x}}).get().second;
      is_right = is_right && outputs.front().equal(2 * x + 1);
    }
    return is_right;
  };
  BOOST_TEST(successes_on_threads(4, work) == 4);
  BOOST_TEST(worker.memory().live == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
