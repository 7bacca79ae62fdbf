#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// Bounds the recursion of whatever walks, compares, prints or destroys nested tuples and dicts.
inline constexpr std::size_t max_container_depth = 1'000;

/// Fails with a limit error if storing `item` under `levels` containers would pass max_container_depth.
void require_nesting_room(const Value& item, std::size_t levels);

/// Every method that fails, on the budget or on max_container_depth, leaves the tuple whole.
class Tuple {
 public:
  Tuple(const BudgetPtr& budget, std::vector<Value> items);

  /// The names of the items, as in `eigh(A).eigenvalues`; most tuples have none.
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }

  /// `fields` outlives the tuple, and has one name for each item.
  void name_items(std::span<const std::string_view> fields) { fields_ = fields; }

  [[nodiscard]] std::span<const Value> items() const { return items_; }
  [[nodiscard]] std::size_t size() const { return items_.size(); }

  /// At least the levels of containers from here down, this one included.
  [[nodiscard]] std::size_t depth() const { return depth_; }

  /// Amortised O(1) an item. `more` is no part of this tuple.
  void append(std::span<const Value> more);
  void erase(std::size_t index);

  /// Lets `change` alter one item where it lies, so that a sole owner stays one.
  /// A change that deepens the item calls require_nesting_room first.
  template <class Change>
  void modify(std::size_t index, Change&& change) {
    std::forward<Change>(change)(items_[index]);
    note_stored(index);
  }

  /// The item itself, for a caller that stores a number there, which neither deepens nor unsettles the tuple.
  [[nodiscard]] Value& place_for_number(std::size_t index) { return items_[index]; }

  /// Visits at least the items stored since `mark_settled`, which are all that can hold unfinished tensors.
  /// Amortised O(1) a store.
  template <class Visit>
  void for_each_unsettled(Visit visit) const {
    for (const std::size_t index : replaced_) {
      if (index < settled_count_) {
        visit(items_[index]);
      }
    }
    for (const Value& item : items().subspan(settled_count_)) {
      visit(item);
    }
  }

  [[nodiscard]] bool is_settled() const { return settled_count_ == size() && replaced_.empty(); }
  void mark_settled();

  /// Empties the tuple into `out`, so that a long chain of values can be destroyed without recursion.
  void release_into(std::vector<Value>& out);

 private:
  void note_stored(std::size_t index);

  std::vector<Value> items_;
  std::span<const std::string_view> fields_;
  std::size_t depth_ = 1;
  std::size_t settled_count_ = 0;  // The leading items are settled, but for those in `replaced_`.
  std::vector<std::size_t> replaced_;
  Charge charge_;
};

/// String keys in insertion order.
class Dict {
 public:
  explicit Dict(const BudgetPtr& budget);
  Dict(const BudgetPtr& budget, const Dict& other);

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::span<const std::string> keys() const { return keys_; }

  /// In the order of the keys. Add and remove entries through the Dict.
  [[nodiscard]] const Tuple& values() const { return values_; }
  [[nodiscard]] Tuple& values() { return values_; }

  [[nodiscard]] std::optional<std::size_t> position(std::string_view key) const;
  [[nodiscard]] const Value* find(std::string_view key) const;
  void set(std::string_view key, Value value);
  void erase(std::size_t position);

 private:
  std::vector<std::string> keys_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  Tuple values_;
  Charge charge_;
};

/// A tuple itself or a dict's values; null for anything else.
Tuple* members_of(const Value& value);

/// Before gathering `count` values, each with `extra_bytes` of its own: fails if the budget could not hold
/// them, and announces the wait if they are many.
void expect_items(Context& context, std::size_t count, std::size_t extra_bytes = 0);

Value make_string(const BudgetPtr& budget, std::string text);
Value make_tuple(const BudgetPtr& budget, std::vector<Value> items);

}  // namespace ricci::core
