#include <fmt/core.h>

#include "tests/session/checks.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

/// A file of 2.4 MB, in a session that holds it and in one that cannot.
struct LargeFile {
  LargeFile() {
    for (Session* session : {&roomy, &tight}) {
      session->set("path", (folder / "x.npy").string());
    }
    roomy.eval("seed(1); x = float64(randint(-99, 99, (601, 499))); save(path, x)");
    tight.eval("x = load(path)");
  }

  TemporaryFolder folder;
  Session roomy{SessionOptions{.allow_files = true}};
  Session tight{SessionOptions{.max_memory = 400'000, .allow_files = true}};
};

BOOST_FIXTURE_TEST_SUITE(large_npy, LargeFile)

BOOST_AUTO_TEST_CASE(fused_reductions_and_small_parts_stream) {
  for (const char* formula : {"sum(x * x)", "max(abs(x), axis=0)", "min(x.T, axis=0)", "sum(x > 0, axis=1)",
                              "argmax(x)", "x[600, ::-1]", "x[3, 4]", "sum(abs(x[1:] - x[:-1]))",
                              "sum(x[:499] * x[:499].T)", "sum(ravel(x)[::7] * arange(42843))",
                              "round(var(x), 6)", "any(x == 1000)", "sum(x * x[0], axis=1)", "x.shape"}) {
    BOOST_TEST_CONTEXT(formula) {
      BOOST_CHECK_NO_THROW(BOOST_CHECK_EQUAL(tight.eval(formula).json(), roomy.eval(formula).json()));
    }
  }
  BOOST_TEST(tight.eval("sum(x)", {.variables = Vars()}).as<double>() == roomy.eval("sum(x)").as<double>());
}

BOOST_AUTO_TEST_CASE(what_needs_it_whole_passes_the_limit) {
  for (const char* formula : {"realize(x)", "sort(x)[0, 0]", "x[0, 0] = 1", "realize(x + 1)"}) {
    RICCI_CHECK_FAILS(tight.eval(formula), limit, "memory");
  }
}

BOOST_AUTO_TEST_CASE(it_outlives_a_save_but_not_a_cut) {
  const double total = roomy.eval("sum(x)").as<double>();
  roomy.eval("save(path, x + 1)");
  BOOST_TEST(tight.eval("sum(x)").as<double>() == total);
  tight.eval("x = load(path)");
  std::filesystem::resize_file(folder / "x.npy", 1'000'000);
  RICCI_CHECK_FAILS(tight.eval("sum(x)"), file, "has changed");
  RICCI_CHECK_FAILS(tight.eval("load(path)"), file, "cut short");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
