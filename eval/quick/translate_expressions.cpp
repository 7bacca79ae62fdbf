// The Translator's work on expressions.
#include <algorithm>
#include <utility>

#include "eval/call.hpp"
#include "eval/quick/translator.hpp"

namespace ricci::core::quick {
namespace {

/// Nothing for a literal whose value takes memory.
std::optional<Value> constant_of(const SyntaxNode& node) {
  if (node.kind != SyntaxKind::literal) {
    return std::nullopt;
  }
  const auto convert = []<class T>(const T& written) -> std::optional<Value> {
    if constexpr (std::is_same_v<T, Imaginary>) {
      return Complex(0, written.value);
    } else if constexpr (std::is_same_v<T, LongDigits> || std::is_same_v<T, std::string>) {
      return std::nullopt;
    } else {
      return Value(written);
    }
  };
  return std::visit(convert, node.literal);
}

bool has_child(const SyntaxNode& node, SyntaxKind kind) {
  return std::ranges::count(node.children, kind, &SyntaxNode::kind) != 0;
}

/// Whether a product among the node's operands may be merged with another, to run in the cheapest order.
bool may_extend_product(const SyntaxNode& node, bool is_factor) {
  if (node.kind == SyntaxKind::binary) {
    return std::ranges::count(node.operators, Operator::matmul) != 0;
  }
  if (node.kind == SyntaxKind::call) {
    const SyntaxNode& callee = node.child(0);
    return callee.kind != SyntaxKind::name ||
           std::ranges::count(op_table, callee.name.text(), &OpInfo::name) == 0;
  }
  return is_factor || node.kind == SyntaxKind::attribute;
}

}  // namespace

bool is_list(const SyntaxNode& node) {
  return node.kind == SyntaxKind::tuple && !has_child(node, SyntaxKind::spread);
}

Action action_of(Operator op) {
  constexpr auto actions = std::to_array<std::pair<Operator, Action>>({
      {Operator::add, Action::add},
      {Operator::subtract, Action::subtract},
      {Operator::multiply, Action::multiply},
      {Operator::divide, Action::divide},
      {Operator::floor_divide, Action::floor_divide},
      {Operator::modulo, Action::modulo},
      {Operator::less, Action::less},
      {Operator::less_equal, Action::less_equal},
      {Operator::greater, Action::greater},
      {Operator::greater_equal, Action::greater_equal},
      {Operator::equal, Action::equal},
      {Operator::not_equal, Action::not_equal},
  });
  const auto* found = std::ranges::find(actions, op, &std::pair<Operator, Action>::first);
  return found != actions.end() ? found->second : Action::other_operator;
}

Slot Translator::push(const SyntaxNode& node) {
  emit(node, top_);
  return reserve();
}

std::uint16_t Translator::push_children(const SyntaxNode& node) {
  for (const SyntaxNode* child : node.children) {
    push(*child);
  }
  return static_cast<std::uint16_t>(node.children.size());
}

Slot Translator::operand(const SyntaxNode& node, const SyntaxNode* later) {
  if (std::optional<Value> value = constant_of(node)) {
    return constant(*std::move(value));
  }
  if (node.kind != SyntaxKind::name || (later != nullptr && !later->immediate)) {
    return push(node);
  }
  const Slot slot = slot_of(node.name, &node);
  if (routine_.place(slot).kind != Place::Kind::declared && std::ranges::count(assigned_, slot) == 0) {
    add({.action = Action::require, .a = slot, .node = &node});
    assigned_.push_back(slot);
  }
  return slot;
}

std::pair<Slot, std::uint16_t> Translator::indices(const SyntaxNode& subscript) {
  if (!is_list(subscript)) {
    return {operand(subscript), 1};
  }
  const Slot first = top_;
  return {first, push_children(subscript)};
}

void Translator::emit_expression(const SyntaxNode& node, Slot to) {
  const Slot base = top_;
  const bool is_pair = node.children.size() == 2;
  const bool is_factor = std::exchange(feeds_product_, may_extend_product(node, feeds_product_));
  if (node.kind == SyntaxKind::name || constant_of(node)) {
    add({.action = Action::copy, .to = to, .a = operand(node), .node = &node});
  } else if (node.kind == SyntaxKind::binary || (node.kind == SyntaxKind::comparison && is_pair)) {
    emit_operators(node, to, is_factor || routine_.in_prelude);
  } else if (node.kind == SyntaxKind::unary) {
    add({.action = Action::unary,
         .op = node.operators[0],
         .to = to,
         .a = operand(node.child(0)),
         .node = &node});
  } else if (node.kind == SyntaxKind::index) {
    emit_index(node, to);
  } else if (node.kind == SyntaxKind::keyword || node.kind == SyntaxKind::spread) {
    emit(node.child(0), to);
  } else if (node.kind == SyntaxKind::call || node.kind == SyntaxKind::comparison ||
             node.kind == SyntaxKind::conjunction || node.kind == SyntaxKind::disjunction) {
    node.kind == SyntaxKind::call ? emit_call(node, is_factor || routine_.in_prelude) : emit_chain(node);
    if (to != base) {
      add({.action = Action::move, .to = to, .a = base, .node = &node});
    }
  } else {
    add({.action = Action::combine, .to = to, .b = base, .count = push_children(node), .node = &node});
  }
  feeds_product_ = is_factor;
  top_ = base;
}

void Translator::remember(const SyntaxNode& chain, std::size_t next, Slot left, Slot right) {
  if (chain.child(next).kind == SyntaxKind::call) {
    add({.action = Action::remember, .a = right, .node = &chain.child(next)});
  }
  if (next == 1 && chain.child(0).kind == SyntaxKind::call) {
    add({.action = Action::remember, .a = left, .node = &chain.child(0)});
  }
}

void Translator::emit_operators(const SyntaxNode& node, Slot to, bool is_factor) {
  const Slot base = top_;
  // A lone operator's text is never read again for a formula.
  const bool is_alone = &node == whole_ && node.children.size() == 2;
  Slot left = operand(node.child(0), &node.child(1));
  for (std::size_t next = 1; next < node.children.size(); ++next) {
    const Slot right = operand(node.child(next));
    if (!is_alone) {
      remember(node, next, left, right);
    }
    const Operator op = node.operators[next - 1];
    add({.action = action_of(op),
         .op = op,
         .to = next + 1 == node.children.size() ? to : base,
         .a = left,
         .b = right,
         .count = static_cast<std::uint16_t>(next),
         .is_factor = is_factor || std::ranges::count(node.operators, Operator::matmul) > 1,
         .node = &node});
    top_ = base;
    left = reserve();
  }
}

void Translator::emit_chain(const SyntaxNode& node) {
  const bool compares = node.kind == SyntaxKind::comparison;
  const Slot chain = push(node.child(0));
  const std::size_t assigned = assigned_.size();
  std::vector<std::size_t> exits;
  for (std::size_t next = 1; next < node.children.size(); ++next) {
    const auto count = static_cast<std::uint16_t>(next);
    if (!compares || next > 1) {
      exits.push_back(add({.action = Action::decide, .a = chain, .count = count, .node = &node}));
    }
    top_ = chain;
    if (compares) {
      reserve(2);
      const Slot right = operand(node.child(next));
      remember(node, next, chain, right);
      add({.action = Action::compare,
           .op = node.operators[next - 1],
           .a = chain,
           .b = right,
           .count = count,
           .node = &node});
    } else {
      push(node.child(next));
    }
  }
  for (const std::size_t exit : exits) {
    land(exit);
  }
  if (compares) {
    add({.action = Action::clear, .a = static_cast<Slot>(chain + 1), .count = 1});
  }
  assigned_.resize(assigned);
}

void Translator::emit_index(const SyntaxNode& node, Slot to) {
  const Slot object = operand(node.child(0), &node.child(1));
  const auto [first, count] = indices(node.child(1));
  add({.action = Action::index,
       .to = to,
       .a = object,
       .b = first,
       .count = count,
       .is_listed = is_list(node.child(1)),
       .node = &node});
}

void Translator::emit_call(const SyntaxNode& node, bool is_factor) {
  const Slot base = top_;
  const SyntaxNode* receiver = receiver_of(node);
  if (receiver != nullptr) {
    push(*receiver);
  }
  for (std::size_t index = 1; index < node.children.size(); ++index) {
    const SyntaxNode& argument = node.child(index);
    if (index == 1 && argument.kind == SyntaxKind::tensor) {
      const Slot first = top_;
      add({.action = Action::sequence,
           .to = first,
           .b = first,
           .count = push_children(argument),
           .node = &node});
      top_ = first;
      reserve();
    } else {
      push(argument);
    }
  }
  const bool is_plain =
      receiver == nullptr && !has_child(node, SyntaxKind::spread) && !has_child(node, SyntaxKind::keyword);

  add({.action = Action::call,
       .a = is_plain ? slot_of(node.child(0).name, &node.child(0)) : constant({}),
       .b = base,
       .count = static_cast<std::uint16_t>(top_ - base),
       .is_factor = is_factor,
       .site = &routine_.sites.emplace_back(CallSite{is_plain}),
       .node = &node});
}

}  // namespace ricci::core::quick
