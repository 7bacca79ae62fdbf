// The visitor's part in index notation: the scope of the indices, and the one run of the body.
#include "eval/calculus/extents.hpp"
#include "eval/notation/operations.hpp"
#include "eval/visitor_steps.hpp"
#include "expr/resolve.hpp"

namespace ricci::core {

EvaluateVisitor::Task EvaluateVisitor::visit_notation(const SyntaxNode& node) {
  const bool defines = node.kind == SyntaxKind::define;
  open_scope();
  Frame& frame = machine_.frame();
  Ambito* const outer = std::exchange(frame.indexed, frame.scope.get());
  co_await visit_indexed(node, defines ? std::nullopt : reduction_called(node));
  frame.indexed = outer;
  close_scope();
  if (flow_ != Flow::normal && flow_ != Flow::error) {
    machine_.at(node.child(1).span);
    attempt([] { fail(ErrorKind::syntax, "return, break and continue cannot leave index notation"); });
  }
  if (defines && !cut_short()) {
    const auto assign = [&] { machine_.change(node, root_of(node.child(0)), {}, stack_.back()); };
    RICCI_STEP(assign)
    stack_.back() = {};
  }
}

EvaluateVisitor::Task EvaluateVisitor::visit_indexed(const SyntaxNode& node,
                                                     std::optional<Reduction> reduction) {
  notation::Trace::Opening opening = machine_.trace().open();
  for (SyntaxNode* written : binders_of(node)) {
    const Binder binder = as_binder(*written).value();
    if (binder.extent != nullptr) {
      RICCI_PUSH(*binder.extent)
    } else {
      stack_.emplace_back();
    }
    const auto bind = [&] {
      std::optional<std::int64_t> extent;
      if (binder.extent != nullptr) {
        machine_.at(binder.extent->span);
        machine_.require_fixed(stack_.back(), "an extent cannot be", "leave terms out with where");
        extent = to_extent(context_, stack_.back(), "an extent");
      }
      machine_.at(written->span);
      machine_.declare(*binder.name, machine_.trace().bind(opening, binder.name->name.text(), extent));
    };
    RICCI_STEP(bind)
    stack_.pop_back();
  }
  RICCI_PUSH(node.child(1))
  const auto close = [&] {
    machine_.at(node.child(1).span);
    notation::require_scalar(stack_.back(), "the body of index notation");
    machine_.at(node.span);
    stack_.back() = machine_.trace().close(opening, reduction, stack_.back());
  };
  RICCI_STEP(close)
}

}  // namespace ricci::core
