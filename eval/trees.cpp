#include "eval/trees.hpp"

#include <algorithm>
#include <utility>

#include "eval/containers.hpp"
#include "eval/pace.hpp"

namespace ricci::core {
namespace {

/// Containers that share parts can have more leaves than memory holds.
class Collector {
 public:
  Collector(Context& context, bool shorter)
      : pace_(context), charge_(context.budget(), 0), shorter_(shorter) {}

  bool collect(const Value& tree, const Value& other) {
    pace_.step();
    const Tuple* members = members_of(tree);
    const Tuple* others = members_of(other);
    if (tree.is<None>()) {
      return shorter_ || other.is<None>();
    }
    if (members == nullptr) {
      add(other);
      return others == nullptr;
    }
    if (others == nullptr) {
      return shorter_ &&
             std::ranges::all_of(members->items(), [&](const Value& item) { return collect(item, other); });
    }
    if (tree.is<DictPtr>() != other.is<DictPtr>() || members->size() != others->size()) {
      return false;
    }
    for (std::size_t index = 0; index < members->size(); ++index) {
      const Value* twin = tree.is<DictPtr>() ? other.as<DictPtr>()->find(tree.as<DictPtr>()->keys()[index])
                                             : &others->items()[index];
      if (twin == nullptr || !collect(members->items()[index], *twin)) {
        return false;
      }
    }
    return true;
  }

  std::vector<Value> take() { return std::move(leaves_); }

 private:
  void add(const Value& leaf) {
    if (leaves_.size() == leaves_.capacity()) {
      charge_.resize(2 * leaves_.size() * sizeof(Value));
    }
    leaves_.push_back(leaf);
  }

  Pace pace_;
  Charge charge_;
  bool shorter_;
  std::vector<Value> leaves_;
};

Value rebuilt(Pace& pace, const Value& tree, std::span<const Value>& leaves) {
  pace.step();
  const Tuple* members = members_of(tree);
  if (tree.is<None>()) {
    return tree;
  }
  if (members == nullptr) {
    return std::exchange(leaves, leaves.subspan(1)).front();
  }
  const BudgetPtr& budget = pace.context().budget();
  std::vector<Value> items;
  for (const Value& item : members->items()) {
    items.push_back(rebuilt(pace, item, leaves));
  }
  if (const auto* old = tree.get_if<DictPtr>()) {
    auto dict = std::make_shared<Dict>(budget);
    for (std::size_t index = 0; index < items.size(); ++index) {
      dict->set((*old)->keys()[index], std::move(items[index]));
    }
    return dict;
  }
  Value tuple = make_tuple(budget, std::move(items));
  tuple.as<TuplePtr>()->name_items(members->fields());
  return tuple;
}

}  // namespace

std::vector<Value> leaves_of(Context& context, const Value& tree) {
  return matching_leaves(context, tree, tree).value();
}

Value with_leaves(Context& context, const Value& tree, std::span<const Value> leaves) {
  Pace pace(context);
  return rebuilt(pace, tree, leaves);
}

std::optional<std::vector<Value>> matching_leaves(Context& context, const Value& tree, const Value& other,
                                                  bool shorter) {
  Collector collector(context, shorter);
  return collector.collect(tree, other) ? std::optional(collector.take()) : std::nullopt;
}

}  // namespace ricci::core
