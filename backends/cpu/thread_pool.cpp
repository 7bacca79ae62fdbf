#include "backends/cpu/thread_pool.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "algebra/error.hpp"
#include "algebra/loop_nest.hpp"

namespace ricci::core::cpu {
namespace {

// About 30 µs of work: much less would not repay handing it to another thread.
constexpr std::int64_t task_cost = 200'000;

/// TBB warns on standard error if asked for more threads than there are cores.
int usable_threads(unsigned wanted) {
  const int cores = tbb::info::default_concurrency();
  return wanted == 0 ? cores : static_cast<int>(std::min(wanted, static_cast<unsigned>(cores)));
}

}  // namespace

struct ThreadPool::Arena {
  explicit Arena(int threads) : tasks(threads) {}
  tbb::task_arena tasks;
};

ThreadPool::ThreadPool(unsigned threads) : threads_(threads) {}

ThreadPool::~ThreadPool() = default;

void ThreadPool::share(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop,
                       const std::function<void(std::int64_t, std::int64_t)>& job) {
  const std::int64_t grain = divide_up(task_cost, item_cost);
  if (threads_ == 1 || count <= grain) {
    job(0, count);
  } else {
    std::call_once(started_, [&] { arena_ = std::make_unique<Arena>(usable_threads(threads_)); });
    using Range = tbb::blocked_range<std::int64_t>;
    arena_->tasks.execute([&] {
      tbb::parallel_for(Range(0, count, grain), [&](const Range& range) { job(range.begin(), range.end()); });
    });
  }
  throw_if_stopped(stop);
}

}  // namespace ricci::core::cpu
