// The visitor's part in symbols and transforms.
#include "eval/containers.hpp"
#include "eval/notation/trace.hpp"
#include "eval/visitor_steps.hpp"
#include "expr/resolve.hpp"

namespace ricci::core {

EvaluateVisitor::Task EvaluateVisitor::visit_symbols(const SyntaxNode& node) {
  const std::size_t base = stack_.size();
  for (const SyntaxNode* target : node.children) {
    for (const SyntaxNode* extent : extents_of(*target)) {
      if (extent->kind == SyntaxKind::name) {
        const auto name = [&] { stack_.push_back(machine_.extent_named(*extent)); };
        RICCI_STEP(name)
      } else {
        RICCI_PUSH(*extent)
      }
    }
    const auto declare = [&] { machine_.declare_symbol(*target, stack_from(base)); };
    RICCI_STEP(declare)
    stack_.resize(base);
  }
  stack_.emplace_back();
}

// Nothing that a function does can be seen after it has failed, but for its effects, and those end it first.
EvaluateVisitor::Task EvaluateVisitor::visit_speculation(const SyntaxNode& body) {
  const std::size_t base = stack_.size();
  const notation::Trace::Opening opening = machine_.trace().open();
  context_.begin_speculation();
  co_await visit(body);
  context_.end_speculation();
  if (flow_ != Flow::error) {
    co_return;
  }
  try {
    std::rethrow_exception(error_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::limit && error.kind() != ErrorKind::cancelled) {
      flow_ = Flow::normal;
      error_ = nullptr;
      unwound_.clear();
      machine_.trace().forget_since(opening);
      stack_.resize(base);
      stack_.emplace_back();
    }
  } catch (...) {
    // It is no fault of the speculation's, and goes on in `error_`.
  }
}

}  // namespace ricci::core
