// The Machine's part in index notation: its trace, and the statements that must know of stand-ins.
#include "eval/machine.hpp"

#include <algorithm>

#include "eval/notation/operations.hpp"
#include "expr/resolve.hpp"

namespace ricci::core {

notation::Trace& Machine::trace() {
  if (!trace_) {
    trace_ = std::make_unique<notation::Trace>(context_);
  }
  trace_->at(frame_.caller != nullptr ? notation::Place{frame_.caller->source(), frame_.call}
                                      : notation::Place{(*frame_.program)->source(), span_});
  return *trace_;
}

bool Machine::has_indices() const {
  return !trace_->empty();
}

bool Machine::varies(const Value& value) const {
  return trace_ && trace_->find(value) != nullptr;
}

void Machine::require_fixed(const Value& value, std::string_view what, std::string_view advice) {
  if (varies(value)) {
    trace_->refuse(*trace_->find(value), what, advice);
  }
}

void Machine::require_iterable(const Value& value) {
  require_fixed(value, "cannot iterate over", "subscript it, or reduce it as in sum[k](…)");
}

// True if it has made the change.
bool Machine::change_in_notation(const SyntaxNode& statement, const SyntaxNode& target,
                                 std::span<const Value> subscripts, const Value& value) {
  // The body runs only once, and no stand-in may outlive it.
  const SyntaxNode& root = root_of(target);
  if (frame_.indexed != nullptr && frame_.scope->find_within(root.name, *frame_.indexed) == nullptr) {
    fail(ErrorKind::name, "index notation cannot change '{}', which is outside it: declare a name with let",
         root.name.text());
  }
  const bool is_whole = target.kind == SyntaxKind::name;
  if (is_whole && statement.kind != SyntaxKind::update) {
    return false;
  }
  Value& old = variable_to_change(root).value.value();
  if (is_whole) {
    const std::optional<Value> updated = notation::trace_binary(trace(), statement.operators[0], old, value);
    if (updated) {
      old = *updated;
    }
    return updated.has_value();
  }
  const auto require_none_within = [&](const Value& part) {
    if (const notation::Varying* varying = trace().find_within(part)) {
      trace_->refuse(*varying, "cannot change part of a variable with", "define the whole with :=");
    }
  };
  require_none_within(old);
  require_none_within(value);
  std::ranges::for_each(subscripts, require_none_within);
  return false;
}

}  // namespace ricci::core
