// An `if` under a tracer, which may follow both its ways.
#include "eval/environment.hpp"
#include "eval/tracer.hpp"
#include "eval/visitor_steps.hpp"

namespace ricci::core {

EvaluateVisitor::Task EvaluateVisitor::visit_traced_if(const SyntaxNode& node, std::size_t next) {
  ITracer& tracer = *context_.environment().overrides().tracer;
  bool is_forked = false;
  bool holds = false;
  const auto test = [&] {
    is_forked = !machine_.is_tracing() && tracer.fork(context_, machine_.frame(), stack_.back(), true,
                                                      std::span(node.children).subspan(next + 1));
    holds = is_forked || machine_.holds(node.child(next), stack_.back());
  };
  while (!holds && next + 1 < node.children.size()) {
    RICCI_PUSH(node.child(next))
    RICCI_STEP(test)
    stack_.pop_back();
    next += holds ? 1 : 2;
  }
  if (next >= node.children.size()) {
    stack_.emplace_back();
    co_return;
  }
  co_await visit(node.child(next));
  if (!is_forked || cut_short()) {
    co_return;
  }
  tracer.turn(pop());
  co_await visit_traced_if(node, next + 1);
  if (!cut_short()) {
    const auto join = [&] { stack_.back() = tracer.join(context_, stack_.back()); };
    RICCI_STEP(join)
  }
}

}  // namespace ricci::core
