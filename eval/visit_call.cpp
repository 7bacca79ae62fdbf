// The visitor's part in calls: their arguments, frames and depth, and the trace that an error leaves.
#include "eval/call.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/diagnosis/operands.hpp"
#include "eval/environment.hpp"
#include "eval/quick/runner.hpp"
#include "eval/visitor_steps.hpp"

namespace ricci::core {

void EvaluateVisitor::unwind_call(const SyntaxNode& call, const SyntaxNode& function, bool in_prelude,
                                  Ambito& scope) {
  const Frame& frame = machine_.frame();
  if (in_prelude) {
    if (!frame.in_prelude && unwound_.empty()) {
      diagnose_prelude_call(error_, machine_, call, function, scope);
    }
    return;
  }
  // A function without a name goes by the one that the program called it by.
  const bool borrows_name = !function.name && !frame.in_prelude;
  const Name name = borrows_name ? call.child(0).name : function.name;
  const bool is_callback = frame.caller != nullptr;
  unwound_.add(name ? name.text() : "<lambda>", (is_callback ? *frame.caller : **frame.program).source(),
               is_callback ? frame.call : call.span);
}

EvaluateVisitor::Task EvaluateVisitor::visit_call_or_reduction(const SyntaxNode& node) {
  bool reduces = false;
  const auto ask = [&] { reduces = is_index_notation(machine_, node); };
  RICCI_STEP(ask)
  Task task = reduces ? visit_notation(node) : visit_call(node);
  co_await std::move(task);
}

EvaluateVisitor::Task EvaluateVisitor::visit_call(const SyntaxNode& node) {
  const std::size_t base = stack_.size();
  if (const SyntaxNode* receiver = receiver_of(node)) {
    const auto check = [&] { require_no_malformed_reduction(machine_, node); };
    RICCI_STEP(check)
    RICCI_PUSH(*receiver)
  }
  bool is_sequence = false;
  if (node.children.size() > 1 && node.child(1).kind == SyntaxKind::tensor) {
    const auto ask = [&] { is_sequence = takes_sequence(machine_, node); };
    RICCI_STEP(ask)
  }
  if (is_sequence) {
    co_await visit_strict(node.child(1), true);
  }
  for (std::size_t index = is_sequence ? 2 : 1; index < node.children.size() && !cut_short(); ++index) {
    RICCI_PUSH(node.child(index))
  }
  if (cut_short()) {
    co_return;
  }
  std::variant<Value, Activation> begun;
  const auto begin = [&] {
    try {
      begun = begin_call(context_, machine_, node, stack_from(base));
    } catch (Error& error) {
      diagnose_call(error, machine_, node, stack_from(base));
      throw;
    }
    if (std::holds_alternative<Activation>(begun)) {
      require_call_room(machine_, call_depth_, node.span);
    }
  };
  RICCI_STEP(begin)
  stack_.resize(base);
  if (auto* result = std::get_if<Value>(&begun)) {
    stack_.push_back(std::move(*result));
    co_return;
  }
  Activation& activation = std::get<Activation>(begun);
  quick::Runner* const quick = runner();
  const bool is_taken_over = quick != nullptr && quick->take_over_call(node, activation);
  Task task = is_taken_over ? visit_routine() : visit_activation(node, activation);
  co_await std::move(task);
}

EvaluateVisitor::Task EvaluateVisitor::visit_activation(const SyntaxNode& call, Activation& activation) {
  const std::size_t base = stack_.size();
  const Closure& closure = *activation.closure;
  if (closure.host) {
    co_await visit_host_call(call.span, *closure.host, arguments_of(activation));
    co_return;
  }
  if (call_depth_ == 0 && options_.after_statement) {
    watched_block_ = closure.node->children.back();
  }
  Frame& frame = machine_.frame();
  Frame callee{
      .program = &closure.program, .owner = activation.scope.get(), .in_prelude = closure.in_prelude};
  callee.scope = std::move(activation.scope);
  if (closure.in_prelude) {
    callee.caller = frame.in_prelude ? frame.caller : frame.program->get();
    callee.call = frame.in_prelude ? frame.call : call.span;
  }
  std::swap(frame, callee);
  ++call_depth_;
  if (yield_is_due()) {
    co_await yield();
  }
  if (const SyntaxNode& body = *closure.node->children.back(); !try_inline(body)) {
    Task task = speculates(closure) ? visit_speculation(body) : visit(body);
    co_await std::move(task);
  }
  --call_depth_;
  std::swap(frame, callee);
  if (flow_ == Flow::return_) {
    flow_ = Flow::normal;
    stack_.resize(base);
    stack_.push_back(std::exchange(returned_, {}));
  } else if (flow_ == Flow::error) {
    unwind_call(call, *closure.node, closure.in_prelude, *callee.scope);
  }
  context_.environment().collector().end_scope(std::move(callee.scope));
  context_.environment().collector().collect_if_due();
}

}  // namespace ricci::core
