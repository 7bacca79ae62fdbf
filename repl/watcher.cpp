#include "repl/watcher.hpp"

#include <fmt/core.h>
#include <pthread.h>
#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace ricci::repl {
namespace {

using namespace std::chrono_literals;

/// How long stopped work has to end by itself, which gives its error a position.
constexpr auto grace = 300ms;

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGALRM);
  return signals;
}

/// Has SIGALRM sent after `delay`, or never if that is zero.
void set_alarm(Seconds delay) {
  constexpr Seconds longest = std::chrono::years(50);
  const auto microseconds = std::chrono::ceil<std::chrono::microseconds>(std::min(delay, longest)).count();
  const itimerval timer{.it_value = {microseconds / std::micro::den, microseconds % std::micro::den}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

Watcher::Watcher(StuckHandler on_stuck) : on_stuck_(std::move(on_stuck)) {
  const sigset_t signals = watched_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

Watcher::~Watcher() {
  if (thread_.request_stop()) {
    pthread_kill(thread_.native_handle(), SIGALRM);
  }
}

std::stop_token Watcher::begin(std::optional<Seconds> time_limit) {
  const std::lock_guard lock(mutex_);
  work_ = {};
  start_ = std::chrono::steady_clock::now();
  time_limit_ = time_limit;
  timed_out_ = false;
  set_alarm(time_limit.value_or(0s));
  // Until there is work to stop, a signal stays pending.
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& closing) { watch(closing); });
  }
  return work_.get_token();
}

Error Watcher::reason(const Error* ending) const {
  const std::lock_guard lock(mutex_);
  Error error =
      timed_out_ ? Error(Error::Kind::limit,
                         fmt::format("the time limit of {} s was passed (--timeout)", time_limit_->count()))
                 : Error(Error::Kind::cancelled, "interrupted");
  if (ending != nullptr && ending->position() != nullptr) {
    error.set_position(*ending->position());
  }
  if (ending != nullptr && ending->diagnosis() != nullptr) {
    error.set_diagnosis(*ending->diagnosis());
  }
  return error;
}

void Watcher::watch(const std::stop_token& closing) {
  const sigset_t signals = watched_signals();
  int signal = 0;
  while (sigwait(&signals, &signal) == 0 && !closing.stop_requested()) {
    if (stop_work(signal) && on_stuck_) {
      std::this_thread::sleep_for(grace);
      if (!closing.stop_requested()) {
        on_stuck_(reason(nullptr));
      }
    }
  }
}

bool Watcher::stop_work(int signal) {
  const std::lock_guard lock(mutex_);
  const bool is_late = time_limit_ && std::chrono::steady_clock::now() - start_ >= *time_limit_;
  // An alarm may have been meant for earlier work.
  if (work_.stop_requested() || (signal == SIGALRM && !is_late)) {
    return false;
  }
  timed_out_ = signal == SIGALRM;
  return work_.request_stop();
}

}  // namespace ricci::repl
