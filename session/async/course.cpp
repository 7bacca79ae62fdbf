#include "session/async/course.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "algebra/diagnosis.hpp"
#include "eval/environment.hpp"
#include "eval/request_stop.hpp"
#include "session/async/scheduler.hpp"

namespace ricci::core {
namespace {

namespace asio = boost::asio;

/// One stop source that follows both of the limits.
class Stopper {
 public:
  Stopper(Scheduler& scheduler, const Limits& limits)
      : limits_(limits), forward_(limits.stop, RequestStop{source_}) {
    if (limits.deadline) {
      alarm_.emplace(scheduler.clock(), *limits.deadline, source_);
    }
  }

  [[nodiscard]] const std::stop_source& source() const { return source_; }

  /// The failure, as DeadlineExceeded if that is what it comes from.
  [[nodiscard]] std::exception_ptr explained(const std::exception_ptr& failure) const {
    if (!failure || !limits_.deadline || Deadline::clock::now() < *limits_.deadline ||
        limits_.stop.stop_requested()) {
      return failure;
    }
    try {
      std::rethrow_exception(failure);
    } catch (const Cancelled& cancelled) {
      DeadlineExceeded exceeded;
      inherit_origin(exceeded, cancelled);
      return std::make_exception_ptr(exceeded);
    } catch (...) {
      return failure;
    }
  }

 private:
  Limits limits_;
  std::stop_source source_;
  std::stop_callback<RequestStop> forward_;
  std::optional<AlarmClock::Alarm> alarm_;
};

Awaitable<> run_work(Context& context, const Work& work) {
  context.poll();
  work(context);
  co_return;
}

}  // namespace

Awaitable<> Course::step(Environment& environment, const Work& work) const {
  Context context(environment, environment.budget(), stop, !workers);
  try {
    context.poll();
    work(context);
    co_return;
  } catch (const WouldBlock&) {
    context.allow_blocking(true);
  }
  co_await asio::co_spawn(workers.value(), run_work(context, work), asio::use_awaitable);
}

void run_blocking(Scheduler& scheduler, const Limits& limits, const Job& job) {
  const Stopper stopper(scheduler, limits);
  const Course course{stopper.source().get_token(), std::nullopt};
  std::exception_ptr failure;
  asio::io_context executor(1);
  asio::co_spawn(executor, job(course), [&](const std::exception_ptr& thrown) { failure = thrown; });
  executor.run();
  if (failure) {
    std::rethrow_exception(stopper.explained(failure));
  }
}

class JobGroup::Running {
 public:
  Running(JobGroup& group, const Limits& limits, Job job, std::function<void(std::exception_ptr)> done)
      : scheduler_(*group.scheduler_),
        job_(std::move(job)),
        done_(std::move(done)),
        stopper_(scheduler_, limits),
        on_closing_(group.closing_.get_token(), RequestStop{stopper_.source()}),
        task_(Scheduler::make_task(stopper_.source().get_token())),
        course_{stopper_.source().get_token(), scheduler_.executor(task_, Scheduler::Lane::slow)},
        on_stop_(course_.stop, [this] { scheduler_.hasten(task_); }) {}

  [[nodiscard]] asio::any_io_executor executor() const {
    return scheduler_.executor(task_, Scheduler::Lane::quick);
  }

  Awaitable<> run() { return job_(course_); }

  void finish(const std::exception_ptr& failure) noexcept {
    job_ = nullptr;
    done_(stopper_.explained(failure));
  }

 private:
  Scheduler& scheduler_;
  Job job_;
  std::function<void(std::exception_ptr)> done_;
  Stopper stopper_;
  std::stop_callback<RequestStop> on_closing_;
  std::shared_ptr<Scheduler::Task> task_;
  Course course_;
  std::stop_callback<std::function<void()>> on_stop_;
};

JobGroup::~JobGroup() {
  closing_.request_stop();
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return running_ == 0; });
}

void JobGroup::start(const Limits& limits, Job job, std::function<void(std::exception_ptr)> done) {
  auto running = std::make_unique<Running>(*this, limits, std::move(job), std::move(done));
  const asio::any_io_executor executor = running->executor();
  Awaitable<> work = running->run();
  {
    const std::lock_guard lock(mutex_);
    ++running_;
  }
  try {
    asio::co_spawn(executor, std::move(work),
                   [this, running = std::move(running)](const std::exception_ptr& failure) mutable {
                     std::exchange(running, nullptr)->finish(failure);
                     leave();
                   });
  } catch (...) {
    leave();
    throw;
  }
}

void JobGroup::leave() {
  const std::lock_guard lock(mutex_);
  if (--running_ == 0) {
    emptied_.notify_all();
  }
}

}  // namespace ricci::core
