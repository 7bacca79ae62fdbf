// The built-ins that take formulas apart and put them together.
#include <set>

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/derivative.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/series.hpp"
#include "eval/calculus/substitution.hpp"
#include "eval/calculus/unknowns.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/contraction.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/trees.hpp"
#include "expr/build.hpp"
#include "expr/print.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// Changes each formula in a tuple or dict, or the one formula. Numbers and tensors stay as they are.
template <class Change>
Value map_formulas(Context& context, const Value& tree, std::string_view caller, const Change& change) {
  std::vector<Value> leaves = leaves_of(context, tree);
  for (Value& leaf : leaves) {
    if (!leaf.is<NodePtr>() && !leaf.is_number()) {
      fail(ErrorKind::type, "{} takes a formula, not {}{}", caller, describe(leaf),
           leaf.is_callable() ? "; call it on symbols, which sym declares" : "");
    }
    leaf = change(leaf);
  }
  return with_leaves(context, tree, leaves);
}

template <Goal goal>
Value run_simplify(Context& context, const Arguments& arguments) {
  return map_formulas(
      context, arguments[0], goal == Goal::expanded ? "expand" : "simplify", [&](const Value& leaf) {
        return is_formula(leaf) ? formula_value(context, simplified(context, leaf.as<NodePtr>(), goal))
                                : leaf;
      });
}

Value run_derivative(Context& context, const Arguments& arguments) {
  if (const auto* third = arguments[2].get_if<NodePtr>(); third != nullptr && (*third)->holds_symbols()) {
    fail(ErrorKind::type,
         "diff takes one variable and then an order: write diff(diff(expr, x), y) for a mixed derivative, or "
         "diff(expr, [x, y]) for a gradient");
  }
  const std::int64_t order =
      arguments.has(2) ? to_integer(context, arguments[2], "the order of a derivative") : 1;
  if (order < 0) {
    fail(ErrorKind::value, "diff: the order, {}, is negative", order);
  }
  const NodePtr variable = to_tensor(context, arguments[1]);
  return map_formulas(context, arguments[0], "diff", [&](const Value& leaf) {
    NodePtr formula = to_formula(context, leaf);
    for (std::int64_t turn = 0;
         turn < order && (turn == 0 || variable->rank() != 0 || unless_exactly_zero(formula)); ++turn) {
      formula = derivative(context, formula, variable);
    }
    return formula_value(context, formula);
  });
}

/// What is left of a formula: tidied while it holds symbols, and else numbers, plain if they came from plain
/// ones.
Value outcome(Context& context, NodePtr result, const Bindings& bindings) {
  const bool has_exact_value =
      std::ranges::any_of(bindings, [](const auto& entry) { return is_formula(entry.second.value); });
  if (result->holds_symbols() || has_exact_value) {
    result = simplified(context, result, Goal::tidy);
  }
  if (result->holds_symbols()) {
    return result;
  }
  if (result->level() == formula_level && !result->lacks_value()) {
    result = untraced(context, result);
  }
  const bool is_plain = std::ranges::none_of(bindings, [](const auto& entry) {
    return entry.second.value.template is<NodePtr>() && !is_formula(entry.second.value);
  });
  return is_plain && result->rank() == 0 && !result->traced() ? item(context, result) : Value(result);
}

Value substituted(Context& context, const Value& tree, const Bindings& bindings, std::string_view caller,
                  Broadcasting broadcasting) {
  return map_formulas(context, tree, caller, [&](const Value& leaf) {
    if (!is_formula(leaf) && broadcasting == Broadcasting::refused) {
      return leaf;
    }
    const NodePtr formula = to_formula(context, leaf);
    return outcome(context, substitute(context, formula, bindings, caller, broadcasting), bindings);
  });
}

