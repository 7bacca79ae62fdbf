#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <functional>
#include <mutex>
#include <stop_token>

namespace ricci::core {

/// Where a coroutine waits for one delivery from any thread, and leaves without it on a stop request.
class Rendezvous {
 public:
  /// Runs `deliver` and wakes the coroutine. False, with nothing done, if it has left or had a delivery.
  bool arrive(const std::function<void()>& deliver);

  /// Whether there was a delivery. There can be none afterwards.
  boost::asio::awaitable<bool> wait(std::stop_token stop);

 private:
  enum class State : std::uint8_t { open, delivered, left };

  bool settle(State state, const std::function<void()>& deliver);
  State state();

  std::mutex mutex_;
  State state_ = State::open;
  std::function<void()> wake_;
};

}  // namespace ricci::core
