#include "session/scopes/inventory.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "eval/access.hpp"
#include "eval/containers.hpp"
#include "session/scopes/frozen.hpp"
#include "session/tensor/tensor_data.hpp"

namespace ricci::core {
namespace {

/// Adds up the tensors and strings in a value, each once.
class Tally {
 public:
  Tally(Context& context, VariableInfo& entry) : pace_(context), entry_(entry) {}

  // Recursion is bounded by max_container_depth.
  void add(const Value& value) {
    pace_.step();
    if (const auto* tensor = value.get_if<NodePtr>(); tensor != nullptr && is_new(tensor->get())) {
      if (!(*tensor)->traced()) {
        entry_.bytes += saturated_product((*tensor)->bytes(), 1);
        entry_.is_deferred = entry_.is_deferred || !(*tensor)->finished();
      }
    } else if (const auto* string = value.get_if<StringPtr>(); string != nullptr && is_new(string->get())) {
      entry_.bytes += (*string)->text.size();
    } else if (const Tuple* members = members_of(value); members != nullptr && is_new(members)) {
      std::ranges::for_each(members->items(), [this](const Value& item) { add(item); });
    }
  }

 private:
  bool is_new(const void* object) { return seen_.insert(object).second; }

  Pace pace_;
  VariableInfo& entry_;
  boost::unordered_flat_set<const void*> seen_;
};

std::string_view type_of(const Value& value) {
  return std::visit<std::string_view>(
      Overloaded{
          [](None) { return "None"; },
          [](bool) { return "bool"; },
          [](std::int64_t) { return "int"; },
          [](const BigIntegerPtr&) { return "int"; },
          [](double) { return "float"; },
          [](Complex) { return "complex"; },
          [](const NodePtr& node) { return node->holds_symbols() ? "formula" : info(node->dtype()).name; },
          [](const StringPtr&) { return "str"; },
          [](const TuplePtr&) { return "tuple"; },
          [](const DictPtr&) { return "dict"; },
          [](const RangePtr&) { return "range"; },
          [](const SlicePtr&) { return "slice"; },
          [](Ellipsis) { return "ellipsis"; },
          [](DType) { return "dtype"; },
          [](const ClosurePtr&) { return "function"; },
          [](const Builtin*) { return "function"; },
      },
      value.variant());
}

VariableInfo describe_variable(Context& context, std::string_view name, const Value& value) {
  VariableInfo entry{.name = std::string(name), .type = std::string(type_of(value))};
  if (const auto* tensor = value.get_if<NodePtr>()) {
    entry.shape = to_string((*tensor)->shape());
    entry.device = (*tensor)->holds_symbols() ? "" : (*tensor)->device().name();
  } else if (members_of(value) != nullptr || value.is<StringPtr>() || value.is<RangePtr>()) {
    entry.shape = to_string(Shape{length_of(value)});
  }
  Tally(context, entry).add(value);
  return entry;
}

/// The variable itself, only to be read. A host's tensor is a node for the purpose.
Value peek(const Snapshot& snapshot, Name name) {
  const auto binding = snapshot.bindings->find(name);
  if (binding == snapshot.bindings->end()) {
    return *snapshot.globals->scope->find(name);
  }
  if (const TensorDataPtr& tensor = Boundary::tensor_data(binding->second)) {
    return std::make_shared<GraphNode>(tensor->array, tensor->device);
  }
  const FrozenPtr& frozen = Boundary::frozen(binding->second);
  return frozen ? frozen->value() : Value();
}

std::vector<VariableInfo> entries_of(Context& context, Value value, std::span<const std::string> keys) {
  for (const std::string& key : keys) {
    const Value* entry = value.is<DictPtr>() ? value.as<DictPtr>()->find(key) : nullptr;
    value = entry != nullptr ? Value(*entry) : Value();
  }
  std::vector<VariableInfo> entries;
  if (const auto* dict = value.get_if<DictPtr>()) {
    for (std::size_t index = 0; index < (*dict)->size(); ++index) {
      context.poll();
      entries.push_back(describe_variable(context, (*dict)->keys()[index], (*dict)->values().items()[index]));
    }
  }
  return entries;
}

}  // namespace

std::vector<VariableInfo> inventory(Context& context, const Snapshot& snapshot, std::string_view dict) {
  std::vector<Name> names;
  snapshot.list(names);
  std::ranges::sort(names, {}, &Name::text);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const std::unique_lock lock = lock_for_copying(context, *snapshot.globals);
  if (!dict.empty()) {
    std::vector<std::string> path;
    boost::split(path, dict, [](char character) { return character == '.'; });
    const auto root = std::ranges::find(names, path.front(), &Name::text);
    return entries_of(context, root != names.end() ? peek(snapshot, *root) : Value(),
                      std::span(path).subspan(1));
  }
  std::vector<VariableInfo> variables;
  variables.reserve(names.size());
  for (const Name name : names) {
    variables.push_back(describe_variable(context, name.text(), peek(snapshot, name)));
  }
  return variables;
}

}  // namespace ricci::core
