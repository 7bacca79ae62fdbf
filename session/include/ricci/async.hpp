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
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <memory>
#include <optional>
#include <stop_token>

#include "ricci/ricci.hpp"

namespace ricci {
namespace detail {

/// A handler that waits for work on Ricci's threads, and keeps its executor running meanwhile.
template <class Result, class Handler>
class Pending {
 public:
  Pending(Handler handler, const std::stop_token& stop)
      : handler_(std::move(handler)), executor_(tracked(handler_)), forward_(stop, RequestStop{source_}) {
    if (auto slot = boost::asio::get_associated_cancellation_slot(handler_); slot.is_connected()) {
      slot.assign([source = source_](boost::asio::cancellation_type type) {
        // An evaluation may have had effects, which a total cancellation does not allow.
        using Type = boost::asio::cancellation_type;
        if ((type & (Type::terminal | Type::partial)) != Type::none) {
          source.request_stop();
        }
      });
    }
  }

  /// Follows both the caller's token and the handler's cancellation slot.
  [[nodiscard]] std::stop_token stop() const { return source_.get_token(); }

  void complete(std::exception_ptr failure, Result result) {
    const Executor executor = *std::exchange(executor_, std::nullopt);
    boost::asio::post(executor, [handler = std::move(handler_), failure = std::move(failure),
                                 result = std::move(result)]() mutable {
      boost::asio::get_associated_cancellation_slot(handler).clear();
      std::move(handler)(std::move(failure), std::move(result));
    });
  }

 private:
  struct RequestStop {
    std::stop_source source;
    void operator()() const { source.request_stop(); }
  };

  static auto tracked(const Handler& handler) {
    return boost::asio::prefer(boost::asio::get_associated_executor(handler),
                               boost::asio::execution::outstanding_work.tracked);
  }

  using Executor = decltype(tracked(std::declval<const Handler&>()));

  Handler handler_;
  std::optional<Executor> executor_;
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
  CoroutineCall(const boost::asio::any_io_executor& executor, std::shared_ptr<Callable> callable)
      : strand_(boost::asio::make_strand(executor)), callable_(std::move(callable)) {}

  void start(std::vector<Value> arguments, const std::stop_token& stop, Completion<Value> done) {
    boost::asio::post(strand_, [self = this->shared_from_this(), arguments = std::move(arguments), stop,
                                done = std::move(done)]() mutable {
      auto finish = [self, done](const std::exception_ptr& failure, Value result) {
        self->on_stop_.reset();
        done(failure, std::move(result));
      };
      boost::asio::co_spawn(self->strand_, self->run(std::move(arguments), stop),
                            boost::asio::bind_cancellation_slot(self->signal_.slot(), std::move(finish)));
      self->on_stop_.emplace(stop, Cancel{self, self->strand_});
    });
  }

 private:
  using Strand = boost::asio::strand<boost::asio::any_io_executor>;

  struct Cancel {
    std::weak_ptr<CoroutineCall> call;
    Strand strand;

    void operator()() const {
      boost::asio::post(strand, [weak = call] {
        if (const auto self = weak.lock(); self && self->on_stop_) {
          self->signal_.emit(boost::asio::cancellation_type::terminal);
        }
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

  Strand strand_;
  std::shared_ptr<Callable> callable_;
  boost::asio::cancellation_signal signal_;
  std::optional<std::stop_callback<Cancel>> on_stop_;
};

}  // namespace detail

/// Evaluates on the Session's own threads, and completes as `void(std::exception_ptr, Value)` on the
/// handler's executor. A terminal or partial cancellation ends it with Cancelled.
template <boost::asio::completion_token_for<void(std::exception_ptr, Value)> Token>
auto async_eval(Session& session, Code code, EvalOptions options, Token&& token) {
  std::stop_token stop = options.stop;
  auto start = [&session, code = std::move(code), options = std::move(options)](
                   const std::stop_token& combined, Completion<Value> done) mutable {
    options.stop = combined;
    session.start(std::move(code), std::move(options), std::move(done));
  };
  return detail::initiate<Value>(std::forward<Token>(token), std::move(stop), std::move(start));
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
template <class Callable>
Function awaitable_function(boost::asio::any_io_executor executor, Callable callable) {
  auto start = [executor = std::move(executor), shared = std::make_shared<Callable>(std::move(callable))](
                   std::vector<Value> arguments, const std::stop_token& stop, Completion<Value> done) {
    std::make_shared<detail::CoroutineCall<Callable>>(executor, shared)
        ->start(std::move(arguments), stop, std::move(done));
  };
  return Function::deferred(std::move(start), detail::Parameters<Callable>::arity);
}

}  // namespace ricci
