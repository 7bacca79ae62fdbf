// The visitor's part in routines: waiting, yielding, and the calls that the runner cannot make.
#include "eval/cycle_collector.hpp"
#include "eval/environment.hpp"
#include "eval/quick/runner.hpp"
#include "eval/visitor_steps.hpp"

namespace ricci::core {

quick::Runner* EvaluateVisitor::runner() {
  if (options_.max_steps || options_.after_statement ||
      context_.environment().overrides().tracer != nullptr || machine_.frame().indexed != nullptr ||
      machine_.is_tracing()) {
    return nullptr;
  }
  if (!runner_) {
    runner_ = std::make_unique<quick::Runner>(context_, machine_, call_depth_, options_.warm_up);
  }
  return runner_.get();
}

EvaluateVisitor::Task EvaluateVisitor::visit_routine() {
  using Status = quick::Runner::Status;
  Status status = Status::running;
  const auto run = [&] { status = runner_->run(); };
  const auto step = [&] { status = runner_->step(); };
  while (true) {
    if (!attempt(run)) {
      co_await offload(std::cref(step));
    }
    if (!cut_short() && status == Status::calls) {
      Activation activation = runner_->take_activation();
      co_await visit_activation(runner_->call(), activation);
      if (!cut_short()) {
        runner_->resume(pop());
      }
    }
    if (cut_short() || status == Status::finished || status == Status::returned) {
      break;
    }
    context_.environment().collector().collect_if_due();
    if (Clock::now() >= next_yield_) {
      co_await yield();
    }
  }
  if (cut_short()) {
    runner_->unwind([this](const SyntaxNode& call, const quick::Routine& callee, Ambito& scope) {
      unwind_call(call, *callee.node, callee.in_prelude, scope);
    });
  } else if (status == Status::returned) {
    returned_ = runner_->take_result();
    flow_ = Flow::return_;
  } else {
    stack_.push_back(runner_->take_result());
  }
}

}  // namespace ricci::core
