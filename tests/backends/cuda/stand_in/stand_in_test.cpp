#include "tests/backends/cuda/stand_in/stand_in.hpp"

#include <fmt/core.h>

#include <array>
#include <cstring>

#include "backends/cuda/geometry.hpp"
#include "tests/backends/cuda/rig.hpp"

// The other cases prove little unless the stand-in shows up the faults that it is there to find.
namespace ricci::test {
namespace {

using namespace core::cuda;
using Output = std::array<int, block_threads>;

constexpr int poison = 0x7b7b7b7b;

class Bench {
 public:
  Bench() = default;
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    driver_->free(device_);
    driver_->free_pinned(pinned_);
  }

  /// Queues `statements`, which see `thread`, `out` and `shared`, and the copy of `out` to the host.
  void launch(std::string_view statements, std::uint32_t blocks = 1, std::size_t argument_words = 1) {
    const IDriver::Function function = driver_->load(fmt::format(
        "template <class T> __device__ void work(T* out, int thread) {{ __shared__ T shared[256]; {} }}\n"
        "extern \"C\" __global__ void ricci_kernel(int* out) {{ work(out, threadIdx.x); }}",
        statements));
    driver_->launch(function, blocks, std::vector(argument_words, word_of(device_)));
    driver_->download(pinned_, device_, sizeof(Output));
  }

  [[nodiscard]] Output arrived() const {
    Output output;
    std::memcpy(output.data(), pinned_, sizeof(Output));
    return output;
  }

  Output run(std::string_view statements, std::uint32_t blocks = 1) {
    launch(statements, blocks);
    driver_->place({});
    while (!driver_->reached({})) {
    }
    return arrived();
  }

  void multiply(int leading, bool transposed) {
    driver_->gemm({.m = 4,
                   .n = 2,
                   .k = 3,
                   .a = {device_, transposed, leading},
                   .b = {device_, false, 3},
                   .c = {device_ + 512, false, 4}});
  }

 private:
  std::shared_ptr<IDriver> driver_ = make_stand_in();
  std::byte* device_ = driver_->allocate(sizeof(Output));
  std::byte* pinned_ = driver_->allocate_pinned(sizeof(Output));
};

void check_refused(std::string_view reason, const std::function<void()>& action) {
  const std::string message = failure(Error::Kind::device, action);
  BOOST_TEST(message.find(reason) != std::string::npos, message);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stand_in, Bench)

BOOST_AUTO_TEST_CASE(a_shuffle_stays_within_its_warp) {
  const Output output = run("out[thread] = __shfl_down_sync(0xffffffffU, thread, 5);");
  for (int thread = 0; thread < block_threads; ++thread) {
    BOOST_TEST(output.at(thread) == (thread % 32 < 27 ? thread + 5 : thread));
  }
}

BOOST_AUTO_TEST_CASE(a_missing_barrier_reads_poison_in_every_block) {
  BOOST_TEST(run("shared[thread] = thread; __syncthreads(); out[thread] = shared[255 - thread];", 2)[0] ==
             255);
  BOOST_TEST(run("shared[thread] = thread; out[thread] = shared[255 - thread];", 2)[0] == poison);
}

BOOST_AUTO_TEST_CASE(a_missing_wait_reads_poison) {
  launch("out[thread] = 1;");
  BOOST_TEST(arrived()[0] == poison);
}

BOOST_AUTO_TEST_CASE(barriers_and_shuffles_need_every_thread) {
  for (const char* statements :
       {"if (thread < 128) __syncthreads();", "if (thread != 40) __shfl_down_sync(0xffffffffU, 1, 1);",
        "if (thread < 32) __syncthreads();\n else __syncthreads();"}) {
    check_refused("not every thread", [&] { run(statements); });
  }
}

BOOST_AUTO_TEST_CASE(arguments_and_leading_dimensions_are_checked) {
  check_refused("kernel's structure", [&] { launch("", 1, 2); });
  BOOST_CHECK_NO_THROW(multiply(3, true));
  check_refused("leading dimension", [&] { multiply(3, false); });
  check_refused("within one block", [&] { multiply(1000, false); });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
