#pragma once

// Ricci for Boost.Asio. It is all in this header, so the host's Boost, 1.81 or later, need not be the
// library's.

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/execution_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/query.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "ricci/ricci.hpp"

namespace ricci {
namespace detail {

/// What Ricci's threads know of an execution context, which may be destroyed while they work for it.
class ContextLink {
 public:
  /// Holds a handler, which must not outlive the context.
  struct Waiter {
    virtual ~Waiter() = default;
    std::stop_source source;
  };

  using Waiters = std::list<std::unique_ptr<Waiter>>;

  template <class Executor>
  static std::shared_ptr<ContextLink> of(const Executor& executor) {
    if constexpr (boost::asio::can_query_v<const Executor&, boost::asio::execution::context_t>) {
      boost::asio::execution_context& context = boost::asio::query(executor, boost::asio::execution::context);
      if (!boost::asio::has_service<Service>(context)) {
        // Services end newest first, and the link must end before the strands that it may post to.
        static_cast<void>(boost::asio::make_strand(executor));
      }
      return boost::asio::use_service<Service>(context).link;
    } else {
      return std::make_shared<ContextLink>();
    }
  }

  /// Calls `use(waiters)` while the context cannot end. False if it has ended.
  template <class Use>
  bool if_alive(const Use& use) {
    const std::lock_guard lock(mutex_);
    if (!waiters_) {
      return false;
    }
    use(*waiters_);
    return true;
  }

 private:
  struct Service final : boost::asio::execution_context::service {
    using service::service;
    void shutdown() override { link->end(); }

    static inline boost::asio::execution_context::id id;
    std::shared_ptr<ContextLink> link = std::make_shared<ContextLink>();
  };

  /// Handlers are destroyed outside the lock, since one may own a Session, which waits for its evaluations.
  void end() {
    Waiters abandoned;
    if_alive([&](Waiters& waiters) {
      abandoned.swap(waiters);
      waiters_.reset();
    });
    for (const std::unique_ptr<Waiter>& waiter : abandoned) {
      waiter->source.request_stop();
    }
  }

  std::mutex mutex_;
  std::optional<Waiters> waiters_{std::in_place};
};

/// A handler that waits for work on Ricci's threads, and keeps its executor running meanwhile.
template <class Result, class Handler>
class Pending {
 public:
  Pending(Handler handler, const std::stop_token& stop)
      : link_(ContextLink::of(boost::asio::get_associated_executor(handler))),
        forward_(stop, RequestStop{source_}) {
    if (auto slot = boost::asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
      slot.assign([source = source_](boost::asio::cancellation_type type) {
        // An evaluation may have had effects, which a total cancellation does not allow.
        using Type = boost::asio::cancellation_type;
        if ((type & (Type::terminal | Type::partial)) != Type::none) {
          source.request_stop();
        }
      });
    }
    auto waiter = std::make_unique<Waiter>(std::move(handler));
    waiter->source = source_;
    link_->if_alive([&](Waiters& waiters) { place_ = waiters.insert(waiters.end(), std::move(waiter)); });
  }
  Pending(const Pending&) = delete;
  Pending& operator=(const Pending&) = delete;

  /// It still has a place only if the work could not begin, or the context has ended.
  ~Pending() {
    if (place_) {
      Waiters unused;
      link_->if_alive([&](Waiters& waiters) { unused.splice(unused.end(), waiters, *place_); });
    }
  }

  /// Follows the caller's token, the handler's cancellation slot, and the end of its context.
  [[nodiscard]] std::stop_token stop() const { return source_.get_token(); }

  void complete(std::exception_ptr failure, Result result) {
    link_->if_alive([&](Waiters& waiters) {
      auto& waiter = static_cast<Waiter&>(**place_.value());
      boost::asio::post(waiter.executor, [handler = std::move(waiter.handler), failure = std::move(failure),
                                          result = std::move(result)]() mutable {
        boost::asio::get_associated_cancellation_slot(handler).clear();
        std::move(handler)(std::move(failure), std::move(result));
      });
      waiters.erase(*std::exchange(place_, std::nullopt));
    });
  }

 private:
  using Waiters = ContextLink::Waiters;

  struct RequestStop {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  static auto tracked(const Handler& handler) {
    return boost::asio::prefer(boost::asio::get_associated_executor(handler),
                               boost::asio::execution::outstanding_work.tracked);
  }

  struct Waiter final : ContextLink::Waiter {
    explicit Waiter(Handler given) : executor(tracked(given)), handler(std::move(given)) {}

    decltype(tracked(std::declval<const Handler&>())) executor;
    Handler handler;
  };

  std::shared_ptr<ContextLink> link_;
  std::optional<Waiters::iterator> place_;
  std::stop_source source_;
  std::stop_callback<RequestStop> forward_;
};

/// `start(stop, done)` begins the work.
template <class Result, class Token, class Start>
auto initiate(Token&& token, std::stop_token stop, Start start) {
  const auto initiation = []<class Handler>(Handler handler, const std::stop_token& given, Start begin) {
    const auto pending = std::make_shared<Pending<Result, Handler>>(std::move(handler), given);
    begin(pending->stop(), [pending](std::exception_ptr failure, Result result) {
      pending->complete(std::move(failure), std::move(result));
    });
  };
  return boost::asio::async_initiate<Token, void(std::exception_ptr, Result)>(
      initiation, token, std::move(stop), std::move(start));
}

/// One call of a host's coroutine, on a strand, where a stop request becomes a cancellation.
template <class Callable>
class CoroutineCall : public std::enable_shared_from_this<CoroutineCall<Callable>> {
 public:
  CoroutineCall(std::shared_ptr<ContextLink> link, const boost::asio::any_io_executor& executor,
                std::shared_ptr<Callable> callable)
      : link_(std::move(link)), strand_(boost::asio::make_strand(executor)), callable_(std::move(callable)) {}

