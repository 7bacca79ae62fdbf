#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "ricci/limits.hpp"

namespace ricci::core {

/// Requests stops at deadlines, on a thread that starts with the first. Thread-safe.
class AlarmClock {
  using Key = std::pair<Deadline, std::uint64_t>;

 public:
  /// Is set for as long as it lives. A deadline that has passed stops at once.
  class Alarm {
   public:
    Alarm(AlarmClock& clock, Deadline deadline, const std::stop_source& source);
    Alarm(const Alarm&) = delete;
    Alarm& operator=(const Alarm&) = delete;
    ~Alarm();

   private:
    AlarmClock& clock_;
    Key key_;
  };

 private:
  void watch(const std::stop_token& closing);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<Key, std::stop_source> alarms_;
  std::uint64_t serial_ = 0;
  Deadline waking_ = Deadline::max();  // When the thread next looks by itself.
  std::jthread thread_;
};

}  // namespace ricci::core
