#include "tests/backends/cuda/rig.hpp"

#include <cstdlib>
#include <iostream>
#include <mutex>

#include "algebra/error.hpp"
#include "tests/backends/cuda/stand_in/stand_in.hpp"
#include "tests/support/temporary_folder.hpp"

#ifdef RICCI_NVIDIA
#include "backends/cuda/nvidia/nvidia_driver.hpp"
#endif

namespace ricci::test {
namespace {

using namespace core;

constexpr Device first_gpu{Device::Kind::cuda, 0};

#ifdef RICCI_NVIDIA
constexpr bool built_with_toolkit = true;
using cuda::count_devices;
using cuda::open_device;
#else
constexpr bool built_with_toolkit = false;

int count_devices() {
  return 0;
}

std::shared_ptr<cuda::IDriver> open_device(int /*index*/) {
  fail(ErrorKind::device, "the tests were built without the CUDA Toolkit");
}
#endif

/// Keeps compiled kernels out of the user's cache, unless a folder was asked for.
class PrivateCache {
 public:
  PrivateCache() { setenv("XDG_CACHE_HOME", folder_.path().c_str(), /*replace=*/0); }

 private:
  TemporaryFolder folder_;
};

class WatchedDriver final : public cuda::IDriver {
 public:
  WatchedDriver(std::shared_ptr<IDriver> driver, Activity& activity)
      : driver_(std::move(driver)), activity_(activity) {}

  [[nodiscard]] int multiprocessors() const override { return driver_->multiprocessors(); }
  void free(std::byte* block) noexcept override { locked()->free(block); }
  std::byte* allocate_pinned(std::size_t bytes) override { return locked()->allocate_pinned(bytes); }
  void free_pinned(std::byte* block) noexcept override { locked()->free_pinned(block); }
  void place(Marker marker) override { locked()->place(marker); }

  void upload(std::byte* device, const std::byte* pinned, std::size_t bytes) override {
    locked()->upload(device, pinned, bytes);
  }

  void download(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    locked()->download(pinned, device, bytes);
  }

  std::byte* allocate(std::size_t bytes) override {
    const Locked driver = locked();
    ++activity_.allocations;
    return driver->allocate(bytes);
  }

  Function load(const std::string& source) override {
    ++activity_.loads;
    return locked()->load(source);
  }

  void unload(Function function) override {
    ++activity_.unloads;
    locked()->unload(function);
  }

  void launch(Function function, std::uint32_t blocks, std::span<const std::int64_t> arguments) override {
    locked()->launch(function, blocks, arguments);
    launched();
  }

  void gemm(const cuda::Gemm& product) override {
    locked()->gemm(product);
    launched();
  }

  std::size_t workspace_bytes(const RoutineCall& call) override { return locked()->workspace_bytes(call); }

  void factorise(const RoutineCall& call, std::span<std::byte> workspace) override {
    locked()->factorise(call, workspace);
    launched();
  }

  bool reached(Marker marker) override {
    ++activity_.polls;
    return locked()->reached(marker);
  }

 private:
  /// A real driver takes and frees memory on any thread, but the stand-in has one caller at a time.
  struct Locked {
    IDriver* operator->() const { return driver; }

    std::unique_lock<std::mutex> lock;
    IDriver* driver;
  };

  Locked locked() { return {std::unique_lock(mutex_), driver_.get()}; }

  void launched() {
    ++activity_.launches;
    activity_.after_launch();
  }

  std::shared_ptr<IDriver> driver_;
  Activity& activity_;
  std::mutex mutex_;
};

cuda::AlgebraOptions completed(cuda::AlgebraOptions options, ArrayAlgebra& host) {
  options.device = first_gpu;
  options.host = &host;
  if (!options.budget) {
    options.budget = std::make_shared<MemoryBudget>();
  }
  return options;
}

bool skip_unless(bool condition, std::string_view reason) {
  if (!condition) {
    std::cout << "SKIPPED: " << reason << '\n';
  }
  return condition;
}

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(PrivateCache);

BOOST_AUTO_TEST_SUITE(device, *boost::unit_test::precondition(has_gpu))
BOOST_AUTO_TEST_SUITE_END()

int gpu_count() {
  try {
    return count_devices();
  } catch (const Error& error) {
    BOOST_TEST_MESSAGE(error.what());
    return 0;
  }
}

boost::test_tools::assertion_result has_toolkit(boost::unit_test::test_unit_id /*unit*/) {
  return skip_unless(built_with_toolkit, "built without the CUDA Toolkit");
}

boost::test_tools::assertion_result has_gpu(boost::unit_test::test_unit_id unit) {
  return has_toolkit(unit) && skip_unless(gpu_count() > 0, "there is no GPU with a working driver");
}

std::shared_ptr<cuda::IDriver> open_driver(Target target) {
  return target == Target::device ? open_device(0) : make_stand_in();
}

cuda::AlgebraOptions shrunk_options() {
  return {.slice = 256, .least_blocks = 1, .staging_bytes = 4099, .wide_from = 1, .max_kernels = 2};
}

Rig::Rig(const std::shared_ptr<cuda::IDriver>& driver, cuda::AlgebraOptions options)
    : shrunk_(options.slice == shrunk_options().slice),
      algebra_(cuda::make_cuda_algebra(std::make_shared<WatchedDriver>(driver, activity_),
                                       completed(std::move(options), cpu_.host_algebra()))),
      fixture_(*algebra_, first_gpu) {}

std::string failure(Error::Kind kind, const std::function<void()>& action) {
  try {
    action();
    BOOST_ERROR("there was no error");
  } catch (const Error& error) {
    BOOST_CHECK_MESSAGE(error.kind() == kind, "an error of another kind: " << error.what());
    return error.what();
  }
  return {};
}

}  // namespace ricci::test
