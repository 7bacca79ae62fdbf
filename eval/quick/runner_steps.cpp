// What each command means, in steps of the Machine.
#include <algorithm>

#include "eval/builtins/builtin.hpp"
#include "eval/builtins/reals.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/diagnosis/operands.hpp"
#include "eval/environment.hpp"
#include "eval/quick/runner-inl.hpp"
#include "eval/tensor/arithmetic.hpp"

namespace ricci::core::quick {
namespace {

// In commands. A step of the Machine may take a millisecond, so there is a pause after every few.
constexpr std::int64_t step_cost = 1024;
constexpr std::int64_t small_step_cost = 16;

bool is_elementwise(Operator op) {
  return op != Operator::matmul && op < Operator::in;
}

std::optional<Op> reduction_of(const Builtin& builtin) {
  if (builtin.name == "sum") {
    return Op::add;
  }
  return builtin.name == "min"   ? Op::minimum
         : builtin.name == "max" ? std::optional(Op::maximum)
                                 : std::nullopt;
}

/// Whether `count` arguments go to the first parameters, and the others have defaults.
bool fills_parameters(const SyntaxNode& function, std::size_t count) {
  const std::span parameters = std::span(function.children).first(function.children.size() - 1);
  return count <= parameters.size() &&
         std::ranges::count(parameters, SyntaxKind::rest_parameter, &SyntaxNode::kind) == 0 &&
         std::ranges::none_of(parameters.subspan(count),
                              [](SyntaxNode* parameter) { return parameter->children.empty(); });
}

}  // namespace

Runner::Status Runner::step() {
  const Command& command = *top_->next;
  place_machine(*top_);
  context_.poll();
  fuel_ -= step_cost;
  switch (command.action) {
    case Action::call:
      return begin_call(command);
    case Action::leave:
      return leave(command);
    case Action::decide:
    case Action::jump:
    case Action::test:
    case Action::advance:
    case Action::repeat:
    case Action::next:
      top_->next += jumps(command) ? command.jump : 1;
      return Status::running;
    default:
      perform(command);
      ++top_->next;
      return Status::running;
  }
}

void Runner::perform(const Command& command) {
  switch (command.action) {
    case Action::unary:
      return apply_unary(command);
    case Action::compare:
      return compare(command);
    case Action::remember:
      return machine_.remember(*command.node, read(command.a));
    case Action::require:
      if (peek(command.a) == nullptr) {
        machine_.look_up(*command.node);
      }
      return;
    case Action::copy:
      return store(command.to, Value(read(command.a)));
    case Action::move:
      return give(command, Value(read(command.a)));
    case Action::clear:
      std::for_each_n(top_->slots[command.a], command.count, [&](Value& value) { release(value); });
      return;
    case Action::combine:
    case Action::sequence:
      return combine(command);
    case Action::index:
      return index(command);
    case Action::put:
      return put(command);
    case Action::change:
      change(command, command.a, values(command));
      return consume_values(command);
    case Action::pack:
      return pack(command);
    case Action::unpack:
      return unpack(command);
    case Action::open:
      return open(command);
    case Action::close:
      return top_->loops[command.table].storage.reset();
    default:
      return apply_operator(command);
  }
}

bool Runner::jumps(const Command& command) {
  switch (command.action) {
    case Action::decide: {
      Machine::Chain chain{read(command.a), {}};
      const bool is_decided = machine_.is_decided(*command.node, command.count, chain);
      if (!is_decided && command.node->kind != SyntaxKind::comparison) {
        consume(command.a);
      }
      return is_decided;
    }
    case Action::test: {
      const bool holds = machine_.holds(*command.node, read(command.a));
      consume(command.a);
      return !holds;
    }
    case Action::advance:
      return !advance(command);
    case Action::repeat:
    case Action::next:
      if (command.action == Action::next) {
        release(*top_->slots[command.to]);
      }
      for (const Slot slot : top_->routine->loops[command.table].carried) {
        peek(slot);
      }
      machine_.settle_carried(*command.node);
      if (command.action == Action::next) {
        top_->loops[command.table].end_turn();
      }
      return true;
    default:
      return true;
  }
}

void Runner::give(const Command& command, Value&& result) {
  consume(command.a);
  store(command.to, std::move(result));
}

Value Runner::at_once(Value value) {
  if (const auto* tensor = value.get_if<NodePtr>(); tensor != nullptr && tensor->use_count() == 1) {
    if (NodePtr computed = small_.computed(**tensor)) {
      return computed;
    }
  }
  return value;
}

NodePtr Runner::small_operator(const Command& command, const Value& left, const Value& right) {
  if (!left.is<NodePtr>() && !right.is<NodePtr>()) {
    return nullptr;
  }
  if (is_elementwise(command.op)) {
    return small_.map(op_of(command.op), left, &right);
  }
  const bool is_pair = command.node->kind == SyntaxKind::binary && !command.is_factor;
  return command.op == Operator::matmul && is_pair ? small_.product(left, right) : nullptr;
}

void Runner::apply_operator(const Command& command) {
  const bool updates = command.node->kind == SyntaxKind::update;
  const Value& right = read(command.b);
  const Value* left = updates ? peek(command.a) : &read(command.a);
  NodePtr small = left != nullptr ? small_operator(command, *left, right) : nullptr;
  if (const auto* old = small && updates ? left->get_if<NodePtr>() : nullptr;
      old != nullptr && (*old)->rank() > 0 && (*old)->dtype() != small->dtype()) {
    small = nullptr;
  }
  if (small) {
    fuel_ += step_cost - small_step_cost;
    consume(command.b);
    give(command, std::move(small));
  } else if (updates) {
    change(command, command.b, {});
  } else {
    Machine::Chain chain{*left, {}};
    machine_.extend(*command.node, command.count, chain, right);
    Value result = at_once(std::move(chain.result));
    consume(command.b);
    give(command, std::move(result));
  }
}

void Runner::apply_unary(const Command& command) {
  const Value& operand = read(command.a);
  const bool is_map = command.op == Operator::negate || command.op == Operator::invert;
  NodePtr small = is_map ? small_.map(op_of(command.op), operand) : nullptr;
  give(command, small ? Value(std::move(small)) : at_once(machine_.combine(*command.node, {&operand, 1})));
}

void Runner::compare(const Command& command) {
  Value& result = *top_->slots[command.a];
  Value& previous = *top_->slots[command.a + 1];
  Machine::Chain chain{result, previous};
  machine_.extend(*command.node, command.count, chain, read(command.b));
  result = at_once(std::move(chain.result));
  previous = std::move(chain.previous);
  consume(command.b);
}

void Runner::combine(const Command& command) {
  const bool is_argument = command.action == Action::sequence;
  const SyntaxNode& node = is_argument ? command.node->child(1) : *command.node;
  Value result = node.kind == SyntaxKind::literal ? machine_.evaluate(node)
                 : is_argument && takes_sequence(machine_, *command.node)
                     ? machine_.tuple_of(node, values(command))
                     : at_once(machine_.combine(node, values(command)));
  consume_values(command);
  store(command.to, std::move(result));
}

Value Runner::subscript(const Command& command, const SyntaxNode& written) {
  return command.is_listed ? machine_.combine(written, values(command)) : read(command.b);
}

void Runner::index(const Command& command) {
  const Value& object = read(command.a);
  const auto* tensor = object.get_if<NodePtr>();
  NodePtr small =
      tensor != nullptr && peek(command.b) != nullptr ? small_.read(**tensor, values(command)) : nullptr;
  Value result;
  if (small) {
    fuel_ += step_cost - small_step_cost;
    result.overwrite(std::move(small));
  } else {
    result = at_once(
        machine_.combine(*command.node, std::array{object, subscript(command, command.node->child(1))}));
  }
  consume_values(command);
  give(command, std::move(result));
}

void Runner::put(const Command& command) {
  const SyntaxNode& written = command.part->child(1);
  const Value& value = read(command.a);
  const Value* root = peek(command.to);
  const auto* tensor = root != nullptr ? root->get_if<NodePtr>() : nullptr;
  const bool updates = command.node->kind == SyntaxKind::update;
  if (tensor != nullptr && is_elementwise(command.op) && peek(command.b) != nullptr &&
      small_.write(*tensor, values(command), updates ? std::optional(op_of(command.op)) : std::nullopt,
                   value)) {
    fuel_ += step_cost - small_step_cost;
    consume(command.a);
  } else {
    change(command, command.a, std::array{subscript(command, written)});
  }
  consume_values(command);
}

void Runner::change(const Command& command, Slot operand, std::span<const Value> subscripts) {
  const Value value = read(operand);
  if (peek(command.to) == nullptr) {
    ++epoch_;  // The variable may be about to be taken over from the host.
    refresh(*top_);
  }
  machine_.change(*command.node, *command.part, subscripts, value);
  consume(operand);
}

void Runner::pack(const Command& command) {
  const std::span<Value> items = values(command);
  if (std::ranges::any_of(
          items, [](const Value& item) { return is_formula(item) || members_of(item) != nullptr; })) {
    const Value tuple = machine_.tuple_of(*command.node, items);
    std::ranges::copy(tuple.as<TuplePtr>()->items(), items.begin());
  }
}

void Runner::unpack(const Command& command) {
  std::ranges::move(machine_.unpack(*command.node, read(command.a)), values(command).begin());
  consume(command.a);
}

void Runner::open(const Command& command) {
  LoopState& loop = top_->loops[command.table];
  const Value& iterable = read(command.a);
  if (iterable.is<RangePtr>() && !has_gauges_) {
    loop.count(*iterable.as<RangePtr>(), 0);
  } else {
    loop.turns = &loop.storage.emplace(context_, machine_, *command.node, iterable);
  }
  consume(command.a);
}

bool Runner::advance(const Command& command) {
  LoopState& loop = top_->loops[command.table];
  if (loop.turns == nullptr) {
    const bool goes_on = loop.position < loop.range.size;
    if (goes_on) {
      store(command.to, loop.range.at(loop.position++));
    }
    return goes_on;
  }
  Turns& turns = *loop.turns;
  Iterator* iterator = turns.iterator();
  if (const auto* tensor = iterator != nullptr ? iterator->iterable().get_if<NodePtr>() : nullptr) {
    if (NodePtr small = small_.read(**tensor, std::array{Value(iterator->position())})) {
      iterator->skip();
      store(command.to, std::move(small));
      return true;
    }
  }
  std::optional<Value> item = turns.next();
  if (!item) {
    return false;
  }
  store(command.to, *std::move(item));
  return true;
}

Value Runner::call_native(const Command& command, const Builtin& builtin) {
  CallSite& site = *command.site;
  if (site.builtin != &builtin) {
    site.builtin = &builtin;
    site.shortcut = NumberBuiltin(builtin, command.count, context_.environment().host().host_algebra());
  }
  const std::span<const Value> arguments = values(command);
  NodePtr small;
  if (const std::optional<Op> op = site.shortcut.op()) {
    small = small_.map(*op, arguments[0], arguments.size() > 1 ? &arguments[1] : nullptr);
  } else if (arguments.size() == 2 && builtin.name == "dot" && !command.is_factor) {
    small = small_.product(arguments[0], arguments[1]);
  } else if (const std::optional<Op> reduction = reduction_of(builtin); reduction && arguments.size() == 1) {
    small = small_.reduce(*reduction, arguments[0]);
  }
  return small ? Value(std::move(small)) : call_builtin(context_, machine_, builtin, arguments, {});
}

Runner::Status Runner::begin_call(const Command& command) {
  CallSite& site = *command.site;
  const std::span<const Value> operands = values(command);
  const Value* named = site.is_plain ? peek(command.a) : nullptr;
  const auto* builtin = named != nullptr ? named->get_if<const Builtin*>() : nullptr;
  const auto begin = [&]() -> std::variant<Value, Activation> {
    try {
      if (builtin != nullptr && !any_formula(operands) && !takes_exact_constants(**builtin)) {
        return call_native(command, **builtin);
      }
      return core::begin_call(context_, machine_, *command.node, operands);
    } catch (Error& error) {
      diagnose_call(error, machine_, *command.node, operands);
      throw;
    }
  };
  std::variant<Value, Activation> begun = begin();
  if (auto* value = std::get_if<Value>(&begun)) {
    Value result = at_once(std::move(*value));
    consume_values(command);
    transfer(*top_->slots[command.b], result);
    ++top_->next;
    return Status::running;
  }
  Activation& activation = std::get<Activation>(begun);
  const Closure& closure = *activation.closure;
  require_call_room(machine_, call_depth_, command.node->span);
  consume_values(command);
  Routine* routine = routine_for(closure, 0);
  if (routine == nullptr) {
    activation_ = std::move(activation);
    return Status::calls;
  }
  if (site.is_plain && fills_parameters(*closure.node, command.count)) {
    site.function = closure.node;
    site.routine = routine;
  }
  take_arguments(open_call(*routine, closure, command), activation);
  return Status::running;
}

Runner::Status Runner::leave(const Command& command) {
  Value result = read(command.a);
  const bool is_entry = top_->result == nullptr;
  const bool leaves_loop = command.node != nullptr && !top_->routine->is_function();
  close_record();
  if (is_entry) {
    result_ = std::move(result);
    return leaves_loop ? Status::returned : Status::finished;
  }
  transfer(*top_->slots[top_->next->b], result);
  ++top_->next;
  return Status::running;
}

}  // namespace ricci::core::quick
