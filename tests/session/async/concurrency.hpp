#pragma once

#include <boost/test/unit_test.hpp>
#include <future>
#include <semaphore>
#include <thread>

#include "ricci/ricci.hpp"

namespace ricci::test {

/// Says that it runs, and never ends.
inline constexpr std::string_view endless = "began(); while True {}";

/// The Error that `action` throws.
template <class Action>
Error error_from(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("no Error was thrown");
}

/// A Session whose programs can be held at a known place: `began()` tells the test, and `gate()` waits for
/// it.
struct Concurrency {
  explicit Concurrency(SessionOptions options = {}) : session(std::move(options)) {
    session.define("began", [this] { began.release(); });
    const auto wait = [this](const std::vector<Value>&, const std::stop_token&, Completion<Value> done) {
      gate = std::move(done);
      began.release();
    };
    session.define("gate", Function::deferred(wait, 0));
    session.eval("began, gate");
  }

  /// Only after `began` has been acquired.
  void open_gate(const Value& result = {}) { std::exchange(gate, nullptr)(nullptr, result); }

  std::future<Value> start(const Code& code, const EvalOptions& options = {}) {
    const auto promise = std::make_shared<std::promise<Value>>();
    session.start(code, options, [promise](const std::exception_ptr& failure, const Value& result) {
      failure ? promise->set_exception(failure) : promise->set_value(result);
    });
    return promise->get_future();
  }

  std::string shown(const Code& code, const EvalOptions& options = {}) {
    return session.eval(code, options).str();
  }

  std::string json(const Code& code, const EvalOptions& options = {}) {
    return session.eval(code, options).json();
  }

  std::string isolated(const Code& code, const Vars& variables = {}) {
    return shown(code, {.variables = variables});
  }

  Error error_of(const Code& code, const EvalOptions& options = {}) {
    return error_from([&] { session.eval(code, options); });
  }

  /// The session's threads let go of a result just after they have handed it over, and an abandoned
  /// factorisation keeps its buffers until it ends.
  [[nodiscard]] bool memory_returns_to(std::size_t live) const {
    const Deadline patience = after(std::chrono::seconds(20));
    while (session.memory().live != live && Deadline::clock::now() < patience) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return session.memory().live == live;
  }

  std::counting_semaphore<> began{0};
  Completion<Value> gate;
  Session session;
};

}  // namespace ricci::test
