#pragma once

// For the files that define the Runner: the parts that nearly every command uses.

#include "eval/quick/runner.hpp"

namespace ricci::core::quick {

inline void Runner::release(Value& value) {
  if (!value.is_inline()) {
    small_.spares().release(value);
  }
}

inline void Runner::consume(Slot slot) {
  if (is_temporary(slot)) {
    release(*top_->slots[slot]);
  }
}

inline void Runner::consume_values(const Command& command) {
  if (is_temporary(command.b)) {
    for (Value& value : values(command)) {
      release(value);
    }
  }
}

[[gnu::always_inline]] inline void Runner::transfer(Value& target, Value& source) {
  if (const auto* integer = source.get_if<std::int64_t>()) {
    target.overwrite(*integer);
  } else if (const auto* real = source.get_if<double>()) {
    target.overwrite(*real);
  } else if (auto* tensor = source.get_if<NodePtr>()) {
    target.overwrite(std::move(*tensor));
    source.overwrite(None());
  } else {
    transfer_other(target, source);
  }
}

inline const Value* Runner::peek(Slot slot) {
  const Value* bound = top_->slots[slot];
  return bound != &unbound_ ? bound : bind(slot);
}

inline const Value& Runner::read(Slot slot) {
  const Value* value = peek(slot);
  return value != nullptr ? *value : machine_.look_up(*top_->routine->place(slot).use);
}

inline Value* Runner::vacate(Slot slot) {
  Value* bound = top_->slots[slot];
  if (bound == &unbound_) {
    return give_room(slot);
  }
  release(*bound);
  return bound;
}

template <class Number>
[[gnu::always_inline]] inline bool Runner::put_number(Value** slots, Slot to, Number number) {
  Value* target = slots[to];
  if (!target->is_inline()) [[unlikely]] {
    target = vacate(to);
    if (target == nullptr) {
      return false;
    }
  }
  target->overwrite(number);
  return true;
}

inline void Runner::refresh(Record& record) {
  if (record.epoch != epoch_) {
    record.unbind_outer(unbound_);
    record.epoch = epoch_;
  }
}

[[gnu::always_inline]] inline Record& Runner::open_record(Routine& routine, const AmbitoPtr& parent) {
  if (routine.idle == nullptr) {
    add_record(routine);
  }
  Record& record = *routine.idle;
  if (record.parent != parent.get()) {
    move_record(record, parent);
  }
  refresh(record);
  routine.idle = record.link;
  record.link = top_;
  record.next = routine.commands.data();
  top_ = &record;
  fuel_ -= routine.cost;
  return record;
}

[[gnu::always_inline]] inline Record& Runner::open_call(Routine& routine, const Closure& closure,
                                                        const Command& call) {
  const Record& caller = *top_;
  Record& record = open_record(routine, closure.scope);
  record.result = caller.slots[call.b];
  ++call_depth_;
  if (routine.in_prelude) {
    record.caller = caller.routine->in_prelude ? caller.caller : caller.routine->program.get();
    record.call = caller.routine->in_prelude ? caller.call : call.node->span;
  }
  return record;
}

[[gnu::always_inline]] inline void Runner::retire(Record& record) {
  for (Value* value : record.held) {
    release(*value);
  }
  if (!record.own.empty() || !record.loops.empty()) {
    clear_variables(record);
  }
  if (!record.keeps_parent) {
    move_record(record, nullptr);
  }
  top_ = record.link;
  record.link = std::exchange(record.routine->idle, &record);
}

}  // namespace ricci::core::quick
