#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

#include "eval/context.hpp"
#include "ricci/limits.hpp"

// g++ 12 destroys twice an aggregate or a lambda that is made inside a co_await expression, so callers name
// them.
namespace ricci::core {

class Scheduler;

template <class Result = void>
using Awaitable = boost::asio::awaitable<Result>;

/// A step, which follows Context's rule.
using Work = std::function<void(Context&)>;

/// How a piece of work runs: what stops it, and where its long steps go.
struct Course {
  std::stop_token stop;
  std::optional<boost::asio::any_io_executor> workers;  ///< None where the caller waits anyway.

  /// Runs work here, and again on a worker, from its start, if it proves long.
  [[nodiscard]] Awaitable<> step(Environment& environment, const Work& work) const;
};

using Job = std::function<Awaitable<>(const Course&)>;

/// Runs a job and its kernels on this thread.
void run_blocking(Scheduler& scheduler, const Limits& limits, const Job& job);

/// Jobs on a scheduler's threads. Destroying it cancels them, and waits until their `done` has returned.
class JobGroup {
 public:
  explicit JobGroup(std::shared_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {}
  JobGroup(const JobGroup&) = delete;
  JobGroup& operator=(const JobGroup&) = delete;
  ~JobGroup();

  /// `done` is given the job's failure, if any, once the job has been destroyed.
  void start(const Limits& limits, Job job, std::function<void(std::exception_ptr)> done);

 private:
  class Running;

  void leave();

  std::shared_ptr<Scheduler> scheduler_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::size_t running_ = 0;
};

}  // namespace ricci::core
