#include "tests/session/async/concurrency.hpp"

namespace ricci::test {
namespace {

using Kind = Error::Kind;

struct HostFunctions : Concurrency {
  HostFunctions() {
    const Function curvature = [](double x) { return 6 * x; };
    const Function slope = Function([](double x) { return 3 * x * x; }).with_derivatives({curvature});
    session.define("cube", Function([](double x) { return x * x * x; }).with_derivatives({slope}));
    session.define("times", Function([](double a, double b) { return a * b; })
                                .with_derivatives({[](double /*a*/, double b) { return b; },
                                                   [](double a, double /*b*/) { return a; }}));
  }

  /// In place, and isolated on the Session's threads.
  void check_close(const std::string& source, const std::string& expected) {
    const std::string comparison = "bool(allclose(" + source + ", " + expected + "))";
    BOOST_TEST(shown(comparison) == "True", source);
    BOOST_TEST(start(comparison).get().as<bool>(), source);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(host_functions, HostFunctions)

BOOST_AUTO_TEST_CASE(arguments_and_results_take_the_declared_types) {
  int calls = 0;
  session.define("touch", [&] { ++calls; });
  session.define("label", [](const std::string& text, int n, bool loud) {
    return text + std::to_string(n) + (loud ? "!" : "");
  });
  session.define("doubled", [](const Tensor& x) { return x * 2; });
  session.define("count", [](std::span<const Value> all) { return all.size(); });
  session.define("second", [](const Value& all, const std::stop_token&) { return all[1]; });
  BOOST_TEST(
      json("(touch(), label('a', 1, True), doubled([1, 2]), count(), count(1, 'a'), second((1, 'b')))") ==
      R"([null, "a1!", [2, 4], 0, 2, "b"])");
  BOOST_TEST(calls == 1);
  BOOST_TEST(shown("map(cube, (1, 2))") == "(1.0, 8.0)");
}

BOOST_AUTO_TEST_CASE(a_signature_names_parameters_and_gives_defaults) {
  session.define("price(symbol, days=2)",
                 [](const std::string& symbol, int days) { return symbol + std::to_string(days); });
  BOOST_TEST(shown("(price('a'), price(days=3, symbol='b'))") == "('a2', 'b3')");
  const Function one = [](double x) { return x; };
  BOOST_CHECK(error_from([&] { session.define("f(a, b)", one); }).kind() == Kind::type);
  for (const char* signature : {"", "2f", "f(x", "f(x) = 1; g(x)", "f(x) = y"}) {
    BOOST_CHECK_THROW(session.define(signature, one), Error);
  }
}

BOOST_AUTO_TEST_CASE(a_function_of_reals_works_on_each_element_once) {
  BOOST_TEST(json("times([[1], [2]], [1, 10])") == "[[1.0, 10.0], [2.0, 20.0]]");
  BOOST_TEST(shown("cube(zeros((0, 2))).shape") == "(0, 2)");
  int calls = 0;
  session.define("counted", [&](double x) { return x + 0 * ++calls; });
  BOOST_TEST(start("int(sum(counted(arange(1000))))").get().as<int>() == 499500);
  BOOST_TEST(calls == 1000);
  BOOST_CHECK(error_of("times([1, 2], [1, 2, 3])").kind() == Kind::shape);
  for (const char* source : {"cube('a')", "cube(1j)", "sym s; cube(s)", "cube()", "cube(1, 2)"}) {
    BOOST_CHECK_MESSAGE(error_of(source).kind() == Kind::type, source);
  }
}

BOOST_AUTO_TEST_CASE(the_host_may_keep_and_change_its_arguments) {
  std::vector<double> blob{1, 2};
  Value kept;
  session.set("x", Tensor::from_blob(blob.data(), DType::float64, {2}));
  session.define("keep", [&](const Value& value, Tensor tensor) {
    kept = value;
    tensor.fill(0);
  });
  BOOST_TEST(json("y = realize(x * 2); keep((x, y), y); y[0] = 5; y") == "[5.0, 4.0]");
  blob[0] = 9;
  BOOST_TEST(kept.json() == "[[1.0, 2.0], [2.0, 4.0]]");
}

BOOST_AUTO_TEST_CASE(failures_have_a_kind_a_message_and_the_place_of_the_call) {
  session.define("standard", [](double) -> double { throw std::out_of_range("too far"); });
  session.define("own", [] { throw Error(Kind::file, "no such quote"); });
  session.define("odd", [] { throw 1; });
  session.define("whole", [](int n) { return n; });
  session.define("echo", [](const Value& value) { return value; });
  const Error error = error_from([&] { start("1\n2 + standard([1])").get(); });
  BOOST_CHECK(error.kind() == Kind::value);
  BOOST_TEST(error.what() == "standard: too far");
  BOOST_TEST(error.position()->line == 2);
  BOOST_TEST(error.position()->column == 5);
  BOOST_CHECK(error_of("own()").kind() == Kind::file);
  BOOST_TEST(error_of("map(i -> own(), (1,))").position()->column == 10);
  BOOST_CHECK(error_of("odd()").kind() == Kind::value);
  BOOST_CHECK(error_of("whole(1.5)").kind() == Kind::type);
  BOOST_CHECK(error_of("whole(2^40)").kind() == Kind::value);
  BOOST_CHECK(error_of("echo(x -> x)").kind() == Kind::type);
}

BOOST_AUTO_TEST_CASE(derivatives_nest_as_far_as_they_are_given) {
  check_close("grad(cube)(2.0)", "12");
  check_close("grad(grad(x -> x * cube(x)))(2.0)", "48");
  check_close("grad(x -> times(x, sin(x)))(1.0)", "sin(1) + cos(1)");
  check_close("grad(a -> sum(times(a, [1, 2])))(5.0)", "3");
  check_close("grad(a -> sum(times(a, [[1], [2]])))([5.0, 6.0])", "[3, 3]");
  check_close("jvp(cube, ([1.0, 2.0],), ([1.0, 10.0],))[1]", "[3, 120]");
  check_close("hessian(x -> sum(cube(x)) * x[0])([1.0, 2.0])", "[[12, 12], [12, 12]]");
  check_close("grad(cube)(float32(2))", "12");
  BOOST_CHECK(error_of("grad(grad(grad(cube)))(2.0)").kind() == Kind::type);

  session.define("opaque", [](double x) { return x; });
  BOOST_CHECK(error_of("grad(opaque)(1.0)").kind() == Kind::type);
  check_close("grad(x -> x * opaque(detach(x)))(3.0)", "3");
}

BOOST_AUTO_TEST_CASE(derivatives_work_under_vmap_jacobian_and_minimize) {
  check_close("vmap(cube)([1, 2])", "[1, 8]");
  check_close("vmap(grad(cube))([1.0, 2.0])", "[3, 12]");
  check_close("grad(x -> sum(vmap(cube)(x)))([1.0, 2.0])", "[3, 12]");
  check_close("jacobian(cube)([1.0, 2.0])", "[[3, 0], [0, 12]]");
  check_close("jacobian(x -> cube(x * [1, 2, 3]))(1.0)", "[3, 24, 81]");
  check_close("minimize(x -> cube(x) - 12 * x, 1.0).x", "2");
  check_close("find_root(x -> cube(x) - 27, 2.0).x", "3");
}

BOOST_AUTO_TEST_CASE(a_function_of_tensors_gives_its_jacobian) {
  const Tensor matrix = Tensor::from_list({{1., 2., 3.}, {4., 5., 6.}});
  const Function apply = [=](const Tensor& x) { return matrix.matmul(x); };
  session.define("apply", apply.with_derivatives({[=](const Value&) { return matrix.clone(); }}));
  session.define("wrong", apply.with_derivatives({[=](const Value&) { return matrix.transpose(); }}));
  check_close("jacobian(apply)([1.0, 0.0, 0.0])", "[[1, 2, 3], [4, 5, 6]]");
  check_close("grad(x -> sum(apply(x)^2))([1.0, 0.0, 0.0])", "[34, 44, 54]");
  BOOST_CHECK(error_of("jacobian(wrong)([1.0, 0.0, 0.0])").kind() == Kind::shape);
}

BOOST_AUTO_TEST_CASE(a_deferred_function_holds_no_thread) {
  Concurrency single({.threads = 1});
  std::future<Value> waiting = single.start("gate() + 1");
  single.began.acquire();
  BOOST_TEST(single.start("2").get().as<int>() == 2);
  const Completion<Value> again = single.gate;
  single.open_gate(4);
  again(nullptr, 100);
  BOOST_TEST(waiting.get().as<int>() == 5);
}

BOOST_AUTO_TEST_CASE(a_deferred_call_may_fail_be_dropped_or_be_left) {
  std::future<Value> failing = start("gate()");
  began.acquire();
  std::exchange(gate, nullptr)(std::make_exception_ptr(std::runtime_error("no")), {});
  BOOST_TEST(error_from([&] { failing.get(); }).what() == "gate: no");

  std::future<Value> dropped = start("gate()");
  began.acquire();
  gate = nullptr;
  BOOST_TEST(error_from([&] { dropped.get(); }).what() ==
             "gate: the host dropped the call without an answer");

  std::stop_source stop;
  std::future<Value> left = start("gate()", {.stop = stop.get_token()});
  began.acquire();
  stop.request_stop();
  BOOST_CHECK_THROW(left.get(), Cancelled);
  open_gate(1);
}

BOOST_AUTO_TEST_CASE(a_plain_function_can_follow_the_stop) {
  session.define("spin", [](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      std::this_thread::yield();
    }
  });
  BOOST_CHECK_THROW(session.eval("spin()", {.deadline = after(std::chrono::milliseconds(5))}),
                    DeadlineExceeded);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
