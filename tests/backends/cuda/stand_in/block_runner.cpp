#include "tests/backends/cuda/stand_in/block_runner.hpp"

#include <algorithm>
#include <utility>

#include "algebra/error.hpp"
#include "backends/cuda/driver.hpp"

namespace ricci::test {
namespace {

using namespace core;

constexpr unsigned block_threads = cuda::block_threads;
constexpr unsigned warp_threads = 32;
constexpr std::size_t stack_bytes = std::size_t{128} << 10;

}  // namespace

BlockRunner::BlockRunner()
    : threads_(block_threads),
      stacks_(std::make_unique_for_overwrite<std::byte[]>(block_threads * stack_bytes)) {}

void BlockRunner::run(const HostKernel& kernel, unsigned block, const void* arguments) {
  kernel_ = &kernel;
  arguments_ = arguments;
  block_ = block;
  for (Thread& thread : threads_) {
    thread.place = {};
  }
  kernel.start_block(*this);
  do {
    for (unsigned first = 0; first < block_threads; first += warp_threads) {
      run_warp(first);
    }
  } while (common_state(threads_) == State::at_barrier);
}

void BlockRunner::run_warp(unsigned first) {
  const std::span<Thread> warp = std::span(threads_).subspan(first, warp_threads);
  do {
    for (Thread& thread : warp) {
      thread.shuffled = thread.offered;
    }
    // A fiber may have started threads beyond its own, which have then had their turn.
    for (unsigned thread = first; thread < first + warp_threads; ++thread) {
      resume(thread);
      thread = current_;
    }
  } while (common_state(warp) == State::at_shuffle);
}

BlockRunner::State BlockRunner::common_state(std::span<const Thread> threads) {
  const Place place = threads.front().place;
  for (const Thread& thread : threads) {
    if (thread.place != place) {
      fail(ErrorKind::device, "not every thread reaches the barrier or shuffle on line {}",
           std::max(place.line, thread.place.line));
    }
  }
  return place.state;
}

void BlockRunner::resume(unsigned thread) {
  current_ = thread;
  ucontext_t& context = threads_[thread].context;
  if (threads_[thread].place.state == State::unstarted) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = stacks_.get() + thread * stack_bytes, .ss_size = stack_bytes};
    context.uc_link = &scheduler_;
    const auto self = reinterpret_cast<std::uintptr_t>(this);  // makecontext passes only ints.
    makecontext(&context, reinterpret_cast<void (*)()>(fiber), 2, static_cast<unsigned>(self >> 32),
                static_cast<unsigned>(self));
  }
  swapcontext(&scheduler_, &context);
}

// A thread that never waited leaves its fiber to the next of its warp.
void BlockRunner::fiber(unsigned high_bits, unsigned low_bits) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  BlockRunner& self = *reinterpret_cast<BlockRunner*>(std::uintptr_t{high_bits} << 32 | low_bits);
  for (;; ++self.current_) {
    self.kernel_->run_thread(self.arguments_);
    const Place last = std::exchange(self.threads_[self.current_].place, {State::finished});
    if (last.state != State::unstarted || (self.current_ + 1) % warp_threads == 0) {
      return;
    }
  }
}

void BlockRunner::wait(Place place) {
  threads_[current_].place = place;
  swapcontext(&threads_[current_].context, &scheduler_);
}

long long BlockRunner::shuffle_down(int line, long long bits, int distance) {
  threads_[current_].offered = bits;
  wait({State::at_shuffle, line});
  const bool in_warp = current_ % warp_threads + distance < warp_threads;
  return in_warp ? threads_[current_ + distance].shuffled : bits;
}

}  // namespace ricci::test
