#include "backends/cpu/abandonable.hpp"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>

#include "algebra/error.hpp"

namespace ricci::core::cpu {
namespace {

struct Call {
  bool ended = false;
  bool abandoned = false;
  std::exception_ptr failure;
};

/// The calls of the whole process, since they outlive their sessions.
class Calls {
 public:
  /// Never destroyed, since they may outlive `main` too.
  static Calls& all() {
    static auto* const calls = new Calls;
    return *calls;
  }

  void run(std::function<void()> work, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return abandoned_ < max_abandoned_calls; })) {
      throw Cancelled();
    }
    const auto call = std::make_shared<Call>();
    try {
      std::thread(&Calls::serve, this, call, std::move(work)).detach();
    } catch (const std::system_error& error) {
      fail(ErrorKind::limit, "cannot start a thread for a factorisation: {}", error.what());
    }
    ++running_;
    if (!changed_.wait(lock, stop, [&] { return call->ended; })) {
      call->abandoned = true;
      ++abandoned_;
      throw Cancelled();
    }
    if (call->failure) {
      std::rethrow_exception(call->failure);
    }
  }

 private:
  Calls() { std::atexit(guard_exit); }

  static bool& is_serving() {
    thread_local bool serving = false;
    return serving;
  }

  /// At exit OpenBLAS unmaps its buffers, under any call that is still running, and waiting for one could
  /// take minutes. So from here on a fault in a call halts its thread alone. Stopping the thread with a
  /// signal of our own might catch it holding a lock that the exit needs.
  static void guard_exit() {
    const std::lock_guard lock(all().mutex_);
    if (all().running_ != 0) {
      struct sigaction parking {};
      parking.sa_handler = [](int signal) {
        while (is_serving()) {
          pause();
        }
        sigaction(signal, &all().host_action_, nullptr);  // Any other thread faults again, into that.
      };
      sigaction(SIGSEGV, &parking, &all().host_action_);
    }
  }

  void serve(const std::shared_ptr<Call>& call, std::function<void()> work) {
    is_serving() = true;
    try {
      work();
    } catch (...) {
      call->failure = std::current_exception();
    }
    work = nullptr;  // Its buffers are given back before anyone learns that it has ended.
    const std::lock_guard lock(mutex_);
    call->ended = true;
    --running_;
    abandoned_ -= call->abandoned ? 1 : 0;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  int running_ = 0;
  int abandoned_ = 0;
  struct sigaction host_action_ {};
};

}  // namespace

void run_abandonable(std::function<void()> work, const std::stop_token& stop) {
  Calls::all().run(std::move(work), stop);
}

}  // namespace ricci::core::cpu
