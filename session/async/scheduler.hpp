#pragma once

#include <array>
#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/execution_context.hpp>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "session/async/alarm_clock.hpp"

namespace ricci::core {

/// A session's threads, started as they are needed. Thread-safe.
///
/// In one queue, a cancelled evaluation would wait for a time slice of every other. So each has executors of
/// its own, and once it is asked to stop its handlers go to threads that do nothing else.
class Scheduler {
 public:
  enum class Lane : std::uint8_t {
    quick,   ///< Time slices of programs.
    slow,    ///< Steps that take long.
    urgent,  ///< Evaluations that are stopping.
  };

  /// One evaluation's handlers.
  struct Task;

  /// Zero threads means one for each core.
  explicit Scheduler(unsigned threads);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;

  /// Every task must have ended.
  ~Scheduler();

  [[nodiscard]] AlarmClock& clock() { return clock_; }

  static std::shared_ptr<Task> make_task(std::stop_token stop);
  boost::asio::any_io_executor executor(std::shared_ptr<Task> task, Lane lane);

  /// To be called when the task's stop is requested.
  void hasten(const std::shared_ptr<Task>& task);

  [[nodiscard]] bool owns_this_thread();

 private:
  class Executor;
  struct IHandler;

  struct Queue {
    // The two are served in turn, so that a short program need not wait for a round of all the long ones.
    std::deque<std::shared_ptr<Task>> young;
    std::deque<std::shared_ptr<Task>> old;
    bool young_is_next = true;
    std::condition_variable filled;
    std::size_t most_threads = 0;
    std::size_t idle = 0;
    std::vector<std::thread> threads;
  };

  void post(const std::shared_ptr<Task>& task, Lane lane, std::unique_ptr<IHandler> handler);
  void enqueue(const std::shared_ptr<Task>& task, Lane lane);
  void serve(Queue& queue);

  boost::asio::execution_context context_;
  AlarmClock clock_;
  std::mutex mutex_;
  std::array<Queue, 3> queues_;
  bool closing_ = false;
};

}  // namespace ricci::core
