#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

// Reading, changing and iterating over the parts of tuples, dicts, strings, ranges and tensors.

Value get_item(Context& context, const Value& object, const Value& subscript);

/// A dict's entry, or an attribute of a tensor or plain number.
Value get_attribute(Context& context, const Value& object, std::string_view name);

/// `start:stop:step`, each None, an integer or an integer tensor of rank 0.
Value make_slice(Context& context, const Value& start, const Value& stop, const Value& step);

/// Whether it is written as a comparison with a string.
bool compares_text(const SyntaxNode& written);

/// `x[labels == "a"]` looks like a filter, but a tuple never equals a string, and `x[False]` is empty.
void refuse_compared_labels(const Value& object, const SyntaxNode& written, const Value& subscript);

/// One step from a variable to the part that a statement changes: `.attribute`, or else `[subscript]`.
struct Accessor {
  Name attribute;
  Value subscript;
};

// Each takes a path of at least one step, copies the shared containers on it, and on failure leaves `root`
// whole.
void assign_at(Context& context, Value& root, std::span<const Accessor> path, const Value& value);
void update_at(Context& context, Value& root, std::span<const Accessor> path, Operator op,
               const Value& operand);
void erase_at(Context& context, Value& root, std::span<const Accessor> path);

/// `len`.
std::int64_t length_of(const Value& value);

/// Steps through a tuple, a range, a string's code points, a dict's keys or a tensor's first axis.
class Iterator {
 public:
  /// Fails if the value is none of those.
  explicit Iterator(Value iterable);

  /// Nothing after the last item. If it throws, the iterator has not moved.
  std::optional<Value> next(Context& context);

  // For a caller that reads the next item of a tuple, range or tensor by itself.
  [[nodiscard]] const Value& iterable() const { return iterable_; }
  [[nodiscard]] std::int64_t position() const { return position_; }
  void skip() { ++position_; }

 private:
  Value iterable_;
  std::int64_t position_ = 0;
};

/// Every item of an iterable. Refuses at once a number of items that the budget could not hold.
std::vector<Value> items_of(Context& context, const Value& iterable);

}  // namespace ricci::core
