#include "session/async/alarm_clock.hpp"

namespace ricci::core {

AlarmClock::Alarm::Alarm(AlarmClock& clock, Deadline deadline, const std::stop_source& source)
    : clock_(clock) {
  if (deadline <= Deadline::clock::now()) {
    source.request_stop();
    return;
  }
  const std::lock_guard lock(clock.mutex_);
  if (!clock.thread_.joinable()) {
    clock.thread_ = std::jthread([&clock](const std::stop_token& closing) { clock.watch(closing); });
  }
  key_ = {deadline, ++clock.serial_};
  clock.alarms_.emplace(key_, source);
  if (deadline < clock.waking_) {
    clock.waking_ = deadline;
    clock.changed_.notify_one();
  }
}

AlarmClock::Alarm::~Alarm() {
  const std::lock_guard lock(clock_.mutex_);
  clock_.alarms_.erase(key_);
}

void AlarmClock::watch(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (!closing.stop_requested()) {
    const Deadline next = alarms_.empty() ? Deadline::max() : alarms_.begin()->first.first;
    if (next <= Deadline::clock::now()) {
      const std::stop_source source = alarms_.extract(alarms_.begin()).mapped();
      lock.unlock();
      source.request_stop();
      lock.lock();
    } else {
      waking_ = next;
      changed_.wait_until(lock, closing, next, [&] { return waking_ != next; });
    }
  }
}

}  // namespace ricci::core
