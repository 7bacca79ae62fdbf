#include "eval/call.hpp"

#include <algorithm>

#include "algebra/diagnosis.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/builtins/reals.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/library.hpp"
#include "eval/notation/operations.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/text.hpp"
#include "eval/tracer.hpp"
#include "expr/graph.hpp"

namespace ricci::core {
namespace {

/// Matches a call's arguments to a closure's parameters, in the scope of the call.
class Binding {
 public:
  Binding(const Closure& closure, Ambito& scope)
      : closure_(closure),
        scope_(scope),
        parameters_(closure.node->children.data(), closure.node->children.size() - 1) {
    for (const SyntaxNode* parameter : parameters_) {
      scope.declare(parameter->name);
    }
    for (const Name name : closure.node->variables) {
      scope.declare(name);
    }
    variables_ = scope.variables();
  }

  void add_positional(const BudgetPtr& budget, std::span<const Value> arguments) {
    std::size_t taken = 0;
    for (; taken < parameters_.size(); ++taken) {
      if (parameters_[taken]->kind == SyntaxKind::rest_parameter) {
        const std::span rest = arguments.subspan(std::min(taken, arguments.size()));
        variables_[taken].value = make_tuple(budget, {rest.begin(), rest.end()});
        return;
      }
      if (taken < arguments.size()) {
        variables_[taken].value = arguments[taken];
      }
    }
    if (arguments.size() > taken) {
      fail(ErrorKind::type, "{} takes {} argument{}, not {}", title(), taken, taken == 1 ? "" : "s",
           arguments.size());
    }
  }

  void add_keyword(Name name, const Value& value) {
    Ambito::Variable* variable = scope_.find_within(name, scope_);
    const std::size_t index = variable != nullptr ? variable - variables_.data() : parameters_.size();
    if (index >= parameters_.size() || parameters_[index]->kind != SyntaxKind::parameter) {
      refuse_keyword(name.text());
    }
    if (variables_[index].value) {
      fail(ErrorKind::type, "{} got two values for '{}'", title(), name.text());
    }
    variables_[index].value = value;
  }

  void add_defaults() {
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
      if (variables_[index].value) {
        continue;
      }
      if (parameters_[index]->children.empty()) {
        fail(ErrorKind::type, "{} needs an argument for '{}'", title(), parameters_[index]->name.text());
      }
      variables_[index].value = closure_.defaults->items()[index];
    }
  }

 private:
  [[noreturn]] void refuse_keyword(std::string_view keyword) const {
    std::vector<std::string_view> names;
    for (const SyntaxNode* parameter : parameters_) {
      if (parameter->kind == SyntaxKind::parameter) {
        names.push_back(parameter->name.text());
      }
    }
    // What grad and its kin give passes its arguments on, perhaps to a function that has this parameter.
    if (closure_.in_prelude && !closure_.node->name) {
      fail(ErrorKind::type, "this function takes no keywords: pass '{:.80}' by position", keyword);
    }
    fail(ErrorKind::type, "{} has no parameter '{:.80}'{}", title(), keyword, suggestion(keyword, names));
  }

  [[nodiscard]] std::string_view title() const {
    return closure_.node->name ? closure_.node->name.text() : "the function";
  }

  const Closure& closure_;
  Ambito& scope_;
  std::span<SyntaxNode* const> parameters_;
  std::span<Ambito::Variable> variables_;
};

/// A call skips variables that are not callable, unless there is nothing else.
const Value& find_function(Machine& machine, const SyntaxNode& named) {
  const Value* callable = machine.frame().scope->find_callable(named.name);
  return callable != nullptr ? *callable : machine.look_up(named);
}

bool holds_functions(Machine& machine, Name name) {
  const Value* variable = machine.frame().scope->find(name);
  const Tuple* members = variable != nullptr ? members_of(*variable) : nullptr;
  return members != nullptr && std::ranges::any_of(members->items(), &Value::is_callable);
}

/// `object.name(…)` is a dict's entry, else NumPy's method, else `name(object, …)`.
Value find_method(Context& context, Machine& machine, const SyntaxNode& attribute, const Value& object,
                  Values& arguments) {
  if (const auto* dict = object.get_if<DictPtr>()) {
    const Value* entry = (*dict)->find(attribute.name.text());
    if (entry != nullptr &&
        (entry->is_callable() || machine.frame().scope->find_callable(attribute.name) == nullptr)) {
      return *entry;
    }
  }
  arguments.push_back(object);
  const bool is_numeric = object.is<NodePtr>() || object.is_number();
  const Value* method = is_numeric ? context.environment().library().tensor_method(attribute.name) : nullptr;
  return method != nullptr ? *method : find_function(machine, attribute);
}

}  // namespace

std::vector<Value> arguments_of(const Activation& activation) {
  const SyntaxNode& function = *activation.closure->node;
  std::vector<Value> arguments;
  for (std::size_t index = 0; index + 1 < function.children.size(); ++index) {
    const Value& value = activation.scope->variables()[index].value.value();
    if (function.child(index).kind == SyntaxKind::rest_parameter) {
      std::ranges::copy(value.as<TuplePtr>()->items(), std::back_inserter(arguments));
    } else {
      arguments.push_back(value);
    }
  }
  return arguments;
}

const SyntaxNode* receiver_of(const SyntaxNode& call) {
  const SyntaxNode& callee = call.child(0);
  if (callee.kind == SyntaxKind::name) {
    return nullptr;
  }
  return callee.kind == SyntaxKind::attribute ? &callee.child(0) : &callee;
}

bool is_index_notation(Machine& machine, const SyntaxNode& call) {
  return is_reduction(call) && !holds_functions(machine, call.child(0).child(0).name);
}

