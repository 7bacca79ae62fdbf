// The Translator's work on statements and control flow.
#include <algorithm>

#include "eval/machine.hpp"
#include "eval/quick/translator.hpp"
#include "expr/resolve.hpp"

namespace ricci::core::quick {
namespace {

/// `a, b = b, a` needs no tuple.
bool pairs_up(const SyntaxNode& targets, const SyntaxNode& value) {
  return targets.kind == SyntaxKind::tuple && is_list(value) &&
         targets.children.size() == value.children.size();
}

}  // namespace

void Translator::emit(const SyntaxNode& node, Slot to) {
  const Slot base = top_;
  switch (node.kind) {
    case SyntaxKind::block:
      return emit_block(node, to);
    case SyntaxKind::if_:
      return emit_if(node, to);
    case SyntaxKind::break_:
    case SyntaxKind::continue_:
    case SyntaxKind::return_:
      return emit_jump(node);
    case SyntaxKind::while_:
      emit_while(node);
      return emit_none(to);
    case SyntaxKind::for_:
      emit_for(node, false);
      return emit_none(to);
    case SyntaxKind::assign:
    case SyntaxKind::update:
      emit_change(node);
      return emit_none(to);
    case SyntaxKind::let:
      refused_ = true;  // Outside a block.
      return;
    default:
      break;
  }
  if (to == result) {
    whole_ = &node;
    add({.action = Action::leave, .a = operand(node)});
  } else if (to == nowhere) {
    add({.action = Action::clear, .a = push(node), .count = 1});
  } else {
    emit_expression(node, to);
  }
  top_ = base;
}

void Translator::emit_none(Slot to) {
  if (to == result) {
    add({.action = Action::leave, .a = constant({})});
  } else if (to != nowhere) {
    add({.action = Action::copy, .to = to, .a = constant({})});
  }
}

void Translator::emit_block(const SyntaxNode& node, Slot to) {
  const std::size_t start = visible_.size();
  const std::uint16_t scope = scope_;
  for (const SyntaxNode* statement : node.children) {
    if (statement->kind == SyntaxKind::let) {
      emit_let(*statement, start);
    } else {
      emit(*statement, statement == node.children.back() ? to : nowhere);
    }
  }
  if (node.children.empty() || node.children.back()->kind == SyntaxKind::let) {
    emit_none(to);
  }
  clear_from(start);
  visible_.resize(start);
  scope_ = scope;
}

std::size_t Translator::test(const SyntaxNode& condition) {
  const Slot base = top_;
  whole_ = &condition;
  const Slot value = operand(condition);
  if (condition.kind == SyntaxKind::comparison && condition.children.size() == 2) {
    routine_.commands.back().is_tested = true;
  }
  const std::size_t jump = add({.action = Action::test, .a = value, .node = &condition});
  top_ = base;
  return jump;
}

void Translator::emit_if(const SyntaxNode& node, Slot to) {
  std::vector<std::size_t> exits;
  std::optional<std::size_t> assigned_by_first;
  std::size_t next = 0;
  for (; next + 1 < node.children.size(); next += 2) {
    const std::size_t skip = test(node.child(next));
    const std::size_t assigned = assigned_.size();
    assigned_by_first = assigned_by_first.value_or(assigned);
    emit(node.child(next + 1), to);
    assigned_.resize(assigned);
    if (to != result && (to != nowhere || next + 2 < node.children.size())) {
      exits.push_back(add({.action = Action::jump}));
    }
    land(skip);
  }
  if (next < node.children.size()) {
    emit(node.child(next), to);
  } else {
    emit_none(to);
  }
  for (const std::size_t exit : exits) {
    land(exit);
  }
  assigned_.resize(assigned_by_first.value_or(0));
}

std::uint16_t Translator::add_loop(const SyntaxNode& loop) {
  Loop& added = routine_.loops.emplace_back();
  for (const Name name : loop.variables) {
    added.carried.push_back(slot_of(name, nullptr));
  }
  return static_cast<std::uint16_t>(routine_.loops.size() - 1);
}

Translator::OpenLoop Translator::emit_turn(const SyntaxNode& body) {
  const std::size_t assigned = assigned_.size();
  loops_.push_back({visible_.size(), top_});
  emit(body, nowhere);
  OpenLoop loop = std::move(loops_.back());
  loops_.pop_back();
  assigned_.resize(assigned);
  for (const std::size_t jump : loop.continues) {
    land(jump);
  }
  return loop;
}

void Translator::emit_while(const SyntaxNode& node) {
  const std::uint16_t table = add_loop(node);
  const std::size_t start = routine_.commands.size();
  const std::size_t exit = test(node.child(0));
  const OpenLoop loop = emit_turn(node.child(1));
  const auto back = static_cast<std::int16_t>(start - routine_.commands.size());
  add({.action = Action::repeat, .table = table, .jump = back, .node = &node});
  land(exit);
  for (const std::size_t jump : loop.breaks) {
    land(jump);
  }
}

void Translator::emit_for(const SyntaxNode& node, bool is_open) {
  const Slot base = top_;
  const std::uint16_t table = add_loop(node);
  if (!is_open) {
    add({.action = Action::open, .a = operand(node.child(1)), .table = table, .node = &node});
    top_ = base;
  }
  const std::size_t outside = visible_.size();
  const std::uint16_t scope = scope_;
  const SyntaxNode& target = node.child(0);
  const bool is_single = target.kind == SyntaxKind::name;
  const Slot item = is_single ? slot_to_declare(target.name, outside) : base;
  const std::size_t start = add({.action = Action::advance, .to = item, .table = table, .node = &node});
  if (is_single) {
    make_visible(item);
  } else {
    declare(target, reserve(), outside);
    top_ = base;
  }
  const OpenLoop loop = emit_turn(node.child(2));
  scope_ = scope;
  if (!is_single) {
    clear_from(outside);
  }
  const auto back = static_cast<std::int16_t>(start - routine_.commands.size());
  add({.action = Action::next, .to = item, .table = table, .jump = back, .node = &node});
  for (const std::size_t jump : loop.breaks) {
    land(jump);
  }
  clear_from(outside);
  visible_.resize(outside);
  land(start);
  add({.action = Action::close, .table = table});
}

void Translator::emit_jump(const SyntaxNode& node) {
  const Slot base = top_;
  if (node.kind == SyntaxKind::return_) {
    whole_ = node.children.empty() ? nullptr : &node.child(0);
    add({.action = Action::leave,
         .a = node.children.empty() ? constant({}) : operand(node.child(0)),
         .node = &node});
    top_ = base;
    return;
  }
  if (loops_.empty()) {
    refused_ = true;  // It stands in the routine's own condition, and leaves a loop around that.
    return;
  }
  OpenLoop& loop = loops_.back();
  if (top_ > loop.top) {
    add({.action = Action::clear, .a = loop.top, .count = static_cast<std::uint16_t>(top_ - loop.top)});
  }
  clear_from(loop.visible);
  (node.kind == SyntaxKind::break_ ? loop.breaks : loop.continues).push_back(add({.action = Action::jump}));
}

void Translator::unpack(const SyntaxNode& targets, Slot value) {
  const auto count = static_cast<std::uint16_t>(targets.children.size());
  add({.action = Action::unpack, .a = value, .b = reserve(count), .count = count, .node = &targets});
}

void Translator::declare(const SyntaxNode& target, Slot value, std::size_t block_start) {
  if (target.kind == SyntaxKind::name) {
    const Slot slot = slot_to_declare(target.name, block_start);
    add({.action = Action::move, .to = slot, .a = value, .node = &target});
    return make_visible(slot);
  }
  const Slot first = top_;
  unpack(target, value);
  for (std::size_t index = 0; index < target.children.size(); ++index) {
    declare(target.child(index), static_cast<Slot>(first + index), block_start);
  }
  top_ = first;
}

void Translator::emit_let(const SyntaxNode& node, std::size_t block_start) {
  const Slot base = top_;
  const SyntaxNode& target = node.child(0);
  if (target.kind == SyntaxKind::name) {
    const Slot slot = slot_to_declare(target.name, block_start);
    emit(node.child(1), slot);
    make_visible(slot);
  } else {
    declare(target, push(node.child(1)), block_start);
  }
  top_ = base;
}

void Translator::emit_change(const SyntaxNode& node) {
  const Slot base = top_;
  const SyntaxNode& target = node.child(0);
  const SyntaxNode& value = *node.children.back();
  if (node.children.size() > 2) {
    const Slot held = push(value);
    for (const SyntaxNode* each : std::span(node.children).first(node.children.size() - 1)) {
      add({.action = Action::copy, .to = top_, .a = held, .node = &node});
      store(node, *each, reserve());
      top_ = static_cast<Slot>(held + 1);
    }
    add({.action = Action::clear, .a = held, .count = 1});
  } else if (node.kind == SyntaxKind::assign && target.kind == SyntaxKind::name) {
    const Slot slot = slot_to_change(target);
    whole_ = &value;
    emit(value, slot);
    assigned_.push_back(slot);
  } else if (pairs_up(target, value)) {
    add({.action = Action::pack, .b = base, .count = push_children(value), .node = &value});
    store_items(node, target, base);
  } else {
    store(node, target, operand(value, &target));
  }
  top_ = base;
}

void Translator::store_items(const SyntaxNode& statement, const SyntaxNode& targets, Slot first) {
  for (std::size_t index = 0; index < targets.children.size(); ++index) {
    store(statement, targets.child(index), static_cast<Slot>(first + index));
  }
}

void Translator::store(const SyntaxNode& statement, const SyntaxNode& target, Slot value) {
  const Slot base = top_;
  if (target.kind == SyntaxKind::tuple) {
    unpack(target, value);
    store_items(statement, target, base);
    top_ = base;
    return;
  }
  const Slot root = slot_to_change(root_of(target));
  const Operator op = statement.kind == SyntaxKind::update ? statement.operators[0] : Operator::identity;
  Command command{.op = op, .to = root, .a = value, .b = base, .node = &statement, .part = &target};
  if (target.kind == SyntaxKind::name && statement.kind == SyntaxKind::assign) {
    command.action = Action::move;
    assigned_.push_back(root);
  } else if (target.kind == SyntaxKind::name) {
    command.action = action_of(op);
    command.a = root;
    command.b = value;
  } else if (target.kind == SyntaxKind::index && target.child(0).kind == SyntaxKind::name) {
    command.action = Action::put;
    command.is_listed = is_list(target.child(1));
    std::tie(command.b, command.count) = indices(target.child(1));
  } else {
    command.action = Action::change;
    for (const SyntaxNode* subscript : Machine::subscripts_of(target)) {
      push(*subscript);
      ++command.count;
    }
  }
  add(command);
  top_ = base;
}

}  // namespace ricci::core::quick
