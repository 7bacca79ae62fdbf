#include "eval/copier.hpp"

#include "eval/containers.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "expr/graph.hpp"

namespace ricci::core {
namespace {

// A larger tensor may be meant to be fused into its users, and never stored.
constexpr std::size_t most_finished_bytes = std::size_t{64} << 20;

constexpr std::size_t steps_per_object = 8;

bool is_always_shared(const Value& value) {
  return !value.is<NodePtr>() && !value.is<ClosurePtr>() && members_of(value) == nullptr;
}

/// Whether `copy` is the very object that `original` is. NaN is not equal to itself, so numbers are not
/// compared.
bool is_shared(const Value& original, const Value& copy) {
  return is_always_shared(original) || original.variant() == copy.variant();
}

}  // namespace

OwnedScopes::~OwnedScopes() {
  std::vector<Value> values;
  for (const AmbitoPtr& scope : scopes_) {
    scope->release_into(values);
  }
}

void OwnedScopes::hand_to(Environment& environment) {
  for (AmbitoPtr& scope : std::exchange(scopes_, {})) {
    environment.collector().end_scope(std::move(scope));
  }
}

Value Copier::copy(const Value& value) {
  Value result = begin(value);
  while (!unfilled_scopes_.empty() || !unfilled_defaults_.empty()) {
    if (!unfilled_defaults_.empty()) {
      Closure& closure = *unfilled_defaults_.back();
      unfilled_defaults_.pop_back();
      closure.defaults = begin(closure.defaults).as<TuplePtr>();
      continue;
    }
    const auto [original, scope] = unfilled_scopes_.back();
    unfilled_scopes_.pop_back();
    for (const Ambito::Variable& variable : original->variables()) {
      // An outermost scope's deleted variable hides nothing, where an inner one's would.
      if (variable.value) {
        scope->declare(variable.name).value = begin(*variable.value);
      } else if (original->parent()) {
        scope->declare(variable.name);
      }
    }
  }
  if (options_.earlier != nullptr) {
    options_.earlier->insert(closure_copies_.begin(), closure_copies_.end());
  }
  return result;
}

Value Copier::begin(const Value& value) {
  pace_.step();
  if (options_.shares_only_elements && value.is<StringPtr>()) {
    return copy_string(*value.as<StringPtr>());
  }
  if (is_always_shared(value)) {
    return value;
  }
  pace_.step(steps_per_object);
  if (const auto* tensor = value.get_if<NodePtr>()) {
    const GraphNode& node = **tensor;
    if (options_.finishes && !node.traced() && !node.operands().empty() &&
        node.bytes() <= std::min(most_finished_bytes, context_.budget()->room())) {
      force(context_, *tensor);
    }
    return copy_graph(*tensor);
  }
  const auto* closure = value.get_if<ClosurePtr>();
  const void* address = closure != nullptr ? static_cast<const void*>(closure->get()) : members_of(value);
  if (const auto known = values_.find(address); known != values_.end()) {
    return known->second;
  }
  Value made = closure != nullptr ? Value(begin_closure(*closure)) : begin_container(value);
  values_.emplace(address, made);
  return made;
}

Value Copier::copy_string(const String& string) {
  if (!values_.contains(&string)) {
    pace_.step_over_bytes(string.text.size());
    values_.emplace(&string, make_string(context_.budget(), string.text));
  }
  return values_.at(&string);
}

// Recursion is bounded by max_container_depth.
Value Copier::begin_container(const Value& container) {
  Tuple& members = *members_of(container);
  const bool may_share = !options_.shares_only_elements;
  std::vector<Value> items;
  for (std::size_t index = 0; index < members.size(); ++index) {
    Value item = begin(members.items()[index]);
    if (may_share && items.empty() && is_shared(members.items()[index], item)) {
      continue;
    }
    if (items.empty()) {
      items.reserve(members.size());
      std::ranges::copy(members.items().first(index), std::back_inserter(items));
    }
    items.push_back(std::move(item));
  }
  if (may_share && items.empty()) {
    members.mark_settled();
    return container;
  }
  if (const auto* original = container.get_if<DictPtr>()) {
    auto dict = std::make_shared<Dict>(context_.budget());
    for (std::size_t index = 0; index < items.size(); ++index) {
      pace_.step(steps_per_object);
      dict->set((*original)->keys()[index], std::move(items[index]));
    }
    return dict;
  }
  auto tuple = std::make_shared<Tuple>(context_.budget(), std::move(items));
  tuple->name_items(members.fields());
  return tuple;
}

ClosurePtr Copier::begin_closure(const ClosurePtr& closure) {
  if (closure->in_prelude && !closure->scope->parent()) {
    return closures_.emplace_back(closure);  // The library's own, which nothing writes to.
  }
  if (options_.earlier != nullptr && options_.earlier->contains(closure.get())) {
    return closures_.emplace_back(options_.earlier->at(closure.get()));
  }
  std::vector<AmbitoPtr> chain;
  AmbitoPtr copied;
  for (AmbitoPtr scope = closure->scope; !copied; scope = AmbitoPtr(scope->parent())) {
    pace_.step();
    if (const auto known = scope_copies_.find(scope.get()); known != scope_copies_.end()) {
      copied = known->second;
    } else if (scope->parent()) {
      chain.push_back(scope);
    } else if (scope.get() == options_.inner) {
      chain.push_back(scope);
      copied = options_.top;
    } else {
      copied = closure->in_prelude ? scope : options_.top;
    }
  }
  for (; !chain.empty(); chain.pop_back()) {
    copied = std::make_shared<Ambito>(std::move(copied));
    scopes_.add(copied);
    scope_copies_.emplace(chain.back().get(), copied);
    unfilled_scopes_.emplace_back(chain.back().get(), copied.get());
  }
  auto copy = std::make_shared<Closure>();
  copy->charge = Charge(context_.budget(), closure->charge.bytes());
  copy->program = closure->program;
  copy->node = closure->node;
  copy->scope = std::move(copied);
  copy->defaults = closure->defaults;
  copy->in_prelude = closure->in_prelude;
  copy->host = closure->host;
  if (copy->defaults) {
    unfilled_defaults_.push_back(copy.get());
  }
  closures_.push_back(copy);
  if (options_.earlier != nullptr) {
    closure_copies_.emplace(closure.get(), copy);
  }
  return copy;
}

NodePtr Copier::copy_graph(const NodePtr& root) {
  std::vector<NodePtr> stack{root};
  while (!stack.empty()) {
    pace_.step(steps_per_object);
    const NodePtr node = stack.back();
    const std::size_t before = stack.size();
    const auto require = [&](const NodePtr& under) {
      if (under && !nodes_.contains(under.get())) {
        stack.push_back(under);
      }
    };
    std::ranges::for_each(node->operands(), require);
    require(node->cell().beneath);
    if (stack.size() == before) {
      stack.pop_back();
      if (!nodes_.contains(node.get())) {
        nodes_.emplace(node.get(), std::pair(node, copy_node(*node)));
      }
    }
  }
  return nodes_.at(root.get()).second;
}

NodePtr Copier::copy_node(const GraphNode& node) {
  NodePtr copy;
  if (node.finished() && !is_one_of<Fill, Count>(node.primitive())) {
    copy = std::make_shared<GraphNode>(options_.elements_of ? options_.elements_of(node) : node.value(),
                                       node.device());
  } else {
    Operands operands;
    for (const NodePtr& operand : node.operands()) {
      operands.push_back(nodes_.at(operand.get()).second);
    }
    copy = std::make_shared<GraphNode>(node.primitive(), node.type(), node.device(), std::move(operands));
    if (node.finished() && !options_.elements_of) {
      copy->finish(node.value());
    }
  }
  copy->span = node.span;
  copy->cell().source = node.cell().source;
  copy->cell().read_whole = node.cell().read_whole;
  if (const NodePtr& beneath = node.cell().beneath) {
    copy->cell().beneath = nodes_.at(beneath.get()).second;
  }
  return copy;
}

}  // namespace ricci::core
