#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>

namespace ricci::core::cpu {

/// A TBB arena, started by the first job that is worth sharing. It serves one caller at a time, and any other
/// runs its job alone: one that queued for the arena could wait, deaf to a stop, behind an endless kernel.
class ThreadPool {
 public:
  /// Zero threads means one for each core.
  explicit ThreadPool(unsigned threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// Calls `job(begin, end)` on ranges that cover [0, count), each item costing about `item_cost` additions.
  /// A job should return early once a stop is requested: this then throws Cancelled.
  template <class Job>
  void for_ranges(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop, const Job& job) {
    share(count, item_cost, stop, std::cref(job));
  }

  /// The most threads that such a job would use.
  [[nodiscard]] std::int64_t threads_for(std::int64_t count, std::int64_t item_cost) const;

 private:
  struct Arena;

  using RangeJob = std::function<void(std::int64_t, std::int64_t)>;

  /// Keeps the gauge that this thread offers, if the work is long.
  void share(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop, const RangeJob& job);
  void distribute(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop,
                  const RangeJob& job);

  unsigned threads_;
  std::atomic_flag taken_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace ricci::core::cpu
