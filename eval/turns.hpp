#pragma once

#include <optional>

#include "algebra/gauge.hpp"
#include "eval/access.hpp"
#include "eval/machine.hpp"

namespace ricci::core {

/// Where a `for` loop stands among its items, and the gauge that shows it.
class Turns {
 public:
  /// Fails if the value of the loop's iterable has no items.
  Turns(Context& context, Machine& machine, const SyntaxNode& loop, const Value& iterable);

  /// Nothing after the last item. If it throws, the next call gives the same item.
  std::optional<Value> next();

  /// Null while an item that `next` has taken is still to be given.
  [[nodiscard]] Iterator* iterator() { return item_ ? nullptr : &iterator_; }

  void count_one() const { gauge_.advance(1); }

 private:
  Context& context_;
  Machine& machine_;
  Span span_;
  Iterator iterator_;
  Gauge::Use gauge_;
  std::optional<Value> item_;
};

}  // namespace ricci::core
