#include "eval/notation/operations.hpp"

#include <algorithm>

#include "eval/access.hpp"
#include "eval/comparison.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/notation/elements.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core::notation {
namespace {

constexpr std::string_view use_indices =
    "give every axis an index, and use element-wise functions and reductions such as sum[k](…)";

void require_fixed(const Trace& trace, std::span<const Value> values, std::string_view what,
                   std::string_view advice = use_indices) {
  for (const Value& value : values) {
    if (const Varying* varying = trace.find_within(value)) {
      trace.refuse(*varying, what, advice);
    }
  }
}

/// Operands of an element-wise operation: stand-ins, but none inside a tuple.
Inputs inputs_of(const Trace& trace, std::span<const Value> values) {
  for (const Value& value : values) {
    if (trace.find(value) == nullptr) {
      require_fixed(trace, {&value, 1}, "cannot compute with a tuple or dict that holds");
    }
  }
  return {values.begin(), values.end()};
}

Value apply_operator(Trace& trace, Operator op, std::span<const Value> operands) {
  const auto function = [op](Context& context, std::span<const Value> values) {
    return values.size() == 1 ? apply_unary(context, op, values[0])
                              : apply_binary(context, op, values[0], values[1]);
  };
  return trace.apply({function, op}, inputs_of(trace, operands));
}

Value select(Trace& trace, const Value& condition, const Value& yes, const Value& no) {
  const auto function = [](Context& context, std::span<const Value> values) {
    return apply(context, Op::where, values);
  };
  return trace.apply({.function = function, .selects = true}, {condition, yes, no});
}

/// `sample` says whether the result is a tensor or a plain number.
Value cast(Trace& trace, const Value& value, DType dtype, const Value& sample) {
  const auto function = [dtype](Context& context, std::span<const Value> values) -> Value {
    return to_tensor(context, values[0], dtype);
  };
  return trace.add(Pointwise{function}, {value}, sample);
}

std::optional<Value> trace_unary(Trace& trace, Operator op, const Value& operand) {
  if (trace.find(operand) == nullptr) {
    return std::nullopt;
  }
  if (op != Operator::logical_not) {
    return apply_operator(trace, op, {&operand, 1});
  }
  require_scalar(operand, "the operand of not");
  return trace_binary(trace, Operator::equal, cast(trace, operand, DType::bool_, true), false);
}

std::optional<Value> trace_index(Trace& trace, const Value& object, const Value& subscript) {
  const Varying* varying = trace.find_within(subscript);
  if (varying == nullptr && trace.find(object) == nullptr) {
    return std::nullopt;
  }
  if (!converts_to_tensor(object) || object.is_number()) {
    trace.refuse(*varying, fmt::format("cannot subscript {} by", describe(object)), "only a tensor can be");
  }
  return record_read(trace, inputs_of(trace, {&object, 1}).front(), subscript);
}

std::optional<Value> trace_attribute(Trace& trace, const Value& object, std::string_view name) {
  const Varying* varying = trace.find(object);
  if (varying == nullptr) {
    return std::nullopt;
  }
  if (name == "real" || name == "imag") {
    const auto function = [name](Context& context, std::span<const Value> values) {
      return get_attribute(context, values[0], name);
    };
    return trace.apply({function}, {object});
  }
  if (get_attribute(trace.context(), trace.sample(object), name).is<NodePtr>() &&
      varying->shape().size() > 1) {
    trace.refuse(*varying, fmt::format("cannot take .{} of", name), use_indices);
  }
  return std::nullopt;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Whether a built-in needs only the dtypes and shapes of its arguments, or only passes them on.
bool ignores_elements(const Trace& trace, const Builtin& builtin, std::span<const Value> positional) {
  if (is_one_of(builtin.name, {"dict", "zip", "enumerate", "keys", "values", "items"})) {
    return std::ranges::none_of(positional, [&](const Value& value) { return trace.find(value) != nullptr; });
  }
  return is_one_of(builtin.name, {"len", "_kind", "_dtype_kind", "zeros_like", "ones_like"});
}

bool is_pointwise(const Builtin& builtin) {
  const auto is_this = [&](const Builtin& other) { return &other == &builtin; };
  return std::ranges::any_of(elementwise_builtins(), is_this) ||
         is_one_of(builtin.name, {"array", "astype", "copy", "detach"});
}

Value call_pointwise(Trace& trace, const Builtin& builtin, const Arguments& arguments) {
  if (builtin.name == info(Op::where).name && !arguments.has(1)) {
    fail(ErrorKind::type, "in index notation, where takes a condition and two values");
  }
  Inputs operands;
  for (std::size_t index = 0; index < builtin.signature.count; ++index) {
    operands.push_back(arguments[index]);
  }
  const auto function = [&builtin](Context& context, std::span<const Value> values) {
    boost::container::small_vector<Keyword, max_arity> named;
    for (std::size_t index = 0; index < values.size(); ++index) {
      named.push_back({builtin.signature.names[index], values[index]});
    }
    return builtin.run(context, Arguments(builtin, {}, {named.data(), named.size()}));
  };
  const bool is_power = builtin.name == "power" || builtin.name == "pow";
  return trace.apply({.function = function,
                      .op = is_power ? std::optional(Operator::power) : std::nullopt,
                      .selects = builtin.name == info(Op::where).name},
                     inputs_of(trace, {operands.data(), operands.size()}));
}

/// `sum(A[i])` is `sum[k](A[i][k])`.
Value reduce_whole(Trace& trace, Reduction reduction, const Varying& varying) {
  Trace::Opening opening = trace.open();
  std::vector<Value> subscripts;
  for (const std::int64_t extent : varying.shape()) {
    subscripts.push_back(trace.bind(opening, "", extent));
  }
  const Value subscript = make_tuple(trace.context().budget(), std::move(subscripts));
  return trace.close(opening, reduction, record_read(trace, varying.stand_in, subscript));
}

/// Python's `min` and `max` of several scalars.
Value choose(Trace& trace, Reduction reduction, std::span<const Value> candidates) {
  for (const Value& candidate : candidates) {
    require_scalar(candidate, fmt::format("each of several arguments of {}", spelling(reduction)));
  }
  Value best = candidates.front();
  for (const Value& candidate : candidates.subspan(1)) {
    const Operator beats = reduction == Reduction::min ? Operator::less : Operator::greater;
    if (const std::optional<Value> wins = trace_binary(trace, beats, candidate, best)) {
      best = select(trace, *wins, candidate, best);
    } else if (truth(trace.context(), apply_binary(trace.context(), beats, candidate, best))) {
      best = candidate;
    }
  }
  return best;
}

/// A conversion or a reduction, called without keywords.
std::optional<Value> call_by_position(Trace& trace, const Value& callee, std::span<const Value> positional) {
  const auto* builtin = callee.get_if<const Builtin*>();
  const Varying* sole = positional.size() == 1 ? trace.find(positional[0]) : nullptr;
  if (const std::optional<DType> dtype = named_dtype(callee); dtype && sole != nullptr) {
    const Value sample = trace.sample(positional[0]);
    return cast(trace, positional[0], *dtype,
                builtin != nullptr ? (*builtin)->run(trace.context(), Arguments(**builtin, {&sample, 1}, {}))
                                   : to_tensor(trace.context(), sample, dtype));
  }
  if (builtin == nullptr) {
    return std::nullopt;
  }
  const std::string_view name = (*builtin)->name;
  if (sole != nullptr && is_one_of(name, {"_is_traced", "_is_formula", "_holds_symbols"})) {
    return name == "_is_traced" ? sole->traced : sole->holds_symbols;
  }
  const bool is_method = name.starts_with('_');
  const std::optional<Reduction> reduction = reduction_named(name.substr(is_method ? 1 : 0));
  if (reduction && sole != nullptr) {
    return reduce_whole(trace, *reduction, *sole);
  }
  if ((name == "min" || name == "max") && positional.size() > 1) {
    return choose(trace, reduction.value(), positional);
  }
  return std::nullopt;
}

}  // namespace

void require_scalar(const Value& value, std::string_view what) {
  const auto* tensor = value.get_if<NodePtr>();
  if (!value.is_number() && (tensor == nullptr || (*tensor)->rank() != 0)) {
    fail(tensor != nullptr ? ErrorKind::shape : ErrorKind::type, "{} must be a scalar, not {}{}", what,
         describe(value), tensor != nullptr ? ": give every axis a subscript" : "");
  }
}

std::optional<Value> trace_node(Trace& trace, const SyntaxNode& node, std::span<const Value> operands) {
  switch (node.kind) {
    case SyntaxKind::unary:
      return trace_unary(trace, node.operators[0], operands[0]);
    case SyntaxKind::index:
      return trace_index(trace, operands[0], operands[1]);
    case SyntaxKind::attribute:
      return trace_attribute(trace, operands[0], node.name.text());
    case SyntaxKind::slice:
      require_fixed(trace, operands, "a slice cannot be bounded by", "use another index, as in x[i + k]");
      break;
    case SyntaxKind::tensor:
      require_fixed(trace, operands, "a tensor literal cannot hold", "choose the elements with where");
      break;
    case SyntaxKind::format_field:
      require_fixed(trace, operands, "cannot format", "the body runs once, for all its values together");
      break;
    default:
      break;
  }
  return std::nullopt;
}

std::optional<Value> trace_binary(Trace& trace, Operator op, const Value& left, const Value& right) {
  if (op == Operator::is || op == Operator::is_not) {
    if (left.is<None>() || right.is<None>()) {
      return std::nullopt;
    }
  } else if (op == Operator::add && left.is<TuplePtr>() && right.is<TuplePtr>()) {
    return std::nullopt;
  } else if (op != Operator::matmul && op != Operator::in && op != Operator::not_in &&
             (trace.find(left) != nullptr || trace.find(right) != nullptr)) {
    if (meet_as_tensors(left, right)) {
      return apply_operator(trace, op, std::array{left, right});
    }
    if (op == Operator::equal || op == Operator::not_equal) {
      return op == Operator::not_equal;
    }
  }
  for (const Value* operand : {&left, &right}) {
    if (const Varying* varying = trace.find_within(*operand)) {
      trace.refuse(*varying, fmt::format("this `{}` cannot take", spelling(op)), use_indices);
    }
  }
  return std::nullopt;
}

Value trace_logical(Trace& trace, SyntaxKind kind, const Value& left, const Value& right) {
  const bool is_and = kind == SyntaxKind::conjunction;
  for (const Value* operand : {&left, &right}) {
    require_scalar(*operand, is_and ? "each operand of and" : "each operand of or");
  }
  return is_and ? select(trace, left, right, left) : select(trace, left, left, right);
}

std::optional<Value> trace_call(Trace& trace, const Value& callee, std::span<const Value> positional,
                                std::span<const Keyword> keywords, bool in_prelude) {
  const auto* builtin = callee.get_if<const Builtin*>();
  if (builtin != nullptr && ignores_elements(trace, **builtin, positional)) {
    return std::nullopt;
  }
  const Varying* varying = nullptr;
  const auto look_in = [&](const Value& value) {
    varying = varying != nullptr ? varying : trace.find_within(value);
  };
  std::ranges::for_each(positional, look_in);
  std::ranges::for_each(keywords, look_in, &Keyword::value);
  if (varying == nullptr) {
    return std::nullopt;
  }
  if (builtin != nullptr && is_pointwise(**builtin)) {
    const Arguments arguments(**builtin, positional, keywords);
    // The prelude takes a stand-in for a tensor and converts it, yet `square(i)` is as plain as `square(2)`.
    const bool stays =
        in_prelude && (*builtin)->name == "array" && !arguments.has(1) && trace.find(arguments[0]) != nullptr;
    return stays ? arguments[0] : call_pointwise(trace, **builtin, arguments);
  }
  if (std::optional<Value> result =
          keywords.empty() ? call_by_position(trace, callee, positional) : std::nullopt) {
    return result;
  }
  trace.refuse(*varying, "this call cannot take", use_indices);
}

}  // namespace ricci::core::notation