Value run_subs(Context& context, const Arguments& arguments) {
  const std::span<const Value> positional = arguments.more_positional();
  const DictPtr* dict = positional.size() == 2 ? positional.back().get_if<DictPtr>() : nullptr;
  if (positional.size() != 1 && dict == nullptr) {
    fail(ErrorKind::type, "subs takes a formula, and values by name or in a dict, as in subs(x * y, x=2)");
  }
  Bindings bindings;
  const auto bind_if_free = [&](std::string_view name, const Value& value) {
    const auto& shapes = context.environment().symbol_shapes();
    const auto declared = shapes.find(name);
    bindings.emplace(name, Binding{value, declared != shapes.end() ? declared->second : Shape()});
  };
  for (const Keyword& keyword : arguments.keywords()) {
    bind_if_free(keyword.name, keyword.value);
  }
  for (std::size_t index = 0; dict != nullptr && index < (*dict)->size(); ++index) {
    context.poll();
    bind_if_free((*dict)->keys()[index], (*dict)->values().items()[index]);
  }
  return substituted(context, positional.front(), bindings, "subs", Broadcasting::refused);
}

/// Gives a value to a symbol, or to each symbol in a tensor or tuple of them.
void bind_parameter(Context& context, Bindings& bindings, const Value& parameter, const Value& value) {
  const auto bind = [&](const std::string& name, const Binding& binding) {
    if (!bindings.emplace(name, binding).second) {
      fail(ErrorKind::value, "lambdify: the symbol {} is given twice", name);
    }
  };
  if (const Extent* extent = symbolic_extent(parameter); extent != nullptr && extent->name()) {
    return bind(extent->name().value(), {value, {}});
  }
  const NodePtr variable = to_tensor(context, parameter);
  if (is_one_of<Symbol>(variable->primitive())) {
    return bind(name_of(*variable), {value, variable->shape()});
  }
  const std::vector<Unknown> unknowns = unknowns_in(
      context, variable, "lambdify takes the formula first and then symbols, as in lambdify(x * y, x, y)");
  NodePtr parts = to_tensor(context, value);
  if (parts->rank() < variable->rank() ||
      !std::equal(variable->shape().begin(), variable->shape().end(), parts->shape().begin())) {
    fail(ErrorKind::shape, "lambdify: symbols of shape {} cannot take a value of shape {}",
         to_string(variable->shape()), to_string(parts->shape()));
  }
  parts = make_reshape(
      parts, joined({variable->size()}, {parts->shape().begin() + variable->rank(), parts->shape().end()}));
  std::int64_t position = 0;
  for (const Unknown& unknown : unknowns) {
    if (unknown.symbol->rank() != 0) {
      fail(ErrorKind::type, "lambdify takes the symbol {} whole, not by its elements",
           name_of(*unknown.symbol));
    }
    bind(name_of(*unknown.symbol), {index_tensor(context, parts, position++), {}});
  }
}

Bindings bindings_of(Context& context, const Value& parameters, const Value& values) {
  const std::span<const Value> wanted = parameters.as<TuplePtr>()->items();
  const std::span<const Value> given = values.as<TuplePtr>()->items();
  if (wanted.size() != given.size()) {
    fail(ErrorKind::type, "the function takes {} argument{}, not {}", wanted.size(),
         wanted.size() == 1 ? "" : "s", given.size());
  }
  Bindings bindings;
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    bind_parameter(context, bindings, wanted[index], given[index]);
  }
  return bindings;
}

Value check_parameters(Context& context, const Arguments& arguments) {
  bindings_of(context, arguments[1], arguments[1]);
  return map_formulas(context, arguments[0], "lambdify", std::identity());
}

Value run_formula(Context& context, const Arguments& arguments) {
  return substituted(context, arguments[0], bindings_of(context, arguments[1], arguments[2]), "lambdify",
                     Broadcasting::allowed);
}

Value run_series(Context& context, const Arguments& arguments) {
  const NodePtr variable = to_tensor(context, arguments[1]);
  if (!is_one_of<Symbol>(variable->primitive()) || variable->rank() != 0) {
    fail(ErrorKind::type, "series: the variable must be a scalar symbol, not {}", describe(arguments[1]));
  }
  const NodePtr given = to_formula(context, arguments.has(2) ? arguments[2] : std::int64_t{0});
  if (given->rank() != 0 || is_complex(given->dtype())) {
    fail(ErrorKind::type, "series: the point must be a real scalar, not {}", describe(arguments[2]));
  }
  const NodePtr at = exact_if_whole(make_cast(given, variable->dtype()));
  constexpr std::int64_t usual_order = 6;
  const std::int64_t order = arguments.has(3) ? to_integer(context, arguments[3], "n") : usual_order;
  if (order < 0) {
    fail(ErrorKind::value, "series: n, {}, is negative", order);
  }
  return map_formulas(context, arguments[0], "series", [&](const Value& leaf) {
    return formula_value(context, taylor_polynomial(context, to_formula(context, leaf), variable, at, order));
  });
}