void require_no_malformed_reduction(Machine& machine, const SyntaxNode& call) {
  const std::optional<Reduction> reduction = reduction_called(call);
  if (reduction && !holds_functions(machine, call.child(0).child(0).name)) {
    machine.at(call.span);
    fail(ErrorKind::syntax, "a reduction takes indices and one body, as in {}[i, k < 3](A[i, k])",
         spelling(*reduction));
  }
}

// The prelude marks such a parameter by its name.
bool takes_sequence(Machine& machine, const SyntaxNode& call) {
  if (call.child(0).kind != SyntaxKind::name) {
    return false;
  }
  const Value* callee = machine.frame().scope->find_callable(call.child(0).name);
  const auto* closure = callee != nullptr ? callee->get_if<ClosurePtr>() : nullptr;
  return closure != nullptr && (*closure)->in_prelude && (*closure)->node->child(0).name.text() == "arrays";
}

void require_call_room(Machine& machine, std::size_t depth, Span call) {
  if (depth == max_call_depth) {
    machine.at(call);
    fail(ErrorKind::limit, "calls are nested more than {} deep: is a recursion missing its end?",
         max_call_depth);
  }
}

bool speculates(const Closure& closure) {
  return closure.in_prelude && closure.node->name && closure.node->name.text() == "_speculate";
}

Value call_builtin(Context& context, Machine& machine, const Builtin& builtin,
                   std::span<const Value> positional, std::span<const Keyword> keywords) {
  require_usable_extents(builtin, positional);
  for (const Keyword& keyword : keywords) {
    require_usable_extents(builtin, {&keyword.value, 1});
  }
  Value result = builtin.run(context, Arguments(builtin, positional, keywords));
  if (!result.is<NodePtr>()) {
    return result;
  }
  return is_formula(result) && is_listed(builtin, symbol_builtins())
             ? machine.adopt_as_it_is(std::move(result))
             : machine.adopt(std::move(result));
}

std::variant<Value, Activation> begin_call(Context& context, Machine& machine, const SyntaxNode& call,
                                           std::span<const Value> operands) {
  const SyntaxNode& written = call.child(0);
  Values positional;
  Value callee;
  if (written.kind == SyntaxKind::name) {
    callee = find_function(machine, written);
  } else {
    const bool is_method = written.kind == SyntaxKind::attribute;
    callee = is_method ? find_method(context, machine, written, operands[0], positional) : operands[0];
    operands = operands.subspan(1);
  }
  machine.at(call.span);

  const std::span nodes = std::span(call.children).subspan(1);
  const std::size_t unnamed =
      std::ranges::find(nodes, SyntaxKind::keyword, &SyntaxNode::kind) - nodes.begin();
  machine.spread_into(positional, nodes.first(unnamed), operands);
  const std::span<const Value> arguments(positional.data(), positional.size());
  const bool is_exact = callee.is<const Builtin*>() && takes_exact_constants(*callee.as<const Builtin*>());
  if (is_exact && unnamed != 0 && arguments.size() == unnamed) {
    positional[0] = machine.for_formula(positional[0], *nodes[0]);
    require_unrounded(*callee.as<const Builtin*>(), positional[0], *nodes[0]);
  }
  std::vector<Keyword> keywords;
  for (std::size_t index = unnamed; index < nodes.size(); ++index) {
    const Value& value = operands[index];
    const SyntaxNode& text = is_exact ? nodes[index]->child(0) : *nodes[index];
    keywords.push_back({nodes[index]->name.text(),
                        is_exact || any_formula(arguments) ? machine.for_formula(value, text) : value});
  }

  if (machine.is_tracing() && (callee.is<const Builtin*>() || callee.is<DType>())) {
    if (std::optional<Value> traced =
            notation::trace_call(machine.trace(), callee, arguments, keywords, machine.frame().in_prelude)) {
      return *std::move(traced);
    }
  }
  if (ITracer* tracer = context.environment().overrides().tracer;
      tracer != nullptr && (callee.is<const Builtin*>() || callee.is<DType>())) {
    if (std::optional<Value> recorded = tracer->call_native(context, callee, arguments, keywords)) {
      return *std::move(recorded);
    }
  }
  if (const auto* builtin = callee.get_if<const Builtin*>()) {
    return call_builtin(context, machine, **builtin, arguments, keywords);
  }
  if (const auto* closure = callee.get_if<ClosurePtr>()) {
    auto scope = std::make_shared<Ambito>((*closure)->scope);
    Binding binding(**closure, *scope);
    binding.add_positional(context.budget(), arguments);
    for (std::size_t index = unnamed; index < nodes.size(); ++index) {
      binding.add_keyword(nodes[index]->name, keywords[index - unnamed].value);
    }
    binding.add_defaults();
    return Activation{*closure, std::move(scope)};
  }
  if (const auto* dtype = callee.get_if<DType>()) {
    if (arguments.size() != 1 || !keywords.empty()) {
      fail(ErrorKind::type, "{} takes one argument, the value to cast", info(*dtype).name);
    }
    return machine.adopt(to_tensor(context, arguments[0], *dtype));
  }
  const bool is_numeric = callee.is_number() || callee.is<NodePtr>();
  const bool has_items = callee.is<TuplePtr>() || (callee.is<NodePtr>() && callee.as<NodePtr>()->rank() > 0);
  fail_with_hint(
      ErrorKind::type,
      fmt::format("{} cannot be called{}", describe(callee), is_numeric ? ": to multiply, write *" : ""),
      has_items ? "index with square brackets, from 0: `x[0]` or `A[0, 1]`" : "");
}

}  // namespace ricci::core
