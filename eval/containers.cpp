#include "eval/containers.hpp"

#include <algorithm>
#include <iterator>

#include "eval/pace.hpp"

namespace ricci::core {
namespace {

/// What shared ownership and the allocator's headers add to an object with one buffer.
constexpr std::size_t heap_overhead = 48;

std::size_t tuple_bytes(std::size_t capacity) {
  return sizeof(Tuple) + heap_overhead + capacity * sizeof(Value);
}

/// The key is held twice: in order, where the vector may be half empty, and in a tree node.
std::size_t entry_bytes(std::string_view key) {
  return 3 * sizeof(std::string) + heap_overhead + 2 * key.size();
}

std::size_t depth_of(const Value& value) {
  const Tuple* members = members_of(value);
  return members != nullptr ? members->depth() : 0;
}

/// The depth of a container of `items`. Fails past the limit.
std::size_t depth_around(std::span<const Value> items) {
  std::size_t depth = 1;
  for (const Value& item : items) {
    require_nesting_room(item, 1);
    depth = std::max(depth, depth_of(item) + 1);
  }
  return depth;
}

}  // namespace

void require_nesting_room(const Value& item, std::size_t levels) {
  if (depth_of(item) + levels > max_container_depth) {
    fail(ErrorKind::limit, "tuples and dicts are nested past the limit of {} levels", max_container_depth);
  }
}

Tuple::Tuple(const BudgetPtr& budget, std::vector<Value> items)
    : items_(std::move(items)),
      depth_(depth_around(items_)),
      charge_(budget, tuple_bytes(items_.capacity())) {}

void Tuple::append(std::span<const Value> more) {
  const std::size_t depth = depth_around(more);
  const std::size_t old_size = size();
  if (old_size + more.size() > items_.capacity()) {
    const std::size_t capacity = std::max(old_size + more.size(), old_size + old_size / 2);
    charge_.resize(tuple_bytes(capacity));
    items_.reserve(capacity);
  }
  items_.insert(items_.end(), more.begin(), more.end());
  depth_ = std::max(depth_, depth);
  fields_ = {};
}

void Tuple::erase(std::size_t index) {
  const bool may_be_deepest = depth_of(items_[index]) > 0;
  items_.erase(items_.begin() + static_cast<std::ptrdiff_t>(index));
  settled_count_ = std::min(settled_count_, index);
  fields_ = {};
  if (may_be_deepest) {
    depth_ = depth_around(items_);
  }
}

void Tuple::mark_settled() {
  // A settled tuple may be shared between threads, so it is not written again.
  if (!is_settled()) {
    settled_count_ = size();
    replaced_.clear();
  }
}

void Tuple::release_into(std::vector<Value>& out) {
  std::ranges::move(items_, std::back_inserter(out));
  items_.clear();
  mark_settled();
}

void Tuple::note_stored(std::size_t index) {
  depth_ = std::max(depth_, depth_of(items_[index]) + 1);
  // Once a fair share is replaced, a look at every item is paid for.
  constexpr std::size_t items_per_replacement = 8;
  if (replaced_.size() >= size() / items_per_replacement) {
    settled_count_ = 0;
  } else if (index < settled_count_) {
    replaced_.push_back(index);
  }
}

Dict::Dict(const BudgetPtr& budget) : values_(budget, {}), charge_(budget, sizeof(Dict) - sizeof(Tuple)) {}

Dict::Dict(const BudgetPtr& budget, const Dict& other)
    : values_(budget, {}), charge_(budget, other.charge_.bytes()) {
  values_.append(other.values_.items());
  keys_ = other.keys_;
  positions_ = other.positions_;
}

std::optional<std::size_t> Dict::position(std::string_view key) const {
  const auto found = positions_.find(key);
  return found != positions_.end() ? std::optional(found->second) : std::nullopt;
}

const Value* Dict::find(std::string_view key) const {
  const std::optional<std::size_t> found = position(key);
  return found ? &values_.items()[*found] : nullptr;
}

void Dict::set(std::string_view key, Value value) {
  if (const std::optional<std::size_t> found = position(key)) {
    require_nesting_room(value, 1);
    values_.modify(*found, [&](Value& held) { held = std::move(value); });
    return;
  }
  const std::size_t charged = charge_.bytes();
  charge_.resize(charged + entry_bytes(key));
  try {
    values_.append({&value, 1});
  } catch (const Error&) {
    charge_.resize(charged);
    throw;
  }
  positions_.emplace(key, keys_.size());
  keys_.emplace_back(key);
}

void Dict::erase(std::size_t position) {
  charge_.resize(charge_.bytes() - entry_bytes(keys_[position]));
  positions_.erase(keys_[position]);
  keys_.erase(keys_.begin() + static_cast<std::ptrdiff_t>(position));
  values_.erase(position);
  if (position < size()) {
    for (auto& [key, later] : positions_) {
      later -= later > position ? 1 : 0;
    }
  }
}

Tuple* members_of(const Value& value) {
  if (const auto* tuple = value.get_if<TuplePtr>()) {
    return tuple->get();
  }
  const auto* dict = value.get_if<DictPtr>();
  return dict != nullptr ? &(*dict)->values() : nullptr;
}

void expect_items(Context& context, std::size_t count, std::size_t extra_bytes) {
  const Charge trial(context.budget(), saturated_product(count, sizeof(Value) + extra_bytes));
  Pace(context).step(count);
}

Value make_tuple(const BudgetPtr& budget, std::vector<Value> items) {
  return std::make_shared<Tuple>(budget, std::move(items));
}

}  // namespace ricci::core
