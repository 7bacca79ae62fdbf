// The Runner's shortcuts for tuples, single elements and the rarer numbers.
#include "eval/containers.hpp"
#include "eval/number.hpp"
#include "eval/quick/number_operators.hpp"
#include "eval/quick/runner-inl.hpp"

namespace ricci::core::quick {
namespace {

/// A bool counts as an integer.
SmallNumber counted(const Value& value) {
  static constexpr std::array<std::int64_t, 2> counts{0, 1};
  return value.is<bool>() ? SmallNumber{&counts[value.as<bool>() ? 1 : 0]} : SmallNumber::in(value);
}

/// Where a plain integer points in a tuple. Else negative.
[[gnu::always_inline]] inline std::int64_t position_in(const Value& object, const Value& index) {
  const auto* tuple = object.get_if<TuplePtr>();
  return tuple != nullptr && index.is<std::int64_t>() ? position_among(index, std::ssize((*tuple)->items()))
                                                      : -1;
}

/// Null unless the object is a tuple that nothing else holds.
[[gnu::always_inline]] inline Value* item_to_change(const Value& object, const Value& index) {
  const std::int64_t position = position_in(object, index);
  return position >= 0 && object.as<TuplePtr>().use_count() == 1
             ? &object.as<TuplePtr>()->place_for_number(position)
             : nullptr;
}

/// What a target names within `root`, through tuples and dicts that nothing else holds; or null.
Value* part_of(Value& root, const SyntaxNode& target, const Value*& subscript) {
  if (target.kind == SyntaxKind::name) {
    return &root;
  }
  const Value* object = part_of(root, target.child(0), subscript);
  if (object == nullptr) {
    return nullptr;
  }
  if (target.kind == SyntaxKind::index) {
    return item_to_change(*object, *subscript++);
  }
  const auto* dict = object->get_if<DictPtr>();
  const std::optional<std::size_t> position =
      dict != nullptr && dict->use_count() == 1 ? (*dict)->position(target.name.text()) : std::nullopt;
  return position ? &(*dict)->values().place_for_number(*position) : nullptr;
}

/// `item = number`, or `item op= number`.
[[gnu::always_inline]] inline bool store_number(Value& item, Operator op, const Value& number) {
  if (op == Operator::identity) {
    assign(item, number);
    return true;
  }
  return calculate(op, item, number, [&](auto result) {
    item.overwrite(result);
    return true;
  });
}

}  // namespace

bool Runner::try_other_operands(const Command& command) {
  Value** const slots = top_->slots;
  const Value& left = *slots[command.a];
  const Value& right = *slots[command.b];
  const Operator op = command.op;
  const auto put = [&](auto number) { return put_number(slots, command.to, number); };
  if ((op == Operator::is || op == Operator::is_not) && right.is<None>() && !is_temporary(command.a)) {
    return &left != &unbound_ && put(left.is<None>() == (op == Operator::is));
  }
  if (left.is<NodePtr>() || right.is<NodePtr>()) {
    return try_elements(command);
  }
  if (left.is<bool>() && right.is<bool>() && (op == Operator::bit_and || op == Operator::bit_or)) {
    return put(op == Operator::bit_and ? left.as<bool>() && right.as<bool>()
                                       : left.as<bool>() || right.as<bool>());
  }
  if (left.is<Complex>() || right.is<Complex>()) {
    const bool cannot_fail = left.is_inline() && right.is_inline() && left.is_number() && right.is_number() &&
                             (op == Operator::add || op == Operator::subtract || op == Operator::multiply);
    return cannot_fail && put(number_operator(context_, op, left, right).as<Complex>());
  }
  return calculate(op, counted(left), counted(right), put);
}

// Where plain numbers stay within int64 and float64, elements of those dtypes give the same.
bool Runner::try_elements(const Command& command) {
  Value** const slots = top_->slots;
  const auto number_in = [](const Value& value) {
    const Scalar* element = element_in(value);
    return element != nullptr ? SmallNumber::in(*element) : SmallNumber::in(value);
  };
  Scalar result;
  const auto take = [&](auto number) {
    result = Scalar::of(number);
    return true;
  };
  if (command.action == Action::other_operator || slots[command.to] == &unbound_ ||
      !calculate(command.op, number_in(*slots[command.a]), number_in(*slots[command.b]), take)) {
    return false;
  }
  for (const Slot operand : {command.a, command.b}) {
    if (operand != command.to) {
      consume(operand);
    }
  }
  small_.spares().replace(*slots[command.to], result);
  return true;
}

bool Runner::try_copy(Value** slots, const Command& command) {
  Value& source = *slots[command.a];
  Value* target = &source != &unbound_ && command.a != command.to ? vacate(command.to) : nullptr;
  if (target == nullptr) {
    return false;
  }
  if (command.action == Action::move && is_temporary(command.a)) {
    transfer(*target, source);
  } else if (const auto* tensor = source.get_if<NodePtr>()) {
    target->overwrite(*tensor);
  } else {
    std::construct_at(target, source);
  }
  return true;
}

bool Runner::try_index(Value** slots, const Command& command) {
  const Value& object = *slots[command.a];
  if (slots[command.to] == &unbound_ && top_->homes[-1 - command.to] == nullptr) {
    return false;
  }
  if (const auto* tensor = object.get_if<NodePtr>()) {
    const std::optional<Scalar> element = element_of(**tensor, values(command));
    if (element) {
      consume_values(command);
      consume(command.a);
      small_.spares().replace(*vacate(command.to), *element);
    }
    return element.has_value();
  }
  const std::int64_t position = command.is_listed ? -1 : position_in(object, *slots[command.b]);
  if (position < 0) {
    return false;
  }
  const Value* item = &object.as<TuplePtr>()->items()[position];
  const auto put = [&](auto alternative) {
    consume(command.a);
    vacate(command.to)->overwrite(std::move(alternative));
    return true;
  };
  if (item->is<std::int64_t>()) {
    return put(item->as<std::int64_t>());
  }
  if (item->is<double>()) {
    return put(item->as<double>());
  }
  if (item->is<bool>()) {
    return put(item->as<bool>());
  }
  return item->is<TuplePtr>() && is_temporary(command.to) && put(item->as<TuplePtr>());
}

bool Runner::try_put(Value** slots, const Command& command) {
  const Value& value = *slots[command.a];

  if (const auto* tensor = slots[command.to]->get_if<NodePtr>()) {
    if (command.op != Operator::identity || !write_element(*tensor, values(command), value)) {
      return false;
    }
    consume_values(command);
    consume(command.a);
    return true;
  }
  Value* item = value.is_inline() && !command.is_listed
                    ? item_to_change(*slots[command.to], *slots[command.b])
                    : nullptr;
  return item != nullptr && store_number(*item, command.op, value);
}

bool Runner::try_attribute(Value** slots, const Command& command) {
  const auto* dict =
      command.node->kind == SyntaxKind::attribute ? slots[command.b]->get_if<DictPtr>() : nullptr;
  const Value* entry = dict != nullptr ? (*dict)->find(command.node->name.text()) : nullptr;
  if (entry == nullptr || !entry->is_inline() || !is_temporary(command.to)) {
    return false;
  }
  Value held = *entry;
  consume(command.b);
  transfer(*slots[command.to], held);
  return true;
}

bool Runner::try_change(Value** slots, const Command& command) {
  const Value* subscript = slots[command.b];
  Value* item =
      slots[command.a]->is_inline() ? part_of(*slots[command.to], *command.part, subscript) : nullptr;
  return item != nullptr && store_number(*item, command.op, *slots[command.a]);
}

std::optional<bool> Runner::try_next_item(Turns& turns, Value& target) {
  Iterator* iterator = turns.iterator();
  if (iterator == nullptr) {
    return std::nullopt;
  }
  const std::int64_t position = iterator->position();
  if (const auto* range = iterator->iterable().get_if<RangePtr>()) {
    if (position == (*range)->size) {
      return false;
    }
    target.overwrite((*range)->at(position));
  } else if (const auto* tuple = iterator->iterable().get_if<TuplePtr>()) {
    if (position == std::ssize((*tuple)->items())) {
      return false;
    }
    if ((*tuple)->items()[position].is<NodePtr>()) {
      return std::nullopt;
    }
    assign(target, (*tuple)->items()[position]);
  } else {
    return std::nullopt;
  }
  iterator->skip();
  return true;
}

// `for … in range(…)` needs no range as a value.
bool Runner::try_counting(const Command& call, const Command& open) {
  const std::optional<Range> range = open.action == Action::open && open.a == call.b && !has_gauges_
                                         ? call.site->shortcut.range(values(call))
                                         : std::nullopt;
  if (range) {
    top_->loops[open.table].count(*range, 0);
  }
  return range.has_value();
}

bool Runner::try_unary(Value** slots, const Command& command) {
  const Value& operand = *slots[command.a];
  if (command.op == Operator::logical_not) {
    return operand.is<bool>() && put_number(slots, command.to, !operand.as<bool>());
  }
  if (command.op != Operator::negate) {
    return false;
  }
  const auto* integer = operand.get_if<std::int64_t>();
  if (integer != nullptr && *integer != std::numeric_limits<std::int64_t>::min()) {
    return put_number(slots, command.to, -*integer);
  }
  return operand.is<double>() && put_number(slots, command.to, -operand.as<double>());
}

bool Runner::try_compare(Value** slots, const Command& command) {
  Value& result = *slots[command.a];
  Value& previous = *slots[command.a + 1];
  const Value& operand = *slots[command.b];
  const bool is_first = command.count == 1;
  const auto extend = [&](auto holds) {
    result.overwrite(holds);
    assign(previous, operand);
    return true;
  };
  return (is_first || result.is<bool>()) &&
         calculate(command.op, is_first ? result : previous, operand, extend);
}

bool Runner::try_unpack(Value** slots, const Command& command) {
  const auto* tuple = slots[command.a]->get_if<TuplePtr>();
  if (tuple == nullptr || (*tuple)->size() != command.count) {
    return false;
  }
  for (std::size_t index = 0; index < command.count; ++index) {
    assign(*slots[command.b + index], (*tuple)->items()[index]);
  }
  consume(command.a);
  return true;
}

}  // namespace ricci::core::quick
