#include "eval/machine.hpp"

#include <algorithm>

#include "algebra/diagnosis.hpp"
#include "eval/access.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/diagnosis/operands.hpp"
#include "eval/diagnosis/unknown_name.hpp"
#include "eval/environment.hpp"
#include "eval/library.hpp"
#include "eval/notation/operations.hpp"
#include "eval/operators.hpp"
#include "eval/plan/force.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "eval/tracer.hpp"

namespace ricci::core {
namespace {

// A closure, and the scope that it may keep alive.
constexpr std::size_t closure_bytes = 400;

std::span<const Value> span_of(const Values& values) {
  return {values.data(), values.size()};
}

}  // namespace

Machine::Machine(Context& context, Frame frame) : context_(context), frame_(std::move(frame)) {}

Machine::~Machine() = default;

void Machine::locate(Error& error) const {
  if (frame_.caller != nullptr) {
    frame_.caller->source()->locate(error, frame_.call);
  } else {
    (*frame_.program)->source()->locate(error, span_);
  }
}

Value Machine::adopt(Value value) {
  if (const auto* tensor = value.get_if<NodePtr>(); tensor != nullptr && !(*tensor)->cell().source) {
    value = rounded_unless_short(context_, *tensor);
  }
  return adopt_as_it_is(std::move(value));
}

Value Machine::adopt_as_it_is(Value value) {
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr || (*tensor)->cell().source || (*tensor)->constant() != nullptr || varies(value)) {
    return value;
  }
  GraphNode& node = **tensor;
  node.cell().source = (frame_.caller != nullptr ? *frame_.caller : **frame_.program).source();
  node.span = frame_.caller != nullptr ? frame_.call : span_;
  bound_pending(context_, *tensor);
  context_.readers().note(*tensor);
  releaser_.release_if_due(context_);
  return value;
}

const Value& Machine::look_up(const SyntaxNode& name) {
  if (const Value* value = frame_.scope->find(name.name)) {
    return *value;
  }
  at(name.span);
  if (frame_.scope->is_local(name.name)) {
    refuse_unassigned_name(name.name);
  }
  if (frame_.indexed != nullptr) {
    std::vector<std::string_view> names;
    frame_.scope->list(names);
    const std::string hint = suggestion(name.name.text(), names);
    fail(ErrorKind::name, "unknown name '{:.80}'{}", name.name.text(),
         hint.empty() ? "; an index must be bound on the left of := or by a reduction" : hint);
  }
  refuse_unknown_name(name, *(*frame_.program)->source(), *frame_.scope, context_.environment().library());
}

bool Machine::holds(const SyntaxNode& condition, const Value& value) {
  at(condition.span);
  require_fixed(value, "a condition cannot be", "choose with where(condition, a, b)");
  return truth(context_, value);
}

Value Machine::binary(Operator op, const Value& left, const Value& right) {
  if (is_tracing()) {
    if (std::optional<Value> traced = notation::trace_binary(trace(), op, left, right)) {
      return *std::move(traced);
    }
  }
  return apply_binary(context_, op, left, right);
}

Value Machine::evaluate(const SyntaxNode& node) {
  switch (node.kind) {
    case SyntaxKind::name:
      return look_up(node);
    case SyntaxKind::literal:
      at(node.span);
      return literal_value(context_, node.literal);
    case SyntaxKind::binary:
    case SyntaxKind::comparison:
    case SyntaxKind::conjunction:
    case SyntaxKind::disjunction:
      return evaluate_chain(node);
    case SyntaxKind::assign:
    case SyntaxKind::let:
    case SyntaxKind::update:
      evaluate_change(node);
      return {};
    default:
      break;
  }
  Values operands;
  for (std::size_t index = 0, count = operand_count(node); index < count; ++index) {
    operands.push_back(evaluate(node.child(index)));
  }
  return combine(node, span_of(operands));
}

Value Machine::evaluate_chain(const SyntaxNode& node) {
  Chain chain{evaluate(node.child(0)), {}};
  for (std::size_t next = 1; next < node.children.size() && !is_decided(node, next, chain); ++next) {
    extend(node, next, chain, evaluate(node.child(next)));
  }
  return std::move(chain.result);
}

bool Machine::is_decided(const SyntaxNode& node, std::size_t next, Chain& chain) {
  if (node.kind == SyntaxKind::binary) {
    return false;
  }
  if (node.kind == SyntaxKind::comparison) {
    return next > 1 && chain.result.is<bool>() && !chain.result.as<bool>();
  }
  at(node.child(next - 1).span);
  if (ITracer* tracer = context_.environment().overrides().tracer; tracer != nullptr && !is_tracing()) {
    chain.is_forked = tracer->fork(context_, frame_, chain.result, node.kind == SyntaxKind::conjunction,
                                   std::span(node.children).subspan(next, 1));
    if (chain.is_forked) {
      return false;
    }
  }
  try {
    return !varies(chain.result) && truth(context_, chain.result) == (node.kind == SyntaxKind::disjunction);
  } catch (Error& error) {
    if (error.kind() == ErrorKind::value && error.position() == nullptr) {
      add_hint(error, "`and` and `or` take one element; for each element, write `(a < b) & (c < d)` or `|`");
    }
    throw;
  }
}

