#pragma once

#include <exception>
#include <stop_token>

#include "algebra/budget.hpp"
#include "algebra/error.hpp"
#include "eval/tensor/recent_readers.hpp"

namespace ricci::core {

class Environment;

/// Thrown by Context::expect_wait, and caught by the visitor. Never an error.
struct WouldBlock : std::exception {};

/// What one evaluation hands to every operation.
///
/// Operations are plain functions, yet must not block the executor that the visitor runs on. One that is
/// about to take long calls `expect_wait` (forcing a large tensor does), and the visitor runs it again, from
/// its start, on a worker thread. So an operation changes nothing until after its last force or
/// `expect_wait`.
class Context {
 public:
  Context(Environment& environment, BudgetPtr budget, std::stop_token stop, bool may_block = true)
      : environment_(&environment),
        budget_(std::move(budget)),
        stop_(std::move(stop)),
        may_block_(may_block) {}

  [[nodiscard]] Environment& environment() const { return *environment_; }
  [[nodiscard]] const BudgetPtr& budget() const { return budget_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  [[nodiscard]] RecentReaders& readers() { return readers_; }

  /// Throws Cancelled if a stop was requested.
  void poll() const { throw_if_stopped(stop_); }

  /// Announces work of more than about a millisecond.
  void expect_wait() const {
    if (!may_block_) {
      throw WouldBlock();
    }
  }

  /// Announces output, a draw or a file's change, before it. A speculation, which may be run again, ends
  /// there.
  void expect_effect() const {
    if (speculations_ != 0) {
      fail(ErrorKind::value, "it prints, draws random numbers or uses a file");
    }
  }

  void begin_speculation() { ++speculations_; }
  void end_speculation() { --speculations_; }

  void allow_blocking(bool may_block) { may_block_ = may_block; }

 private:
  Environment* environment_;
  BudgetPtr budget_;
  std::stop_token stop_;
  bool may_block_;
  std::size_t speculations_ = 0;
  RecentReaders readers_;
};

}  // namespace ricci::core
