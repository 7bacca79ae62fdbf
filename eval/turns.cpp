#include "eval/turns.hpp"

#include "eval/environment.hpp"

namespace ricci::core {
namespace {

Iterator iterator_over(Machine& machine, Span span, const Value& iterable) {
  machine.at(span);
  machine.require_iterable(iterable);
  return Iterator(iterable);
}

Gauge::Use gauge_for(Context& context, Machine& machine, const Value& iterable) {
  Gauges* gauges = machine.frame().in_prelude ? nullptr : context.environment().overrides().gauges;
  return {gauges != nullptr ? &gauges->loop : nullptr, gauges != nullptr ? length_of(iterable) : 0};
}

}  // namespace

Turns::Turns(Context& context, Machine& machine, const SyntaxNode& loop, const Value& iterable)
    : context_(context),
      machine_(machine),
      span_(loop.child(1).span),
      iterator_(iterator_over(machine, span_, iterable)),
      gauge_(gauge_for(context, machine, iterable)) {}

std::optional<Value> Turns::next() {
  machine_.at(span_);
  if (!item_) {
    item_ = iterator_.next(context_);
  }
  if (item_ && item_->is<NodePtr>()) {
    item_ = machine_.adopt(*item_);
  }
  return std::exchange(item_, std::nullopt);
}

}  // namespace ricci::core
