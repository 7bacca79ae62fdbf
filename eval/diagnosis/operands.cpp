#include "eval/diagnosis/operands.hpp"

#include <algorithm>

#include "algebra/diagnosis.hpp"
#include "eval/call.hpp"
#include "eval/containers.hpp"
#include "expr/excerpt.hpp"
#include "expr/graph.hpp"

namespace ricci::core {
namespace {

constexpr std::size_t most_labels = 6;

struct Argument {
  const SyntaxNode* node;
  const Value* value;
};

const Program& program_of(Machine& machine) {
  return **machine.frame().program;
}

/// Whether the error is about the operands of the text at `span`. Deferred work may fail far from there.
bool concerns_operands(Error& error, Machine& machine, Span span) {
  const ErrorKind kind = error.kind();
  const bool is_misfit = kind == ErrorKind::type || kind == ErrorKind::shape || kind == ErrorKind::device;
  if (!is_misfit || machine.frame().in_prelude || machine.is_tracing() || error.diagnosis() != nullptr) {
    return false;
  }
  machine.locate(error);
  const Position& found = *error.position();
  const Position here = program_of(machine).source()->position(span);
  return found.file == here.file && found.line == here.line && found.column == here.column;
}

std::string label_of(const Value& value) {
  if (const auto* tuple = value.get_if<TuplePtr>()) {
    return fmt::format("a tuple of {}", (*tuple)->size());
  }
  const auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr) {
    return describe(value);
  }
  const GraphNode& node = **tensor;
  return fmt::format("{} {}{}", node.holds_symbols() ? "symbolic" : info(node.dtype()).name,
                     to_string(node.shape()), node.device() == Device() ? "" : " on " + node.device().name());
}

void add_labels(Error& error, const Source& source, Span place, const std::vector<Label>& labels) {
  Diagnosis diagnosis = diagnosis_of(error);
  for (const Label& label : labels) {
    diagnosis.operands.push_back({source.position(label.span), label.text});
  }
  diagnosis.excerpt = labelled_excerpt(source.text, place, labels);
  error.set_diagnosis(std::move(diagnosis));
}

/// The first node under `root`, or itself, that passes the test. Trees are too deep for recursion.
const SyntaxNode* find_node(const SyntaxNode& root, const auto& passes) {
  std::vector<const SyntaxNode*> waiting{&root};
  while (!waiting.empty()) {
    const SyntaxNode* node = waiting.back();
    if (passes(*node)) {
      return node;
    }
    waiting.pop_back();
    waiting.insert(waiting.end(), node->children.begin(), node->children.end());
  }
  return nullptr;
}

/// The text of a chain's operands up to `last`, with the parentheses that close around that one.
Span span_through(const SyntaxNode& chain, std::size_t last, std::string_view text) {
  const std::uint32_t end = chain.child(last).span.end;
  const std::string_view closing = text.substr(end, text.find_first_not_of(") ", end) - end);
  return {chain.span.begin, static_cast<std::uint32_t>(end + (closing.rfind(')') + 1))};
}

/// Whether the chain is the `b & c` of `a < b & c < d`.
bool splits_comparison(const Program& program, const SyntaxNode& chain) {
  const std::string_view before = std::string_view(program.source()->text).substr(0, chain.span.begin);
  const SyntaxNode* parent = find_node(program.root(), [&](const SyntaxNode& node) {
    return std::ranges::find(node.children, &chain) != node.children.end();
  });
  const std::string_view after = std::string_view(program.source()->text).substr(chain.span.end);
  const bool is_bracketed = before.ends_with('(') && after.starts_with(')');
  return parent != nullptr && parent->kind == SyntaxKind::comparison && !is_bracketed;
}

bool fit_matrix_product(const Value& left, const Value& right) {
  const auto* first = left.get_if<NodePtr>();
  const auto* second = right.get_if<NodePtr>();
  return first != nullptr && second != nullptr && (*first)->rank() == 2 && (*second)->rank() == 2 &&
         (*first)->shape()[1] == (*second)->shape()[0];
}

std::string operator_hint(Operator op, const Value& left, const Value& right) {
  if (op == Operator::multiply && fit_matrix_product(left, right)) {
    return "`*` multiplies each element; the matrix product is `@`";
  }
  const bool joins_text = op == Operator::add && left.is<StringPtr>() != right.is<StringPtr>();
  if (joins_text || (op == Operator::modulo && left.is<StringPtr>())) {
    return "put a value in a string with `f\"x is {x:.3f}\"` or `str(x)`";
  }
  if (op == Operator::add && left.is<TuplePtr>() && right.is_number()) {
    return "add an item to a tuple with `t + (x,)`; for arithmetic, make a tensor with `array(t)`";
  }
  if (left.is_callable() != right.is_callable() &&
      (left.is<const Builtin*>() || right.is<const Builtin*>())) {
    return "this names a built-in function: call it, or assign the variable first";
  }
  return {};
}

std::string call_hint(const SyntaxNode& call, const std::vector<Argument>& arguments) {
  const std::string_view name = call.child(0).kind == SyntaxKind::name ? call.child(0).name.text() : "";
  const bool lists_numbers =
      arguments.size() > 1 && std::ranges::all_of(arguments, [](const Argument& argument) {
        return argument.value->is_number() && argument.node->kind != SyntaxKind::keyword;
      });
  if (lists_numbers && (name == "zeros" || name == "ones")) {
    return fmt::format("a shape is one tuple: `{}((2, 3))`", name);
  }
  if (lists_numbers && (name == "array" || name == "sum" || name == "mean")) {
    return fmt::format("the items go in one pair of brackets: `{}([1, 2, 3])`", name);
  }
  if (name == "symbols" && !arguments.empty() && arguments.front().value->is<StringPtr>()) {
    return "declare symbols in a statement of their own: `sym x, y`";
  }
  return {};
}

/// Adds an argument, or its items if it is a list of them, as for `concatenate`.
void add_argument(std::vector<Argument>& arguments, const SyntaxNode& node, const Value& value) {
  const auto* tuple = value.get_if<TuplePtr>();
  const bool is_list = node.kind == SyntaxKind::tuple || node.kind == SyntaxKind::tensor;
  if (tuple == nullptr || !is_list ||
      std::ranges::count(node.children, SyntaxKind::spread, &SyntaxNode::kind) != 0 ||
      (*tuple)->size() != node.children.size() ||
      std::ranges::none_of((*tuple)->items(), &Value::is<NodePtr>)) {
    arguments.push_back({&node, &value});
    return;
  }
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    arguments.push_back({&node.child(index), &(*tuple)->items()[index]});
  }
}

