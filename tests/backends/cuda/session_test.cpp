#include "ricci/ricci.hpp"
#include "tests/backends/cuda/rig.hpp"

namespace ricci::test {
namespace {

bool mentions(const std::string& message, std::string_view part) {
  return message.find(part) != std::string::npos;
}

/// Plain `cuda` on a machine without a GPU.
std::string missing_device() {
  return gpu_count() == 0 ? "cuda" : "cuda:" + std::to_string(gpu_count());
}

}  // namespace

BOOST_AUTO_TEST_SUITE(missing_gpu)

BOOST_AUTO_TEST_CASE(moving_to_it_is_an_error_that_leaves_the_session_usable) {
  Session session;
  session.set("missing", missing_device());
  session.eval("x = arange(4)");
  const std::string message = failure(Error::Kind::device, [&] { session.eval("x = to(x, missing)"); });
  BOOST_TEST((mentions(message, "CUDA") || mentions(message, "cuda")), message);
  BOOST_TEST(session.eval("x.device").str() == "cpu");
  BOOST_TEST(session.eval("sum(x)").tensor().item<int>() == 6);
  BOOST_TEST(session.eval("len(devices())").tensor().item<int>() == 1 + gpu_count());
}

BOOST_AUTO_TEST_CASE(a_session_cannot_start_on_it) {
  const std::string message = failure(Error::Kind::device, [] { Session({.device = missing_device()}); });
  BOOST_TEST((mentions(message, "CUDA") || mentions(message, "cuda")), message);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(device)

BOOST_AUTO_TEST_CASE(a_session_makes_tensors_on_its_device_and_moves_them) {
  Session session({.device = "cuda"});
  session.eval("x = arange(4) * 1.5; y = to(x, \"cpu\")");
  BOOST_TEST(session.eval("x.device").str() == "cuda:0");
  BOOST_TEST(session.eval("y.device").str() == "cpu");
  BOOST_TEST(session.eval("to(y, \"cuda:0\").device").str() == "cuda:0");
  BOOST_TEST(session.eval("devices()[1]").str() == "cuda:0");
  const std::vector<double> expected{0, 1.5, 3, 4.5};
  for (const char* source : {"x", "y", "to(y, \"cuda\")"}) {
    BOOST_TEST(session.eval(source).tensor().to_vector<double>() == expected, source);
  }
}

BOOST_AUTO_TEST_CASE(programs_print_what_they_do_on_the_cpu) {
  Session gpu({.device = "cuda"});
  Session cpu;
  for (const char* source : {"A = reshape(arange(12) * 0.5, (3, 4)); A @ A.T", "sum(A * A, axis=0)",
                             "argmax(A)", "A[1, 2] = -7; A[[0, 2, 0], [1, 1, 1]] = [1, 2, 3]; A",
                             "where(A > 3, A, 0)", "s = 0; for i in range(3) { s = s + A[i, i] }; s"}) {
    BOOST_TEST(gpu.eval(source).json() == cpu.eval(source).json(), source);
  }
}

BOOST_AUTO_TEST_CASE(devices_do_not_mix_but_plain_numbers_do) {
  Session session;
  session.eval("x = arange(4); y = to(x, \"cuda\")");
  for (const char* source : {"x + y", "y @ x", "maximum(x, y)"}) {
    const std::string message = failure(Error::Kind::device, [&] { session.eval(source); });
    BOOST_TEST((mentions(message, "cpu") && mentions(message, "cuda:0")), message);
  }
  BOOST_TEST(session.eval("(2 * y + 0.5).device").str() == "cuda:0");
  BOOST_TEST(session.eval("sum(2 * y + 0.5)").tensor().item<double>() == 14);
}

BOOST_AUTO_TEST_CASE(derivatives_follow_tensors_between_devices) {
  Session session;
  session.eval(R"(
    x = linspace(1, 2, 20000)
    fn f(x) { x[0] = x[1] * x[2]; sum(sin(x[1:] * x[:-1])) + sum(x[(3, 3),]^2) }
    there = grad(f)(to(x, "cuda"))
    across = grad(x -> f(to(x, "cuda")))(x)
    sym s
    formula = lambdify(diff(s^3 / 3, s), s)(to(x, "cuda")))");
  for (const char* source : {R"(grad(a -> sum(a * to([1.0, 2.0], "cuda")))(5) == 3)",
                             R"(there.device == "cuda:0" and allclose(to(there, "cpu"), grad(f)(x)))",
                             R"(across.device == "cpu" and allclose(across, grad(f)(x)))",
                             R"(formula.device == "cuda:0" and allclose(to(formula, "cpu"), x^2))"}) {
    BOOST_TEST(session.eval(source).str() == "True", source);
  }
}

BOOST_AUTO_TEST_CASE(the_memory_limit_counts_device_tensors) {
  Session session({.max_memory = 64 << 20, .device = "cuda"});
  session.eval("x = realize(arange(5000000))");
  const std::string message = failure(Error::Kind::limit, [&] { session.eval("y = realize(x + 1)"); });
  BOOST_TEST(mentions(message, "64 MiB"), message);
  BOOST_TEST(session.eval("x[-1]").tensor().item<int>() == 4'999'999);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
