// The Machine's work on variables: assignment, declaration, update and deletion.
#include <algorithm>

#include "eval/access.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/diagnosis/operands.hpp"
#include "eval/machine.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/settle.hpp"
#include "expr/graph.hpp"
#include "expr/resolve.hpp"

namespace ricci::core {

boost::container::small_vector<const SyntaxNode*, 4> Machine::subscripts_of(const SyntaxNode& target) {
  boost::container::small_vector<const SyntaxNode*, 4> subscripts;
  for (const SyntaxNode* part = &target; part->kind != SyntaxKind::name; part = &part->child(0)) {
    if (part->kind == SyntaxKind::index) {
      subscripts.push_back(&part->child(1));
    }
  }
  std::reverse(subscripts.begin(), subscripts.end());
  return subscripts;
}

void Machine::evaluate_change(const SyntaxNode& statement) {
  const SyntaxNode& target = statement.child(0);
  const Value value = evaluate(statement.child(1));
  if (target.kind == SyntaxKind::name) {
    return change(statement, target, {}, value);
  }
  Values subscripts;
  for (const SyntaxNode* subscript : subscripts_of(target)) {
    subscripts.push_back(evaluate(*subscript));
  }
  change(statement, target, {subscripts.data(), subscripts.size()}, value);
}

Ambito::Variable& Machine::variable_to_change(const SyntaxNode& name) {
  Ambito::Variable* variable = frame_.scope->find_within(name.name, *frame_.owner);
  if (variable == nullptr) {
    variable = frame_.owner->take_over(name.name);
  }
  if (variable == nullptr || !variable->value) {
    look_up(name);
    at(name.span);
    fail(ErrorKind::name, "'{}' is not a variable of this program: assign it before changing it",
         name.name.text());
  }
  return *variable;
}

void Machine::assign_name(Name name, const Value& value) {
  Ambito::Variable* nearest = frame_.scope->find_within(name, *frame_.owner);
  (nearest != nullptr ? *nearest : frame_.owner->declare(name)).value = value;
}

void Machine::change(const SyntaxNode& statement, const SyntaxNode& target, std::span<const Value> subscripts,
                     const Value& value) {
  at(statement.span);
  const bool is_whole = target.kind == SyntaxKind::name;
  if (statement.kind == SyntaxKind::let) {
    return declare(target, value);
  }
  if ((frame_.indexed != nullptr || is_tracing()) &&
      change_in_notation(statement, target, subscripts, value)) {
    return;
  }
  if (is_whole && (statement.kind == SyntaxKind::assign || statement.kind == SyntaxKind::define)) {
    return assign_name(target.name, value);
  }
  std::optional<Value>& root = variable_to_change(is_whole ? target : root_of(target)).value;
  if (is_formula(*root) && !value.is<NodePtr>() && statement.kind != SyntaxKind::del &&
      &target == &statement.child(0)) {
    if (const Value exact = for_formula(value, *statement.children.back()); is_formula(exact)) {
      return change(statement, target, subscripts, exact);
    }
  }
  if (is_whole) {
    if (statement.kind == SyntaxKind::del) {
      root.reset();
      return;
    }
    try {
      apply_update(context_, statement.operators[0], *root, value);
    } catch (Error& error) {
      diagnose_update(error, *this, statement, *root, value);
      throw;
    }
    return;
  }

  boost::container::small_vector<Accessor, 2> steps;
  std::size_t unused = subscripts.size();
  for (const SyntaxNode* part = &target; part->kind != SyntaxKind::name; part = &part->child(0)) {
    steps.push_back(part->kind == SyntaxKind::index ? Accessor{{}, subscripts[--unused]}
                                                    : Accessor{part->name, {}});
  }
  std::reverse(steps.begin(), steps.end());
  const std::span<const Accessor> path(steps.data(), steps.size());
  if (target.kind == SyntaxKind::index && compares_text(target.child(1))) {
    Value object = *root;
    for (const auto& [field, subscript] : path.first(path.size() - 1)) {
      object = field ? get_attribute(context_, object, field.text()) : get_item(context_, object, subscript);
    }
    refuse_compared_labels(object, target.child(1), subscripts.back());
  }
  if (statement.kind == SyntaxKind::assign) {
    assign_at(context_, *root, path, value);
  } else if (statement.kind == SyntaxKind::update) {
    update_at(context_, *root, path, statement.operators[0], value);
  } else {
    erase_at(context_, *root, path);
  }
}

std::vector<Value> Machine::unpack(const SyntaxNode& targets, const Value& value) {
  at(targets.span);
  require_iterable(value);
  const Iterator refuses_what_has_no_items(value);
  if (const std::int64_t count = length_of(value); count != std::ssize(targets.children)) {
    fail(ErrorKind::value, "cannot unpack {} values into {} targets", count, targets.children.size());
  }
  return items_of(context_, value);
}

void Machine::declare(const SyntaxNode& target, const Value& value) {
  if (target.kind == SyntaxKind::name) {
    frame_.scope->declare(target.name).value = value;
    return;
  }
  const std::vector<Value> items = unpack(target, value);
  for (std::size_t index = 0; index < items.size(); ++index) {
    declare(target.child(index), items[index]);
  }
}

void Machine::settle_carried(const SyntaxNode& loop) {
  boost::container::small_vector<const Value*, 8> carried;
  for (const Name name : loop.variables) {
    const Value* value = frame_.scope->find(name);
    if (value != nullptr && (value->is<NodePtr>() || value->is<TuplePtr>() || value->is<DictPtr>())) {
      carried.push_back(value);
    }
  }
  if (!carried.empty()) {
    at(loop.span);
    settle(context_, {carried.data(), carried.size()});
  }
}

}  // namespace ricci::core