/// Labels only what the text does not show, and only if there is a tensor among it.
void diagnose_arguments(Error& error, Machine& machine, const SyntaxNode& call,
                        std::vector<Argument> arguments) {
  add_hint(error, call_hint(call, arguments));
  std::erase_if(arguments, [](const Argument& argument) {
    const SyntaxKind kind = argument.node->kind;
    const bool is_plain = kind == SyntaxKind::literal || kind == SyntaxKind::tuple ||
                          kind == SyntaxKind::keyword || kind == SyntaxKind::function ||
                          kind == SyntaxKind::unary;
    return is_plain && !argument.value->is<NodePtr>();
  });
  if (std::ranges::none_of(arguments,
                           [](const Argument& argument) { return argument.value->is<NodePtr>(); })) {
    return;
  }
  std::ranges::sort(arguments, {}, [](const Argument& argument) { return argument.node->span.begin; });
  arguments.resize(std::min(arguments.size(), most_labels));
  std::vector<Label> labels;
  labels.reserve(arguments.size());
  for (const Argument& argument : arguments) {
    labels.push_back({argument.node->span, label_of(*argument.value)});
  }
  add_labels(error, *program_of(machine).source(), call.span, labels);
}

bool assigns(const SyntaxNode& function, Name name) {
  const auto is_name = [&](const SyntaxNode& node) {
    return node.kind == SyntaxKind::name && node.name == name;
  };
  const auto changes_it = [&](const SyntaxNode& node) {
    const bool is_change = node.kind == SyntaxKind::assign || node.kind == SyntaxKind::update ||
                           node.kind == SyntaxKind::let || node.kind == SyntaxKind::define;
    return is_change &&
           std::any_of(node.children.begin(), node.children.end() - 1,
                       [&](const SyntaxNode* target) { return find_node(*target, is_name) != nullptr; });
  };
  return find_node(function, changes_it) != nullptr;
}

