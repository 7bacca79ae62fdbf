// The Runner's loop, with the shortcuts that are inlined in it.

#include <algorithm>

#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/quick/number_operators.hpp"
#include "eval/quick/runner-inl.hpp"

namespace ricci::core::quick {
namespace {

constexpr std::int64_t commands_between_pauses = 16'384;

/// Whether forcing what a loop carries would do nothing to it.
bool is_settled(const Value& value) {
  if (const auto* tensor = value.get_if<NodePtr>()) {
    return (*tensor)->operands().empty();
  }
  const Tuple* members = members_of(value);
  return members != nullptr ? members->is_settled() : !value.is<Ellipsis>();
}

[[gnu::always_inline]] inline bool is_settled(const Loop& loop, Value** slots) {
  for (const Slot slot : loop.carried) {  // NOLINT(readability-use-anyofallof): that is unrolled, and slower.
    if (!slots[slot]->is_inline() && !is_settled(*slots[slot])) {
      return false;
    }
  }
  return true;
}

}  // namespace

[[gnu::always_inline]] inline bool Runner::try_operator(Operator op, Value** slots, const Command& command,
                                                        const Command*& at) {
  const auto take = [&]<class Number>(Number number) __attribute__((always_inline)) {
    if constexpr (std::is_same_v<Number, bool>) {
      if (command.is_tested) {
        at += number ? 1 : at->jump;
        return true;
      }
    }
    return put_number(slots, command.to, number);
  };
  return calculate(op, *slots[command.a], *slots[command.b], take) || try_other_operands(command);
}

[[gnu::always_inline]] inline bool Runner::try_copy_number(Value** slots, const Command& command) {
  const Value& source = *slots[command.a];
  if (source.is<std::int64_t>()) {
    return put_number(slots, command.to, source.as<std::int64_t>());
  }
  return source.is<double>() && put_number(slots, command.to, source.as<double>());
}

[[gnu::always_inline]] inline std::optional<bool> Runner::try_test(Value** slots, const Command& command) {
  const Value& condition = *slots[command.a];
  if (const auto* flag = condition.get_if<bool>()) {
    return *flag;
  }
  if (const auto* integer = condition.get_if<std::int64_t>()) {
    return *integer != 0;
  }
  const Scalar* element = element_in(condition);
  if (element == nullptr || element->dtype() != DType::bool_) {
    return std::nullopt;
  }
  const bool holds = element->as<bool>();
  consume(command.a);
  return holds;
}

// Whether there was another item.
[[gnu::always_inline]] inline std::optional<bool> Runner::try_advance(Value** slots, const Command& command) {
  LoopState& loop = top_->loops[command.table];
  Value& target = *slots[command.to];
  if (!target.is_inline()) {
    return std::nullopt;
  }
  if (loop.turns != nullptr) {
    return try_next_item(*loop.turns, target);
  }
  if (loop.position == loop.range.size) {
    return false;
  }
  target.overwrite(loop.range.at(loop.position++));
  return true;
}

[[gnu::always_inline]] inline Record* Runner::try_call(Value** slots, const Command& command,
                                                       const Closure& closure) {
  const CallSite& site = *command.site;
  const std::span<Value> arguments(slots[command.b], command.count);
  if (closure.node != site.function || closure.host || call_depth_ == max_call_depth || fuel_ <= 0) {
    return nullptr;
  }
  for (const Value& argument : arguments) {
    if (is_formula(argument)) {
      return nullptr;
    }
  }
  top_->next = &command;
  Record& callee = open_call(*site.routine, closure, command);
  Value** parameter = callee.slots;
  for (Value& argument : arguments) {
    transfer(**--parameter, argument);
  }
  for (std::size_t index = arguments.size(); index < site.routine->parameters; ++index) {
    assign(**--parameter, closure.defaults->items()[index]);
  }
  return &callee;
}

[[gnu::always_inline]] inline Record& Runner::return_to_caller(Value** slots, const Command& command) {
  Record& record = *top_;
  Record& caller = *record.link;
  if (is_temporary(command.a)) {
    transfer(*record.result, *slots[command.a]);
  } else {
    assign(*record.result, *slots[command.a]);
  }
  retire(record);
  refresh(caller);
  --call_depth_;
  return caller;
}

Runner::Status Runner::run() {
  fuel_ = fuel_ > 0 ? fuel_ : commands_between_pauses;
  Value** slots = top_->slots;
  const Command* at = top_->next;
  const Command* settled = nullptr;  // The end of a turn since which only numbers have been stored.
  while (true) {
    const Command& command = *at++;
    switch (command.action) {
// Each operator has a case of its own, in which it is a constant.
#define RICCI_OPERATOR(name)                                \
  case Action::name:                                        \
    if (try_operator(Operator::name, slots, command, at)) { \
      continue;                                             \
    }                                                       \
    break;
      RICCI_OPERATOR(add)
      RICCI_OPERATOR(subtract)
      RICCI_OPERATOR(multiply)
      RICCI_OPERATOR(divide)
      RICCI_OPERATOR(floor_divide)
      RICCI_OPERATOR(modulo)
      RICCI_OPERATOR(less)
      RICCI_OPERATOR(less_equal)
      RICCI_OPERATOR(greater)
      RICCI_OPERATOR(greater_equal)
      RICCI_OPERATOR(equal)
      RICCI_OPERATOR(not_equal)
#undef RICCI_OPERATOR
      case Action::other_operator:
        if (try_operator(command.op, slots, command, at)) {
          continue;
        }
        break;
      case Action::unary:
        if (try_unary(slots, command)) {
          continue;
        }
        break;
      case Action::compare:
        if (try_compare(slots, command)) {
          continue;
        }
        break;
      case Action::decide:
        if (const auto* flag = slots[command.a]->get_if<bool>()) {
          at = *flag == (command.node->kind == SyntaxKind::disjunction) ? &command + command.jump : at;
          continue;
        }
        break;
      case Action::remember:
        if (!slots[command.a]->is<double>()) {
          machine_.remember(*command.node, *slots[command.a]);
        }
        continue;
      case Action::require:
        if (slots[command.a] != &unbound_) {
          continue;
        }
        break;
      case Action::copy:
      case Action::move:
        if (try_copy_number(slots, command)) {
          continue;
        }
        settled = nullptr;
        if (try_copy(slots, command)) {
          continue;
        }
        break;
      case Action::clear:
        for (std::size_t index = 0; index < command.count; ++index) {
          release(slots[command.a][index]);
        }
        continue;
      case Action::index:
        if (try_index(slots, command)) {
          continue;
        }
        break;
      case Action::put:
        if (try_put(slots, command)) {
          continue;
        }
        break;
      case Action::change:
        if (try_change(slots, command)) {
          continue;
        }
        break;
      case Action::combine:
        if (try_attribute(slots, command)) {
          continue;
        }
        break;
      case Action::pack:
        if (std::ranges::all_of(values(command), &Value::is_inline)) {
          continue;
        }
        break;
      case Action::unpack:
        if (try_unpack(slots, command)) {
          continue;
        }
        break;
      case Action::call:
        if (const auto* closure = slots[command.a]->get_if<ClosurePtr>()) {
          if (const Record* callee = try_call(slots, command, **closure)) {
            slots = callee->slots;
            at = callee->next;
            settled = nullptr;
            continue;
          }
        } else if (const auto* builtin = slots[command.a]->get_if<const Builtin*>();
                   builtin != nullptr && *builtin == command.site->builtin) {
          if (command.site->shortcut.call({slots[command.b], command.count})) {
            continue;
          }
          if (try_counting(command, *at)) {
            ++at;
            continue;
          }
        }
        break;
      case Action::leave:
        if (top_->result != nullptr && slots[command.a] != &unbound_) {
          const Record& caller = return_to_caller(slots, command);
          slots = caller.slots;
          at = caller.next + 1;
          settled = nullptr;
          continue;
        }
        break;
      case Action::jump:
        at = &command + command.jump;
        continue;
      case Action::test:
        if (const std::optional<bool> holds = try_test(slots, command)) {
          at = *holds ? at : &command + command.jump;
          continue;
        }
        break;
      case Action::advance:
        if (const std::optional<bool> goes_on = try_advance(slots, command)) {
          at = *goes_on ? at : &command + command.jump;
          continue;
        }
        break;
      case Action::close:
        top_->loops[command.table].storage.reset();
        continue;
      case Action::repeat:
      case Action::next:
        fuel_ += command.jump;
        if (fuel_ > 0 && (settled == &command || is_settled(top_->routine->loops[command.table], slots))) {
          settled = &command;
          at = &command + command.jump;
          if (command.action == Action::next) {
            release(*slots[command.to]);
            top_->loops[command.table].end_turn();
            at += try_advance(slots, command) == true ? 1 : 0;
          }
          continue;
        }
        break;
      default:
        break;
    }
    top_->next = &command;
    const Status status = step();
    if (status != Status::running || fuel_ <= 0) {
      return status;
    }
    slots = top_->slots;
    at = top_->next;
    settled = nullptr;
  }
}

}  // namespace ricci::core::quick