  void start(std::vector<Value> arguments, const std::stop_token& stop, Completion<Value> done) {
    boost::asio::post(strand_, [self = this->shared_from_this(), arguments = std::move(arguments), stop,
                                done = std::move(done)]() mutable {
      if (stop.stop_requested()) {
        return;  // Nobody waits for it any more.
      }
      auto finish = [self, done](const std::exception_ptr& failure, Value result) {
        self->on_stop_.reset();
        done(failure, std::move(result));
      };
      boost::asio::co_spawn(self->strand_, self->run(std::move(arguments), stop),
                            boost::asio::bind_cancellation_slot(self->signal_.slot(), std::move(finish)));
      self->on_stop_.emplace(stop, Cancel{self.get()});
    });
  }

 private:
  struct Cancel {
    CoroutineCall* call;  // Its destructor waits for this.

    void operator()() const {
      call->link_->if_alive([&](const auto& /*waiters*/) {
        boost::asio::post(call->strand_, [weak = call->weak_from_this()] {
          if (const auto self = weak.lock(); self && self->on_stop_) {
            self->signal_.emit(boost::asio::cancellation_type::terminal);
          }
        });
      });
    }
  };

  boost::asio::awaitable<Value> run(std::vector<Value> arguments, std::stop_token stop) {
    auto converted = Parameters<Callable>::convert(std::span<const Value>(arguments), stop);
    if constexpr (std::is_void_v<typename Parameters<Callable>::Result::value_type>) {
      co_await std::apply(*callable_, converted);
      co_return Value();
    } else {
      auto result = co_await std::apply(*callable_, converted);
      co_return Value(std::move(result));
    }
  }

  std::shared_ptr<ContextLink> link_;
  boost::asio::strand<boost::asio::any_io_executor> strand_;
  std::shared_ptr<Callable> callable_;
  boost::asio::cancellation_signal signal_;
  std::optional<std::stop_callback<Cancel>> on_stop_;  // Declared last, so that it ends first.
};

}  // namespace detail

/// Evaluates on the Session's own threads, and completes as `void(std::exception_ptr, Value)` on the
/// handler's executor. A terminal or partial cancellation ends it with Cancelled, and so does destroying the
/// Session. Destroying the handler's context cancels it, and destroys the handler uncalled.
template <boost::asio::completion_token_for<void(std::exception_ptr, Value)> Token>
auto async_eval(Session& session, Code code, const EvalOptions& options, Token&& token) {
  auto start = [&session, code = std::move(code), own = options](const std::stop_token& combined,
                                                                 Completion<Value> done) mutable {
    own.stop = combined;
    session.start(std::move(code), own, std::move(done));
  };
  return detail::initiate<Value>(std::forward<Token>(token), options.stop, std::move(start));
}

template <boost::asio::completion_token_for<void(std::exception_ptr, Value)> Token>
auto async_eval(Session& session, Code code, Token&& token) {
  return async_eval(session, std::move(code), EvalOptions(), std::forward<Token>(token));
}

/// Likewise for `Worker::execute`, as `void(std::exception_ptr, Outputs)`.
template <boost::asio::completion_token_for<void(std::exception_ptr, Outputs)> Token>
auto async_execute(const Worker& worker, Vars inputs, const Limits& limits, Token&& token) {
  auto start = [&worker, inputs = std::move(inputs), deadline = limits.deadline](
                   const std::stop_token& combined, Completion<Outputs> done) {
    worker.start(inputs, {combined, deadline}, std::move(done));
  };
  return detail::initiate<Outputs>(std::forward<Token>(token), limits.stop, std::move(start));
}

template <boost::asio::completion_token_for<void(std::exception_ptr, Outputs)> Token>
auto async_execute(const Worker& worker, Vars inputs, Token&& token) {
  return async_execute(worker, std::move(inputs), Limits(), std::forward<Token>(token));
}

/// A Function of a callable that returns an `awaitable`, with parameters as for a plain one. Each call is
/// spawned on `executor`, and is cancelled if its evaluation is. Programs call it like any other function.
/// Once the executor's context is destroyed, calls fail.
template <class Callable>
Function awaitable_function(boost::asio::any_io_executor executor, Callable callable) {
  auto link = detail::ContextLink::of(executor);
  auto start = [link = std::move(link), executor = std::move(executor),
                shared = std::make_shared<Callable>(std::move(callable))](
                   std::vector<Value> arguments, const std::stop_token& stop, Completion<Value> done) {
    const bool has_begun = link->if_alive([&](const auto& /*waiters*/) {
      std::make_shared<detail::CoroutineCall<Callable>>(link, executor, shared)
          ->start(std::move(arguments), stop, std::move(done));
    });
    if (!has_begun) {
      throw Error(Error::Kind::value, "its executor has been destroyed");
    }
  };
  return Function::deferred(std::move(start), detail::Parameters<Callable>::arity);
}

}  // namespace ricci