/// Never asks the host for a variable, which could fail or wait.
const Value* value_within(Ambito& scope, const Ambito& last, Name name) {
  const Ambito::Variable* variable = scope.find_within(name, last);
  return variable != nullptr && variable->value ? &*variable->value : nullptr;
}

/// A call keeps no copy of its arguments, which would stop updates in place. So each is known only if it is a
/// variable of the caller's, or went to a parameter that the function never assigns.
std::vector<Argument> surviving_arguments(const Frame& caller, const SyntaxNode& call,
                                          const SyntaxNode& function, Ambito& scope) {
  std::vector<Argument> arguments;
  const bool is_method = call.child(0).kind == SyntaxKind::attribute;
  bool follows_parameters = !is_method;
  for (std::size_t index = is_method ? 0 : 1; index < call.children.size(); ++index) {
    const SyntaxNode& node = index == 0 ? call.child(0).child(0) : call.child(index);
    follows_parameters = follows_parameters && index < function.children.size() &&
                         function.child(index - 1).kind == SyntaxKind::parameter &&
                         node.kind != SyntaxKind::spread && node.kind != SyntaxKind::keyword;
    const Value* value = nullptr;
    if (follows_parameters && !assigns(function, function.child(index - 1).name)) {
      value = value_within(scope, scope, function.child(index - 1).name);
    } else if (node.kind == SyntaxKind::name) {
      value = value_within(*caller.scope, *caller.owner, node.name);
    }
    if (value != nullptr) {
      add_argument(arguments, node, *value);
    }
  }
  return arguments;
}

}  // namespace

void diagnose_operator(Error& error, Machine& machine, const SyntaxNode& chain, std::size_t next,
                       const Value& left, const Value& right) {
  if (!concerns_operands(error, machine, chain.span)) {
    return;
  }
  const Program& program = program_of(machine);
  const bool is_partial_result = chain.kind == SyntaxKind::binary && next > 1;
  const Span left_span =
      is_partial_result ? span_through(chain, next - 1, program.source()->text) : chain.child(next - 1).span;
  add_labels(error, *program.source(), chain.span,
             {{left_span, label_of(left)}, {chain.child(next).span, label_of(right)}});

  const Operator op = chain.operators[next - 1];
  if ((op == Operator::bit_and || op == Operator::bit_or) && splits_comparison(program, chain)) {
    add_hint(error,
             fmt::format("`{0}` binds tighter than a comparison; write `(a < b) {0} (c < d)`", spelling(op)));
  }
  add_hint(error, operator_hint(op, left, right));
}

void diagnose_update(Error& error, Machine& machine, const SyntaxNode& statement, const Value& target,
                     const Value& operand) {
  if (concerns_operands(error, machine, statement.span)) {
    add_labels(error, *program_of(machine).source(), statement.span,
               {{statement.child(0).span, label_of(target)}, {statement.child(1).span, label_of(operand)}});
    add_hint(error, operator_hint(statement.operators[0], target, operand));
  }
}

void diagnose_call(Error& error, Machine& machine, const SyntaxNode& call, std::span<const Value> operands) {
  if (!concerns_operands(error, machine, call.span)) {
    return;
  }
  std::vector<Argument> arguments;
  if (const SyntaxNode* receiver = receiver_of(call)) {
    add_argument(arguments, *receiver, operands.front());
    operands = operands.subspan(1);
  }
  for (std::size_t index = 0; index < operands.size(); ++index) {
    add_argument(arguments, call.child(index + 1), operands[index]);
  }
  diagnose_arguments(error, machine, call, std::move(arguments));
}

void diagnose_prelude_call(const std::exception_ptr& failure, Machine& machine, const SyntaxNode& call,
                           const SyntaxNode& function, Ambito& scope) {
  try {
    std::rethrow_exception(failure);
  } catch (Error& error) {
    if (concerns_operands(error, machine, call.span)) {
      diagnose_arguments(error, machine, call, surviving_arguments(machine.frame(), call, function, scope));
    }
  } catch (...) {
    // The host's own exception has no diagnosis, and goes on in `failure`.
  }
}

}  // namespace ricci::core