Value run_symbols(Context& context, const Arguments& arguments) {
  std::set<std::string> names;
  map_formulas(context, arguments[0], "symbols", [&](const Value& leaf) {
    for (const NodePtr& symbol : symbols_in(context, to_formula(context, leaf))) {
      names.insert(name_of(*symbol));
    }
    return leaf;
  });
  std::vector<Value> strings;
  strings.reserve(names.size());
  for (const std::string& name : names) {
    strings.push_back(make_string(context.budget(), name));
  }
  return make_tuple(context.budget(), std::move(strings));
}

Value first_symbol(Context& context, const Arguments& arguments) {
  const auto symbols = symbols_in(context, to_formula(context, arguments[0]));
  return symbols.empty() ? Value() : Value(*symbols.begin());
}

Value run_latex(Context& context, const Arguments& arguments) {
  const NodePtr formula = as_printed(context, to_formula(context, arguments[0]));
  return make_string(context.budget(), latex_text(workshop_of(context), formula));
}

Value holds_formula(Context& context, const Arguments& arguments) {
  return any_formula(leaves_of(context, arguments[0]));
}

Value holds_symbols(Context& context, const Arguments& arguments) {
  return std::ranges::any_of(leaves_of(context, arguments[0]), [](const Value& leaf) {
    return leaf.is<NodePtr>() && leaf.as<NodePtr>()->holds_symbols();
  });
}

Value diagonal_matrix(Context& context, const Arguments& arguments) {
  const NodePtr vector = to_tensor(context, arguments[0]);
  const std::array factors{vector,
                           make_cast(make_identity(vector->shape()[0], vector->device()), vector->dtype())};
  return contract(context, factors, std::array<Labels, 2>{{{0}, {0, 1}}}, {0, 1});
}

constexpr auto builtins = std::to_array<Builtin>({
    {"simplify", "expr", "A short formula that is equal wherever expr is defined.",
     run_simplify<Goal::simplest>, "sym x; simplify(sin(x)^2 + cos(x)^2)  # 1"},
    {"expand", "expr", "expr with its products and whole powers of sums multiplied out.",
     run_simplify<Goal::expanded>, "sym x; expand((x + 1)^2 - x^2 - 2 * x)  # 1"},
    {"subs", "*expr, **values",
     "expr with those values, all at once, for the symbols and extents of their names. A dict after expr "
     "gives more. With no symbol left it is a float or a tensor.",
     run_subs, "sym x, y; subs(x * y, x=2, y=3)  # 6.0"},
    {"series", "expr, x, at=0, n=6", "The Taylor polynomial in x about that point, below degree n.",
     run_series, R"(sym x; str(series(cos(x), x, 0, 4))  # "1 - x^2 / 2")"},
    {"symbols", "expr", "The names of the symbols in expr, sorted.", run_symbols,
     R"(sym x, y; symbols(y * sin(x))  # ("x", "y"))"},
    {"latex", "expr", "expr as LaTeX's mathematics.", run_latex, R"(sym x; latex(sqrt(x))  # "\\sqrt{x}")"},
    {"_derivative", "expr, x, order", "By a symbol, an element of one, or a tensor of those.",
     run_derivative},
    {"_checked_formula", "expr, parameters", "expr, if it can be a function of those.", check_parameters},
    {"_run_formula", "expr, parameters, values", "expr at those values.", run_formula},
    {"_is_formula", "x", "Whether x holds symbols or exact constants.", holds_formula},
    {"_holds_symbols", "x", "Whether x holds symbols.", holds_symbols},
    {"_first_symbol", "expr", "One of the symbols in expr, or None.", first_symbol},
    {"_diagonal_matrix", "x", "diag of a vector, as a product with the identity.", diagonal_matrix},
});

}  // namespace

std::span<const Builtin> symbol_builtins() {
  return builtins;
}

}  // namespace ricci::core
