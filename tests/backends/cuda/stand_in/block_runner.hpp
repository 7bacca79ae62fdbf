#pragma once

#include <ucontext.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tests/backends/cuda/stand_in/running_block.hpp"

namespace ricci::test {

/// Runs the threads of one block at a time as fibers. Each warp goes as far as it can before the next starts,
/// so that a missing barrier shows.
class BlockRunner final : private IRunningBlock {
 public:
  BlockRunner();

  /// Fails with a device error on a barrier or shuffle that not every thread reaches.
  void run(const HostKernel& kernel, unsigned block, const void* arguments);

 private:
  enum class State : std::uint8_t { unstarted, at_barrier, at_shuffle, finished };

  struct Place {
    State state = State::unstarted;
    int line = 0;
    bool operator==(const Place&) const = default;
  };

  struct Thread {
    Place place;
    long long offered = 0;
    long long shuffled = 0;  // What it had offered when its warp met.
    ucontext_t context{};
  };

  [[nodiscard]] unsigned block_index() const override { return block_; }
  [[nodiscard]] unsigned thread_index() const override { return current_; }
  void barrier(int line) override { wait({State::at_barrier, line}); }
  long long shuffle_down(int line, long long bits, int distance) override;

  static void fiber(unsigned high_bits, unsigned low_bits);
  static State common_state(std::span<const Thread> threads);
  void wait(Place place);
  void resume(unsigned thread);
  void run_warp(unsigned first);

  std::vector<Thread> threads_;
  std::unique_ptr<std::byte[]> stacks_;
  ucontext_t scheduler_{};
  const HostKernel* kernel_ = nullptr;
  const void* arguments_ = nullptr;
  unsigned block_ = 0;
  unsigned current_ = 0;
};

}  // namespace ricci::test
