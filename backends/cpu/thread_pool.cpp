#include "backends/cpu/thread_pool.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <utility>

#include "algebra/error.hpp"
#include "algebra/gauge.hpp"
#include "algebra/loop_nest.hpp"
#include "algebra/sanitizers.hpp"

namespace ricci::core::cpu {
namespace {

// About 30 µs of work: much less would not repay handing it to another thread.
constexpr std::int64_t task_cost = 200'000;

/// TBB warns on standard error if asked for more threads than there are cores.
int usable_threads(unsigned wanted) {
  const int cores = tbb::info::default_concurrency();
  return wanted == 0 ? cores : static_cast<int>(std::min(wanted, static_cast<unsigned>(cores)));
}

/// The pool whose job this thread is running, so that a job may share work of its own.
thread_local const ThreadPool* served_pool = nullptr;

class Service {
 public:
  explicit Service(const ThreadPool* pool) : before_(std::exchange(served_pool, pool)) {}
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() { served_pool = before_; }

 private:
  const ThreadPool* before_;
};

struct Give {
  void operator()(sanitizers::Handover* handover) const { handover->give(); }
};

struct Take {
  void operator()(sanitizers::Handover* handover) const { handover->take(); }
};

struct Clear {
  void operator()(std::atomic_flag* flag) const { flag->clear(std::memory_order_release); }
};

}  // namespace

struct ThreadPool::Arena {
  explicit Arena(int threads) : tasks(threads) {}
  tbb::task_arena tasks;
};

ThreadPool::ThreadPool(unsigned threads) : threads_(threads) {}

ThreadPool::~ThreadPool() = default;

std::int64_t ThreadPool::threads_for(std::int64_t count, std::int64_t item_cost) const {
  const bool is_shared = threads_ != 1 && count > divide_up(task_cost, item_cost);
  return is_shared ? std::min<std::int64_t>(count, usable_threads(threads_)) : 1;
}

void ThreadPool::share(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop,
                       const RangeJob& job) {
  constexpr double watchable_cost = 1e8;
  constexpr std::int64_t marks = 512;
  const bool is_long = static_cast<double>(count) * static_cast<double>(item_cost) > watchable_cost;
  const Gauge::Use gauge(is_long ? Gauge::offered() : nullptr, count);
  if (!gauge.is_shown()) {
    return distribute(count, item_cost, stop, job);
  }
  const std::int64_t piece = divide_up(count, marks);
  distribute(count, item_cost, stop, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end && !stop.stop_requested(); begin += piece) {
      const std::int64_t items = std::min(piece, end - begin);
      job(begin, begin + items);
      gauge.advance(items);
    }
  });
}

void ThreadPool::distribute(std::int64_t count, std::int64_t item_cost, const std::stop_token& stop,
                            const RangeJob& job) {
  const std::int64_t grain = divide_up(task_cost, item_cost);
  const auto in_parallel = [&] {
    using Range = tbb::blocked_range<std::int64_t>;
    sanitizers::Handover start;
    sanitizers::Handover end;
    const std::unique_ptr<sanitizers::Handover, Take> joined(&end);
    start.give();
    tbb::parallel_for(Range(0, count, grain), [&](const Range& range) {
      start.take();
      const std::unique_ptr<sanitizers::Handover, Give> done(&end);
      const Service service(this);
      job(range.begin(), range.end());
    });
  };
  if (threads_ == 1 || count <= grain) {
    job(0, count);
  } else if (served_pool == this) {
    in_parallel();
  } else if (taken_.test_and_set(std::memory_order_acquire)) {
    job(0, count);
  } else {
    const std::unique_ptr<std::atomic_flag, Clear> turn(&taken_);
    if (!arena_) {
      arena_ = std::make_unique<Arena>(usable_threads(threads_));
    }
    arena_->tasks.execute(in_parallel);
  }
  throw_if_stopped(stop);
}

}  // namespace ricci::core::cpu
