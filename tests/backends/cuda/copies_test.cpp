#include <numeric>

#include "tests/backends/cuda/rig.hpp"
#include "tests/session/checks.hpp"

namespace ricci::test {
namespace {

using core::Array;

// Several times the shrunk staging buffer.
constexpr std::int64_t size = 2000;

Array on_host(Rig& rig, bool pinned) {
  return pinned ? rig.algebra().allocate_pinned({DType::int64, {size}})
                : rig.fixture().host_algebra().allocate({DType::int64, {size}});
}

Array counting_from(std::int64_t first, Array host) {
  std::iota(host.elements<std::int64_t>(), host.elements<std::int64_t>() + size, first);
  return host;
}

Array reversed(const Array& array) {
  return array.with_layout({{size}, {-1}, size - 1});
}

bool counts(const Array& host, std::int64_t first, std::int64_t step) {
  std::int64_t next = first;
  return std::all_of(host.elements<std::int64_t>(), host.elements<std::int64_t>() + host.size(),
                     [&](std::int64_t element) { return element == std::exchange(next, next + step); });
}

}  // namespace

RICCI_CUDA_CASE_AND_SHRUNK(copies_go_into_arrays_of_any_layout) {
  core::ArrayAlgebra& algebra = rig.algebra();
  for (int choices = 0; choices < 8; ++choices) {
    const auto flipped = [&](int choice, const Array& array) {
      return (choices & choice) != 0 ? reversed(array) : array;
    };
    const bool pinned = (choices & 4) != 0;
    const bool is_backwards = ((choices & 1) != 0) != ((choices & 2) != 0);
    const Array device = algebra.allocate({DType::int64, {size}});
    algebra.upload(flipped(1, counting_from(choices, on_host(rig, pinned))), flipped(2, device), {});
    BOOST_TEST(
        counts(algebra.to_host(device, {}), choices + (is_backwards ? size - 1 : 0), is_backwards ? -1 : 1),
        choices);
    const Array back = on_host(rig, pinned);
    algebra.download(flipped(2, device), flipped(1, back), {});
    algebra.synchronize({});
    BOOST_TEST(counts(back, choices, 1), choices);
  }
}

RICCI_CUDA_CASE(only_copies_of_pinned_memory_go_on_after_the_call) {
  Rig rig(open_driver(target));
  core::ArrayAlgebra& algebra = rig.algebra();
  const Array device = algebra.allocate({DType::int64, {size}});
  const Array plain = counting_from(0, on_host(rig, false));
  algebra.upload(plain, device, {});
  counting_from(7, plain);

  const Array pinned = on_host(rig, true);
  const Array twin = algebra.allocate({DType::int64, {size}});
  const int polls = rig.activity().polls;
  algebra.download(device, pinned, {});
  algebra.upload(pinned, twin, {});
  BOOST_TEST(rig.activity().polls == polls);
  algebra.download(twin, plain, {});
  BOOST_TEST((counts(plain, 0, 1) && counts(pinned, 0, 1)));
}

RICCI_CUDA_CASE(pinned_memory_is_counted_and_outlives_its_algebra) {
  const auto budget = std::make_shared<core::MemoryBudget>(1 << 20);
  Array pinned;
  {
    Rig rig(open_driver(target), {.budget = budget});
    failure(Error::Kind::limit, [&] { rig.algebra().allocate_pinned({DType::int64, {1 << 20}}); });
    const Array empty = rig.algebra().allocate_pinned({DType::int64, {0}});
    rig.algebra().download(rig.algebra().from_host(empty, {}), empty, {});
    pinned = counting_from(3, on_host(rig, true));
  }
  Rig other(open_driver(target));
  BOOST_TEST(counts(other.algebra().to_host(other.algebra().from_host(pinned, {}), {}), 3, 1));
  BOOST_TEST(budget->live() == pinned.bytes());
  pinned = {};
  BOOST_TEST(budget->live() == 0);
}

RICCI_CUDA_CASE_AND_SHRUNK(threads_take_turns_on_one_algebra) {
  core::ArrayAlgebra& algebra = rig.algebra();
  const auto work = [&](int number) {
    bool is_right = true;
    for (int turn = 0; turn < 10; ++turn) {
      const std::int64_t first = 100 * number + turn;
      const Array device = algebra.from_host(counting_from(first, on_host(rig, turn % 2 == 0)), {});
      const Array back = on_host(rig, turn % 3 == 0);
      algebra.download(reversed(device), back, {});
      algebra.synchronize({});
      is_right = is_right && counts(back, first + size - 1, -1);
    }
    return is_right;
  };
  BOOST_TEST(checks::successes_on_threads(4, work) == 4);
}

RICCI_CUDA_CASE(a_thread_that_waits_for_its_turn_can_be_stopped) {
  Rig rig(open_driver(target));
  std::stop_source stop;
  stop.request_stop();
  bool was_stopped = false;
  rig.activity().after_launch = [&] {
    std::jthread([&] {
      try {
        rig.algebra().synchronize(stop.get_token());
      } catch (const Cancelled&) {
        was_stopped = true;
      }
    }).join();
  };
  const Array sevens = rig.algebra().constant(core::Scalar::of(std::int64_t{7}), {size}, {});
  BOOST_TEST(was_stopped);
  BOOST_TEST(counts(rig.algebra().to_host(sevens, {}), 7, 0));
}

}  // namespace ricci::test
