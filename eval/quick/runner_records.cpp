// The Runner's records: starting and ending routines, and finding their variables.
#include "eval/environment.hpp"
#include "eval/quick/runner-inl.hpp"

namespace ricci::core::quick {

Runner::Runner(Context& context, Machine& machine, std::size_t& call_depth, std::size_t warm_up)
    : context_(context),
      machine_(machine),
      call_depth_(call_depth),
      warm_up_(warm_up),
      has_gauges_(context.environment().overrides().gauges != nullptr),
      small_(context) {}

Routine* Runner::routine_for(const ProgramPtr& program, const SyntaxNode& node, bool in_prelude,
                             std::size_t warm_up) {
  Candidate& candidate = candidates_[&node];
  if (!candidate.program) {
    candidate.program = program;
  }
  if (!candidate.is_tried && candidate.runs++ >= warm_up) {
    candidate.routine = translate(program, node, in_prelude);
    candidate.is_tried = true;
  }
  return candidate.routine.get();
}

Routine* Runner::routine_for(const Closure& closure, std::size_t warm_up) {
  return closure.host || speculates(closure)
             ? nullptr
             : routine_for(closure.program, *closure.node, closure.in_prelude, warm_up);
}

bool Runner::take_over_loop(const SyntaxNode& loop, Turns* turns) {
  const Frame& frame = machine_.frame();
  Routine* routine = routine_for(*frame.program, loop, frame.in_prelude, warm_up_);
  if (routine == nullptr) {
    return false;
  }
  ++epoch_;
  Record& record = open_record(*routine, frame.scope);
  record.owner = frame.owner;
  record.caller = frame.caller;
  record.call = frame.call;
  record.loops.front().turns = turns;
  const Iterator* iterator = turns != nullptr && !has_gauges_ ? turns->iterator() : nullptr;
  if (iterator != nullptr && iterator->iterable().is<RangePtr>()) {
    record.loops.front().count(*iterator->iterable().as<RangePtr>(), iterator->position());
  }
  mark_entry(record, nullptr);
  return true;
}

bool Runner::take_over_call(const SyntaxNode& call, Activation& activation) {
  Routine* routine = routine_for(*activation.closure, warm_up_);
  if (routine == nullptr) {
    return false;
  }
  ++epoch_;
  const Frame& frame = machine_.frame();
  Record& record = open_record(*routine, activation.closure->scope);
  ++call_depth_;
  if (routine->in_prelude) {
    record.caller = frame.in_prelude ? frame.caller : frame.program->get();
    record.call = frame.in_prelude ? frame.call : call.span;
  }
  take_arguments(record, activation);
  mark_entry(record, &call);
  return true;
}

void Runner::mark_entry(Record& record, const SyntaxNode* call) {
  record.result = nullptr;
  entries_.push_back({machine_.frame(), call});
}

void Runner::take_arguments(Record& record, Activation& activation) {
  Value** parameter = record.slots;
  for (Ambito::Variable& variable : activation.scope->variables().first(record.routine->parameters)) {
    transfer(**--parameter, variable.value.value());
  }
  activation = {};
}

void Runner::add_record(Routine& routine) {
  routine.idle = records_.emplace_back(std::make_unique<Record>(routine, unbound_)).get();
  routine.idle->owner = &routine.idle->scope();
}

void Runner::move_record(Record& record, const AmbitoPtr& parent) {
  record.scope().set_parent(parent);
  record.parent = parent.get();
  record.epoch = 0;
  // The outermost scope outlives the evaluation anyway, and keeping it keeps the outer slots right.
  record.keeps_parent = parent && !parent->parent();
}

void Runner::clear_variables(Record& record) {
  for (const Slot slot : record.own) {
    if (record.slots[slot] != &unbound_) {
      release(*std::exchange(record.slots[slot], &unbound_));
      record.homes[-1 - slot]->value.reset();
    }
  }
  for (LoopState& loop : record.loops) {
    loop.storage.reset();
  }
}

void Runner::close_record() {
  const bool is_entry = top_->result == nullptr;
  call_depth_ -= top_->routine->is_function() ? 1 : 0;
  retire(*top_);
  if (!is_entry) {
    return refresh(*top_);
  }
  machine_.frame() = std::move(entries_.back().frame);
  entries_.pop_back();
  if (entries_.empty()) {
    small_.spares().clear();
  }
}

void Runner::resume(Value result) {
  ++epoch_;
  refresh(*top_);
  *top_->slots[top_->next->b] = std::move(result);
  ++top_->next;
}

void Runner::unwind(const Unwind& leaving) {
  for (bool is_last = false; !is_last;) {
    Record& record = *top_;
    is_last = record.result == nullptr;
    if (is_last) {
      machine_.frame() = entries_.back().frame;
    } else {
      place_machine(*record.link);
    }
    if (record.routine->is_function()) {
      leaving(is_last ? *entries_.back().call : *record.link->next->node, *record.routine, record.scope());
    }
    close_record();
  }
}

void Runner::place_machine(const Record& record) {
  const Command& command = *record.next;
  Frame& frame = machine_.frame();
  if (const AmbitoPtr& scope = record.scopes[command.scope]; frame.scope != scope) {
    frame.scope = scope;
  }
  frame.program = &record.routine->program;
  frame.owner = record.owner;
  frame.in_prelude = record.routine->in_prelude;
  frame.caller = record.caller;
  frame.call = record.call;
  machine_.at((command.node != nullptr ? command.node : record.routine->node)->span);
}

const Value* Runner::bind(Slot slot) {
  Value*& bound = top_->slots[slot];
  const Place& place = top_->routine->place(slot);
  if (place.kind != Place::Kind::outer) {
    return nullptr;
  }
  Ambito& outside = *top_->scope().parent();
  if (!place.changed) {
    const Value* value = outside.find(place.name);
    // No command writes to a place that is not changed.
    bound = value != nullptr ? const_cast<Value*>(value) : &unbound_;
    return value;
  }
  // A value from the library or the host may be read under this name, but an assignment declares another.
  if (Ambito::Variable* variable = outside.find_within(place.name, *top_->owner);
      variable != nullptr && variable->value) {
    bound = &*variable->value;
    return bound;
  }
  return nullptr;
}

void Runner::transfer_other(Value& target, Value& source) {
  std::construct_at(&target, std::move(source));
  if (!source.is_inline()) {   // NOLINT(bugprone-use-after-move): it is still of its kind.
    source.overwrite(None());  // An empty pointer needs no destruction either.
  }
}

Value* Runner::give_room(Slot slot) {
  Ambito::Variable* home = top_->homes[-1 - slot];
  if (home == nullptr) {
    return nullptr;
  }
  top_->slots[slot] = &home->value.emplace();
  return top_->slots[slot];
}

void Runner::store(Slot slot, Value&& value) {
  peek(slot);
  if (Value* target = vacate(slot)) {
    transfer(*target, value);
    return;
  }
  ++epoch_;
  refresh(*top_);
  machine_.assign_name(top_->routine->place(slot).name, value);
}

}  // namespace ricci::core::quick
