#include "session/scopes/snapshot.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "eval/check.hpp"
#include "eval/library.hpp"
#include "eval/tensor/settle.hpp"
#include "session/scopes/frozen.hpp"
#include "session/scopes/loans.hpp"

namespace ricci::core {
namespace {

const Value* find_global(const std::shared_ptr<Globals>& globals, Name name) {
  const Ambito::Variable* variable = globals ? globals->scope->find_within(name, *globals->scope) : nullptr;
  return variable != nullptr && variable->value ? &*variable->value : nullptr;
}

/// An import may use any variable. An attribute may be a function that is called as a method.
void add_names_used(Context& context, const Snapshot& snapshot, std::vector<const SyntaxNode*> nodes,
                    std::vector<Name>& names) {
  while (!nodes.empty()) {
    context.poll();
    const SyntaxNode& node = *nodes.back();
    nodes.pop_back();
    nodes.insert(nodes.end(), node.children.begin(), node.children.end());
    if (node.kind == SyntaxKind::import) {
      snapshot.list(names);
    } else if (node.kind == SyntaxKind::name || node.kind == SyntaxKind::attribute) {
      names.push_back(node.name);
    }
  }
}

}  // namespace

Globals::Globals(std::shared_ptr<Environment> trunk)
    : environment(std::move(trunk)), scope(std::make_shared<Ambito>(environment.library())) {}

Globals::~Globals() {
  std::vector<Value> values;  // Among them are closures that hold the scope.
  scope->release_into(values);
}

std::unique_lock<std::timed_mutex> lock_for_copying(Context& context, Globals& globals) {
  constexpr std::chrono::microseconds patience{500};
  std::unique_lock lock(globals.copying, std::defer_lock);
  while (!lock.try_lock_for(patience)) {
    context.expect_wait();
    context.poll();
  }
  return lock;
}

bool Snapshot::has(Name name) const {
  return (bindings && bindings->contains(name)) || find_global(globals, name) != nullptr;
}

void Snapshot::list(std::vector<Name>& names) const {
  if (bindings) {
    std::ranges::transform(*bindings, std::back_inserter(names), &Bindings::value_type::first);
  }
  for (const Ambito::Variable& variable :
       globals ? globals->scope->variables() : std::span<Ambito::Variable>()) {
    if (variable.value) {
      names.push_back(variable.name);
    }
  }
}

std::optional<Value> Snapshot::fetch(Context& context, Name name, const AmbitoPtr& top,
                                     const TensorSource& tensor_of, ClosureCopies& earlier) const {
  if (bindings) {
    if (const auto found = bindings->find(name); found != bindings->end()) {
      return value_of(context, found->second, top, tensor_of);
    }
  }
  const Value* value = find_global(globals, name);
  if (value == nullptr || value->is_number()) {
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  const std::unique_lock lock = lock_for_copying(context, *globals);
  Copier copier(context, {.top = top, .finishes = true, .earlier = &earlier});
  Value copy = copier.copy(*value);
  copier.scopes().hand_to(context.environment());
  return copy;
}

Snapshot Snapshot::part_reached(Context& context, const std::vector<const SyntaxNode*>& roots,
                                std::span<const Name> hidden) const {
  const auto part = std::make_shared<Globals>(context.environment().trunk());
  Context own(part->environment, context.budget(), context.stop());
  if (globals) {
    part->environment.inherit(globals->environment);
  }
  const auto copy_tensor = [&](const TensorData& tensor) { return copy_for_evaluation(own, tensor); };
  std::vector<Name> wanted;
  add_names_used(context, *this, roots, wanted);
  std::erase_if(wanted, [&](Name name) { return std::ranges::count(hidden, name) != 0; });
  boost::unordered_flat_set<Name> seen;
  ClosureCopies closures;
  while (!wanted.empty()) {
    const Name name = wanted.back();
    wanted.pop_back();
    if (seen.insert(name).second && has(name)) {
      const Value value = fetch(own, name, part->scope, copy_tensor, closures).value();
      part->scope->declare(name).value = value;
      add_names_used(context, *this, functions_in(own, value), wanted);
    }
  }
  await_devices(own);
  return {part, nullptr};
}

Value value_of(Context& context, const Input& input, const AmbitoPtr& top,
               const Snapshot::TensorSource& tensor_of) {
  if (const TensorDataPtr& tensor = Boundary::tensor_data(input)) {
    return tensor_of(*tensor);
  }
  const FrozenPtr& frozen = Boundary::frozen(input);
  return frozen ? frozen->thaw(context, top) : Value();
}

void check_names(const Parsed& parsed, const Snapshot& snapshot, std::vector<Name> inputs,
                 const std::stop_token& stop) {
  snapshot.list(inputs);
  Ambito known(parsed.trunk->library());
  for (const Name name : inputs) {
    known.declare(name).value.emplace();
  }
  check_names(*parsed.trunk, parsed.resolved, known, stop);
}

std::shared_ptr<Globals> copy_of(Context& context, Globals& original) {
  auto copy = std::make_shared<Globals>(original.environment.trunk());
  copy->environment.inherit(original.environment);
  const std::unique_lock lock = lock_for_copying(context, original);
  Copier copier(context, {.top = copy->scope});
  for (const Ambito::Variable& variable : original.scope->variables()) {
    if (variable.value) {
      copy->scope->declare(variable.name).value = copier.copy(*variable.value);
    }
  }
  copier.scopes().hand_to(copy->environment);
  return copy;
}

std::vector<const SyntaxNode*> functions_in(Context& context, const Value& value) {
  Copier copier(context, {.top = std::make_shared<Ambito>(context.environment().library())});
  copier.copy(value);
  boost::unordered_flat_set<const SyntaxNode*> nodes;
  for (const ClosurePtr& closure : copier.closures()) {
    if (!closure->in_prelude) {
      nodes.insert(closure->node);
    }
  }
  return {nodes.begin(), nodes.end()};
}

}  // namespace ricci::core
