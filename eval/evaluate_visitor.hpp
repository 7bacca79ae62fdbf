#pragma once

// Boost 1.81's awaitable.hpp uses std::exchange without including this.
#include <utility>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>
#include <chrono>
#include <exception>
#include <functional>
#include <optional>

#include "eval/diagnosis/call_trace.hpp"
#include "eval/machine.hpp"
#include "eval/request_stop.hpp"
#include "expr/notation.hpp"

namespace ricci::core {

namespace quick {
class Runner;
}  // namespace quick

struct Activation;

struct RunOptions {
  bool leaves_deferred = false;  ///< The result may hold deferred work.
  bool speculates = false;       ///< An effect is an error.

  /// The run is stopped after about this many statements, calls and operators.
  std::optional<std::size_t> max_steps;

  /// Told of each statement that ends in the block of a function that the program itself calls.
  std::function<void(const Source& source, const SyntaxNode& statement)> after_statement;

  /// A loop is translated for the quick::Runner after this many turns, and a function after as many calls.
  std::size_t warm_up = 8;
};

/// Runs one program as an Asio coroutine. Its frames are on the heap, so no program exhausts the native
/// stack.
///
/// Each `visit` leaves one value on a stack, unless it is cut short by `break`, `continue`, `return` or an
/// error. Those all travel in `flow_`: an exception would be rethrown in every one of thousands of frames.
class EvaluateVisitor {
 public:
  /// Long operations run on `workers`, while the coroutine's own executor does other things. Without workers
  /// they run where the coroutine does, which suits a caller that waits anyway.
  EvaluateVisitor(Environment& environment, AmbitoPtr globals, const std::stop_token& stop,
                  std::optional<boost::asio::any_io_executor> workers = std::nullopt);
  ~EvaluateVisitor();

  /// The program's last value, with no deferred work left in it. It takes over the coroutine's cancellation
  /// slot, whose signal it treats as a stop request. It yields about every millisecond.
  boost::asio::awaitable<Value> run(ProgramPtr program, RunOptions options = {});

  /// That of the step that is running, for the variables that it looks up.
  [[nodiscard]] Context& context() { return context_; }

 private:
  using Task = boost::asio::awaitable<void>;
  using Clock = std::chrono::steady_clock;
  enum class Flow : std::uint8_t { normal, break_, continue_, return_, error };
  enum class Recovery : std::uint8_t { freed, must_wait, failed };

  /// Memory that ran out may be held only by uncollected cycles, or by deferred work.
  Recovery recover_memory();

  /// Runs a step of the Machine. False if it has to wait, in which case it changed nothing.
  template <class Step>
  bool attempt(const Step& step);
  Task offload(std::function<void()> step);

  template <class Step>
  Task perform(Step step);

  /// Pushes an immediate node's value without a coroutine frame. False if the node needs `visit`.
  bool try_inline(const SyntaxNode& node);

  Task visit(const SyntaxNode& node);
  Task visit_strict(const SyntaxNode& node, bool as_tuple = false);
  Task visit_chain(const SyntaxNode& node);
  Task visit_call(const SyntaxNode& node);
  Task visit_call_or_reduction(const SyntaxNode& node);
  Task visit_activation(const SyntaxNode& call, Activation& activation);
  Task visit_host_call(Span call, const HostFunction& function, std::vector<Value> arguments);
  Task invoke_host(const HostFunction& function, std::vector<Value> arguments);
  Task visit_block(const SyntaxNode& node, bool opens_scope);
  Task visit_if(const SyntaxNode& node);
  Task visit_traced_if(const SyntaxNode& node, std::size_t next = 0);
  Task visit_while(const SyntaxNode& node);
  Task visit_for(const SyntaxNode& node);
  Task visit_jump(const SyntaxNode& node);
  Task visit_change(const SyntaxNode& node);
  Task visit_import(const SyntaxNode& node);
  Task visit_symbols(const SyntaxNode& node);
  Task visit_speculation(const SyntaxNode& body);
  Task visit_notation(const SyntaxNode& node);
  Task visit_indexed(const SyntaxNode& node, std::optional<Reduction> reduction);
  Task change_target(const SyntaxNode& statement, const SyntaxNode& target, const Value& value);

  /// Null where every step has to be watched.
  quick::Runner* runner();

  /// Goes on with the loop or call that the runner has just taken over.
  Task visit_routine();

  /// Deals with how a turn's body ended. False if the loop is over.
  bool end_turn(std::size_t stack_size);

  /// Notes that the error has left a call of `function`, whose variables are in `scope`.
  void unwind_call(const SyntaxNode& call, const SyntaxNode& function, bool in_prelude, Ambito& scope);

  void open_scope();
  void close_scope();
  Value pop();
  [[nodiscard]] std::span<const Value> stack_from(std::size_t base) const;
  [[nodiscard]] bool cut_short() const { return flow_ != Flow::normal; }
  bool yield_is_due();
  Task yield();

  std::stop_source stop_source_;
  std::stop_callback<RequestStop> forward_stop_;
  std::optional<boost::asio::any_io_executor> workers_;
  Context context_;
  Machine machine_;
  RunOptions options_;
  const SyntaxNode* watched_block_ = nullptr;
  const Program* main_program_ = nullptr;
  std::vector<Value> stack_;
  Flow flow_ = Flow::normal;
  Value returned_;
  std::exception_ptr error_;
  CallTrace unwound_;
  std::size_t call_depth_ = 0;
  std::size_t ticks_ = 0;
  Clock::time_point next_yield_;
  std::unique_ptr<quick::Runner> runner_;
};

}  // namespace ricci::core
