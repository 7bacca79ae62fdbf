#pragma once

#include <boost/test/unit_test.hpp>
#include <functional>

#include "backends/cuda/cuda_algebra.hpp"
#include "tests/support/algebra_checks.hpp"

namespace ricci::test {

enum class Target : std::uint8_t { stand_in, device };

/// Preconditions. A refusal prints a line that starts with "SKIPPED:", which CTest looks for.
boost::test_tools::assertion_result has_gpu(boost::unit_test::test_unit_id unit);
boost::test_tools::assertion_result has_toolkit(boost::unit_test::test_unit_id unit);

int gpu_count();

std::shared_ptr<core::cuda::IDriver> open_driver(Target target);

/// So small that launches, products and copies are split, indices are wide, and kernels are unloaded.
core::cuda::AlgebraOptions shrunk_options();

/// What a driver has been asked for.
struct Activity {
  int loads = 0;
  int unloads = 0;
  int launches = 0;  ///< Of kernels, products and factorisations.
  int allocations = 0;
  int polls = 0;
  std::function<void()> after_launch = [] {};
};

/// A CUDA algebra on a driver that is watched, and a Fixture around it.
class Rig {
 public:
  explicit Rig(const std::shared_ptr<core::cuda::IDriver>& driver, core::cuda::AlgebraOptions options = {});

  [[nodiscard]] bool is_shrunk() const { return shrunk_; }
  [[nodiscard]] Activity& activity() { return activity_; }
  [[nodiscard]] Fixture& fixture() { return fixture_; }
  [[nodiscard]] core::ArrayAlgebra& algebra() { return *algebra_; }

 private:
  bool shrunk_;
  Activity activity_;
  Fixture cpu_;
  std::unique_ptr<core::ArrayAlgebra> algebra_;
  Fixture fixture_;
};

/// The message of the Error of that kind which `action` must throw.
std::string failure(Error::Kind kind, const std::function<void()>& action);

}  // namespace ricci::test

// clang-format off
#define RICCI_ON_BOTH_TARGETS(name, statement)                                                        \
  BOOST_AUTO_TEST_SUITE(stand_in)                                                                     \
  BOOST_AUTO_TEST_CASE(name) { constexpr Target target = Target::stand_in; statement; }               \
  BOOST_AUTO_TEST_SUITE_END()                                                                         \
  BOOST_AUTO_TEST_SUITE(device)                                                                       \
  BOOST_AUTO_TEST_CASE(name) { constexpr Target target = Target::device; statement; }                 \
  BOOST_AUTO_TEST_SUITE_END()

/// Defines a case of both the `stand_in` and the `device` suite. Its body is given `target`.
#define RICCI_CUDA_CASE(name)                                                                         \
  static void check_##name(Target target);                                                            \
  RICCI_ON_BOTH_TARGETS(name, check_##name(target))                                                   \
  static void check_##name(Target target)

/// Likewise, with the usual options and again with shrunk ones. Its body is given `target` and `rig`.
#define RICCI_CUDA_CASE_AND_SHRUNK(name)                                                              \
  static void check_##name(Target target, Rig&& rig);                                                 \
  RICCI_ON_BOTH_TARGETS(name, check_##name(target, Rig(open_driver(target))))                         \
  RICCI_ON_BOTH_TARGETS(name##_when_shrunk, check_##name(target, Rig(open_driver(target), shrunk_options()))) \
  static void check_##name([[maybe_unused]] Target target, Rig&& rig)
// clang-format on
