// Options, the caller's variables, and what evaluations and Sessions do not share.
#include <atomic>
#include <map>

#include "tests/session/async/concurrency.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

using Kind = Error::Kind;

/// Knows `price`, fails on `broken`, and counts the questions.
struct LazyVars final : IVars {
  [[nodiscard]] std::optional<Input> find(std::string_view name) const override {
    ++asked[std::string(name)];
    if (name == "broken") {
      throw std::runtime_error("the database is down");
    }
    return name == "price" ? std::optional<Input>(2.5) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::string> names() const override { return {"price"}; }

  mutable std::map<std::string, int> asked;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(isolation, Concurrency)

BOOST_AUTO_TEST_CASE(a_map_lies_over_the_variables_of_the_session) {
  session.eval("k = 2; x = 100; scaled(y) = k * y");
  const Vars variables{{"x", 3}, {"k", 10}, {"w", Tensor::ones({2})}, {"name", "text"}, {"sum", 1}};
  BOOST_TEST(isolated("(x, k, scaled(x), sum(w) + sum, name)", variables) == "(3, 10, 6, 3.0, 'text')");
  BOOST_TEST(isolated("f() = x; f()", variables) == "3");
  BOOST_TEST(isolated("x") == "100");
  BOOST_CHECK(error_of("w").kind() == Kind::name);
}

BOOST_AUTO_TEST_CASE(a_lazy_lookup_is_asked_once_for_what_is_used) {
  const auto lazy = std::make_shared<LazyVars>();
  const char* source = "own = 0; for i in range(3) { own += price }; if False { unused }; own";
  BOOST_TEST(shown(source, {.variables = lazy}) == "7.5");
  BOOST_CHECK((lazy->asked == std::map<std::string, int>{{"price", 1}, {"range", 1}}));
  BOOST_TEST(start("sum(arange(5e6)) * 0 + price", {.variables = lazy}).get().str() == "2.5");
  BOOST_TEST(lazy->asked["price"] == 2);
  BOOST_TEST(error_of("prise", {.variables = lazy}).report().find("'price'") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_failed_lookup_is_an_error_at_the_name) {
  const auto lazy = std::make_shared<LazyVars>();
  const Error error = error_of("1\nvmap(x -> x + broken)([1, 2])", {.variables = lazy});
  BOOST_TEST(error.what() == "broken: the database is down");
  BOOST_TEST(error.position()->line == 2);
  BOOST_TEST(lazy->asked["broken"] == 1);
}

BOOST_AUTO_TEST_CASE(what_an_isolated_evaluation_changes_ends_with_it) {
  session.eval("n = 1; t = realize([1, 2] * 1); d = dict(a=(1, 2), s='x'); f() = n");
  const Tensor given = Tensor::zeros({2});
  const char* source =
      "n += 1; t[0] = 9; d.a += (3,); d.s += 'y'; w[0] = 5; fresh = 1; (n, t, d.a, d.s, w, f())";
  for (int turn = 0; turn < 2; ++turn) {
    BOOST_TEST(json(source, {.variables = Vars{{"w", given}}}) ==
               R"([2, [9, 2], [1, 2, 3], "xy", [5.0, 0.0], 1])");
  }
  BOOST_TEST(json("(n, t, d.a, d.s)") == R"([1, [1, 2], [1, 2], "x"])");
  BOOST_TEST(given.equal(Tensor::zeros({2})));
  BOOST_CHECK(error_of("fresh").kind() == Kind::name);
}

BOOST_AUTO_TEST_CASE(a_function_is_the_same_by_any_way_to_it) {
  session.eval("f(x) = x; g(x) = x; alias = f; model = dict(activation=f)");
  BOOST_TEST(isolated("(alias == f, model.activation == f, f == g)") == "(True, True, False)");
}

BOOST_AUTO_TEST_CASE(imports_and_seeds_end_with_it_too) {
  TemporaryFolder folder;
  folder.write("part.ric", "helper(x) = x + 1");
  Concurrency other({.allow_files = true});
  const auto script = [&](const char* text) { return Script{"main.ric", text, folder.path()}; };
  other.session.eval(script("fn prepare() { import 'part.ric' }"));
  const std::size_t live = other.session.memory().live;
  BOOST_TEST(other.isolated(script("import 'part.ric'; helper(1)")) == "2");
  BOOST_TEST(other.isolated("prepare(); helper(2)") == "3");
  BOOST_CHECK(other.error_of("helper").kind() == Kind::name);
  BOOST_TEST(other.session.memory().live == live);

  const std::string first = shown("seed(1); rand()");
  session.eval("seed(1)");
  BOOST_TEST(isolated("seed(1); rand()") == first);
  BOOST_TEST(isolated("rand()") != first);
  BOOST_TEST(shown("rand()") == first);
}

BOOST_AUTO_TEST_CASE(results_are_finished_and_deaf_to_the_host) {
  std::vector<double> blob{1, 2, 3};
  const Vars variables{{"x", Tensor::from_blob(blob.data(), DType::float64, {3})}};
  const Value value = start("(x, x[1:], x * 2, () -> x)", {.variables = variables}).get();
  blob.assign(3, 0);
  session.set("v", value);
  BOOST_TEST(json("(v[0], v[1], v[2], v[3]())") ==
             "[[1.0, 2.0, 3.0], [2.0, 3.0], [2.0, 4.0, 6.0], [1.0, 2.0, 3.0]]");
  BOOST_CHECK_THROW(start("arange(3)[[0, 7]]").get(), Error);
}

BOOST_AUTO_TEST_CASE(a_symbolic_result_is_a_value) {
  session.eval("sym x; p = x^3");
  const Value slope = start("diff(a * p, x)", {.variables = Vars{{"a", 2}}}).get();
  BOOST_CHECK(slope.kind() == Value::Kind::formula);
  BOOST_TEST(slope.str() == "6 * x^2");
  BOOST_TEST(isolated("float(subs(slope, x=2))", {{"slope", slope}}) == "24.0");
}

BOOST_AUTO_TEST_CASE(a_parsed_program_serves_many_evaluations) {
  const NodeExpr program = session.parse("y = x * 2; y");
  BOOST_TEST(isolated(program, {{"x", 1}}) == "2");
  BOOST_TEST(start(program, {.variables = Vars{{"x", 4}}}).get().str() == "8");
}

BOOST_AUTO_TEST_CASE(print_goes_where_the_evaluation_says) {
  std::string common;
  std::string own;
  Concurrency other({.print = [&](std::string_view text) { common += text; }});
  const auto collect = [&](std::string_view text) { own += text; };
  other.session.eval("print(1)", {.print = collect});
  other.start("print(2)", {.variables = Vars(), .print = collect}).get();
  other.session.eval("print(3)");
  other.start("print(4)").get();
  BOOST_TEST(own == "1\n2\n");
  BOOST_TEST(common == "3\n4\n");
}

BOOST_AUTO_TEST_CASE(the_options_bind_every_evaluation) {
  BOOST_CHECK(error_from([] { Session({.device = "abacus"}); }).kind() == Kind::value);
  Concurrency small({.threads = 1, .max_memory = 1 << 20});
  const auto kind_of = [&](const char* source, const Vars& variables) {
    return error_from([&] { small.start(source, {.variables = variables}).get(); }).kind();
  };
  BOOST_CHECK(kind_of("sort(arange(1e6))", {}) == Kind::limit);
  BOOST_CHECK(kind_of("x", {{"x", Tensor::random({1 << 18})}}) == Kind::limit);
  BOOST_CHECK(kind_of("load('x.npy')", {}) == Kind::file);
  const char* source = "sum(sin(arange(3e6)))";
  BOOST_TEST(small.start(source).get().as<double>() == session.eval(source).as<double>());
}

BOOST_AUTO_TEST_CASE(what_the_host_made_grows_within_the_cap) {
  Session small({.max_memory = 1 << 20});
  small.define("made", [] { return Value::dict({{"text", "a"}, {"items", Value::tuple({})}}); });
  small.set("bound", Value("a"));
  for (const char* source : {"d = made(); for i in range(4000) { d.text += 'x' * 1000 }",
                             "d = made(); for i in range(400) { d.items += (1,) * 1000 }",
                             "d = made(); for i in range(40000) { d[str(i)] = 1 }",
                             "for i in range(4000) { bound += 'x' * 1000 }"}) {
    BOOST_CHECK_MESSAGE(error_from([&] { small.eval(source); }).kind() == Kind::limit, source);
    small.set("d", 0);
  }
}

BOOST_AUTO_TEST_CASE(cycles_are_freed_however_an_evaluation_ends) {
  session.eval(
      "fn cyclic(then) { held = realize(arange(1000) * 2); again() = (again, held); then(); again }");
  session.define("throws", [] { throw std::runtime_error("host"); });
  session.eval("kept = cyclic(() -> 0); kept()");
  const std::size_t live = session.memory().live;
  const auto refuse = [](std::string_view) { throw std::domain_error("host"); };
  for (const SharedVars& variables : {SharedVars(), SharedVars(Vars())}) {
    const EvalOptions options{.variables = variables, .print = refuse};
    session.eval("(cyclic(() -> 0), kept, kept())", options);
    BOOST_TEST(session.memory().live == live);
    BOOST_CHECK_THROW(session.eval("cyclic(() -> error('no'))", options), Error);
    BOOST_CHECK_THROW(session.eval("cyclic(throws)", options), Error);
    BOOST_CHECK_THROW(session.eval("cyclic(print)", options), std::domain_error);
    BOOST_CHECK_THROW(start("cyclic(print)", options).get(), std::domain_error);
    BOOST_TEST(memory_returns_to(live));
  }
}

BOOST_AUTO_TEST_CASE(many_callers_share_every_kind_of_variable) {
  session.eval(R"(
    deferred = arange(64.0) * 2
    model = dict(w=deferred + 1, names=('a', ('b', 'c')), f=x -> x + deferred[1])
    fn adder(n, shift=[1, 1]) { add(x) = if x > 0 { add(x - 1) + 1 } else { n + sum(shift) }; add }
    add = adder(3); slope = grad(x -> sum(x^2)); sym s; formula = s^2; version = (0, 0))");
  const NodeExpr program = session.parse(R"(
    assert(version[0] == version[1])
    model.w[0] = id; model.names += (str(id),); deferred += 1
    parts = (model.w[0], model.f(id) - 2, add(id) - 5, slope([id / 2])[0], subs(diff(formula, s), s=id / 2))
    int(sum(map(float, parts)) + deferred[0] - 1) + int(model.names[2]))");
  std::atomic<int> wrong = 0;
  const auto call = [&](int first) {
    for (int id = first; id < first + 25; ++id) {
      const EvalOptions options{.variables = Vars{{"id", id}}};
      const Value result = id % 2 == 0 ? session.eval(program, options) : start(program, options).get();
      wrong += result.as<int>() != 6 * id ? 1 : 0;
    }
  };
  std::vector<std::future<void>> callers;
  for (int first = 0; first < 100; first += 25) {
    callers.push_back(std::async(std::launch::async, call, first));
  }
  for (int turn = 0; turn < 25; ++turn) {
    session.eval("version[0] += 1; deferred = arange(64.0) * 2; model.w[1] += 1; version[1] += 1");
    session.set("unused", turn);
  }
  for (std::future<void>& caller : callers) {
    caller.get();
  }
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(separate_sessions_share_nothing) {
  Concurrency other({.max_memory = 1 << 20});
  const std::string first = shown("seed(1); rand()");
  session.eval("seed(1); mine = realize(arange(1e6) * 2); mean(x) = 0; sym v[n]");
  const std::size_t live = session.memory().live;
  std::stop_source stop;
  std::future<Value> busy = other.start("held = 1; began(); while True {}", {.stop = stop.get_token()});
  other.began.acquire();
  BOOST_TEST(session.memory().live == live);
  BOOST_CHECK(error_of("held").kind() == Kind::name);
  stop.request_stop();
  BOOST_CHECK_THROW(busy.get(), Cancelled);

  BOOST_TEST(other.shown("seed(2); rand(); sym v[3]; (float(mean([1, 3])), v.shape)") == "(2.0, (3,))");
  BOOST_CHECK(other.error_of("mine").kind() == Kind::name);
  BOOST_TEST(shown("rand()") == first);
  other.session.set("copy", session.eval("mine[:2]"));
  other.session.eval("copy[0] = 7");
  BOOST_TEST(shown("(float(mine[0]), v.shape)") == "(0.0, (n,))");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
