#include "eval/rendezvous.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace ricci::core {

namespace asio = boost::asio;

bool Rendezvous::arrive(const std::function<void()>& deliver) {
  return settle(State::delivered, deliver);
}

// The waking is done under the lock, which the coroutine takes before it goes on. So its executor cannot end
// while another thread is still posting to it.
bool Rendezvous::settle(State state, const std::function<void()>& deliver) {
  const std::lock_guard lock(mutex_);
  if (state_ != State::open) {
    return false;
  }
  deliver();
  state_ = state;
  if (wake_) {
    std::exchange(wake_, nullptr)();
  }
  return true;
}

Rendezvous::State Rendezvous::state() {
  const std::lock_guard lock(mutex_);
  return state_;
}

asio::awaitable<bool> Rendezvous::wait(std::stop_token stop) {
  if (state() == State::open) {
    const std::stop_callback leave(stop, [this] { settle(State::left, [] {}); });
    const auto suspend = [this]<class Handler>(Handler handler) {
      const std::lock_guard lock(mutex_);
      wake_ = [held = std::make_shared<Handler>(std::move(handler))] { asio::post(std::move(*held)); };
      if (state_ != State::open) {
        std::exchange(wake_, nullptr)();
      }
    };
    co_await asio::async_initiate<const asio::use_awaitable_t<>, void()>(suspend, asio::use_awaitable);
  }
  co_return state() == State::delivered;
}

}  // namespace ricci::core