void Machine::extend(const SyntaxNode& node, std::size_t next, Chain& chain, const Value& operand) {
  const bool is_last = next + 1 == node.children.size();
  at({node.span.begin, is_last ? node.span.end : node.child(next).span.end});
  if (std::exchange(chain.is_forked, false)) {
    ITracer& tracer = *context_.environment().overrides().tracer;
    tracer.turn(operand);
    chain.result = tracer.join(context_, chain.result);
    return;
  }
  if (node.kind == SyntaxKind::conjunction || node.kind == SyntaxKind::disjunction) {
    chain.result =
        varies(chain.result) ? notation::trace_logical(trace(), node.kind, chain.result, operand) : operand;
    return;
  }
  const bool continues_comparison = node.kind == SyntaxKind::comparison && next > 1;
  const Value& left = continues_comparison ? chain.previous : chain.result;
  if (!node.immediate) {
    remember(node.child(next), operand);
    if (next == 1) {
      remember(node.child(0), left);
    }
  }
  Value link = [&] {
    try {
      return is_formula(left) != is_formula(operand) ? binary_of_formula(node, next, left, operand)
                                                     : binary(node.operators[next - 1], left, operand);
    } catch (Error& error) {
      diagnose_operator(error, *this, node, next, left, operand);
      throw;
    }
  }();
  if (continues_comparison) {
    link = binary(Operator::bit_and, chain.result, link);
  }
  chain.result = link.is<NodePtr>() ? adopt(std::move(link)) : std::move(link);
  if (node.kind == SyntaxKind::comparison && !is_last) {
    chain.previous = operand;
  }
}

std::size_t Machine::operand_count(const SyntaxNode& node) {
  return node.children.size() - (node.kind == SyntaxKind::function ? 1 : 0);
}

void Machine::spread_into(Values& out, std::span<SyntaxNode* const> nodes, std::span<const Value> operands) {
  const bool meets_formula = any_formula(operands);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index]->kind == SyntaxKind::spread) {
      require_iterable(operands[index]);
      std::ranges::move(items_of(context_, operands[index]), std::back_inserter(out));
    } else {
      out.push_back(meets_formula ? for_formula(operands[index], *nodes[index]) : operands[index]);
    }
  }
}

Value Machine::tuple_of(const SyntaxNode& node, std::span<const Value> operands) {
  at(node.span);
  Values items;
  spread_into(items, node.children, operands);
  return make_tuple(context_.budget(), {std::move_iterator(items.begin()), std::move_iterator(items.end())});
}

Value Machine::combine(const SyntaxNode& node, std::span<const Value> operands) {
  at(node.span);
  if (is_tracing()) {
    if (std::optional<Value> traced = notation::trace_node(trace(), node, operands)) {
      return *std::move(traced);
    }
  }
  if (ITracer* tracer = context_.environment().overrides().tracer) {
    if (std::optional<Value> recorded = tracer->combine(context_, node, operands)) {
      return *std::move(recorded);
    }
  }
  switch (node.kind) {
    case SyntaxKind::unary:
      return adopt(apply_unary(context_, node.operators[0], operands[0]));
    case SyntaxKind::index:
      refuse_compared_labels(operands[0], node.child(1), operands[1]);
      return adopt(get_item(context_, operands[0], operands[1]));
    case SyntaxKind::attribute:
      return adopt(get_attribute(context_, operands[0], node.name.text()));
    case SyntaxKind::slice:
      return make_slice(context_, operands[0], operands[1], operands[2]);
    case SyntaxKind::tuple:
      return tuple_of(node, operands);
    case SyntaxKind::tensor: {
      Values items;
      spread_into(items, node.children, operands);
      return adopt(tensor_literal(context_, span_of(items)));
    }
    case SyntaxKind::format_field:
      return format_field(node, operands);
    case SyntaxKind::format_string: {
      StringBuilder text(context_);
      for (const Value& piece : operands) {
        text.append(piece.as<StringPtr>()->text);
      }
      return text.finish();
    }
    case SyntaxKind::function:
      return make_closure(node, operands);
    default:
      // A spread, keyword or parameter: its parent knows what to do with the value.
      return operands.empty() ? Value() : operands[0];
  }
}

Value Machine::format_field(const SyntaxNode& field, std::span<const Value> operands) {
  Value value = operands[0];
  if (const auto* conversion = std::get_if<std::string>(&field.literal)) {
    value = make_string(context_.budget(),
                        *conversion == "r" ? to_repr(context_, value) : to_str(context_, value));
  }
  const std::string_view specification =
      operands.size() > 1 ? operands[1].as<StringPtr>()->text : std::string_view();
  return make_string(context_.budget(), format_value(context_, value, specification));
}

Value Machine::make_closure(const SyntaxNode& function, std::span<const Value> defaults) {
  auto closure = std::make_shared<Closure>();
  closure->charge = Charge(context_.budget(), closure_bytes);
  closure->program = *frame_.program;
  closure->node = &function;
  closure->scope = frame_.scope;
  closure->in_prelude = frame_.in_prelude;
  if (std::any_of(function.children.begin(), function.children.end() - 1,
                  [](const SyntaxNode* parameter) { return !parameter->children.empty(); })) {
    closure->defaults =
        std::make_shared<Tuple>(context_.budget(), std::vector(defaults.begin(), defaults.end()));
  }
  return closure;
}

}  // namespace ricci::core
