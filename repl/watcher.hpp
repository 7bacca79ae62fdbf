#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "repl/options.hpp"
#include "ricci/error.hpp"

namespace ricci::repl {

/// A thread that turns Ctrl-C and time limits into stop requests. Create it before any other thread: it
/// blocks its signals in the creating one, and later threads inherit that.
class Watcher {
 public:
  /// Called on the watcher's thread, with the reason, when work goes on well after its stop request.
  using StuckHandler = std::function<void(const Error&)>;

  explicit Watcher(StuckHandler on_stuck = {});
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  /// Starts a piece of work, in place of any earlier one, and gives its token.
  std::stop_token begin(std::optional<Seconds> time_limit);

  /// Why the work was stopped, with the position and diagnosis of the error that it ended in, if any.
  [[nodiscard]] Error reason(const Error* ending) const;

 private:
  void watch(const std::stop_token& closing);
  bool stop_work(int signal);

  StuckHandler on_stuck_;
  mutable std::mutex mutex_;
  std::stop_source work_;
  std::chrono::steady_clock::time_point start_;
  std::optional<Seconds> time_limit_;
  bool timed_out_ = false;
  std::jthread thread_;
};

}  // namespace ricci::repl
