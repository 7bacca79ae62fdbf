#include "session/compile/plain_rules.hpp"

#include "eval/comparison.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/number/arithmetic.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/trees.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// They move values about, test them, or make tensors of them, and do the same with a placeholder.
bool is_indifferent(std::string_view name) {
  return is_among(name, {"len",          "dict",        "keys",           "values",          "items",
                         "zip",          "enumerate",   "bool",           "assert",          "_dtype_kind",
                         "_is_function", "_is_formula", "_holds_symbols", "_leaves",         "_rebuilt",
                         "_variables",   "_released",   "_gradient",      "_pushed_forward", "_pulled_back",
                         "_jacobian"});
}

/// Of a number or a tensor.
DType dtype_of(const Value& value) {
  return value.is<NodePtr>() ? value.as<NodePtr>()->dtype() : dtype_of_number(value);
}

bool is_float(const Value& value) {
  return dtype_of(value) == DType::float64;
}

/// A plain number takes the dtype of a narrower tensor, which a placeholder would widen instead.
void require_recordable(const Value& value) {
  if ((!value.is_number() && !value.is<NodePtr>()) || !Recording::takes(dtype_of(value))) {
    refuse_to_record();
  }
}

/// Plain numbers compare and divide exactly, where an element would be rounded first.
void require_exact_as_float(const Value& value) {
  if (value.is_integer() && std::abs(number_as_double(value)) >= Recording::integer_bound) {
    refuse_to_record();
  }
}

/// In arithmetic a plain bool is an integer.
Value counted(const Value& plain) {
  if (const auto* flag = plain.get_if<bool>()) {
    return std::int64_t{*flag ? 1 : 0};
  }
  return dtype_of(plain) == DType::bool_ ? make_cast(plain.as<NodePtr>(), DType::int64) : plain;
}

}  // namespace

std::optional<Value> PlainRules::binary(Operator op, const Value& left, const Value& right) {
  if (!Placeholders::is_unknown(left) && !Placeholders::is_unknown(right)) {
    return std::nullopt;
  }
  if (!converts_to_tensor(left) || !converts_to_tensor(right)) {
    return std::nullopt;  // As in `x is None`.
  }
  if ((op == Operator::in || op == Operator::not_in) && right.is<TuplePtr>()) {
    const auto is_equal = [&](const Value& item) {
      return truth(context_, apply_binary(context_, Operator::equal, left, item));
    };
    return std::ranges::any_of(right.as<TuplePtr>()->items(), is_equal) == (op == Operator::in);
  }
  if (op == Operator::is || op == Operator::is_not || op == Operator::in || op == Operator::not_in ||
      op == Operator::matmul) {
    refuse_to_record();
  }
  require_recordable(left);
  require_recordable(right);
  if (placeholders_.is_plain(left) && placeholders_.is_plain(right)) {
    return arithmetic(op, left, right);
  }
  const Value result = tensor_operator(context_, op, left, right);
  if (!is_float(result)) {
    placeholders_.id_of(context_, result.as<NodePtr>());  // It may have an error, even if it is never used.
  }
  return result;
}

Value PlainRules::arithmetic(Operator op, const Value& left, const Value& right) {
  const bool has_float = is_float(left) || is_float(right);
  if (!has_float || is_ordering(op) || is_equality(op)) {
    require_exact_as_float(left);
    require_exact_as_float(right);
  }
  if (op == Operator::power && has_float) {
    return placeholders_.plain(placeholders_.recording().add(
        {.kind = Recording::Operation::Kind::plain_power,
         .operands = {placeholders_.real_id_of(context_, left), placeholders_.real_id_of(context_, right)}}));
  }
  if (op == Operator::power) {
    refuse_to_record();  // Whether it is a float depends on the exponent's sign.
  }
  const bool counts = !has_float && op != Operator::bit_and && op != Operator::bit_or;
  return as_plain(counts ? tensor_operator(context_, op, counted(left), counted(right))
                         : tensor_operator(context_, op, left, right));
}

Value PlainRules::unary(Operator op, const Value& operand) {
  if (op == Operator::invert && !is_float(operand)) {
    return arithmetic(Operator::subtract, std::int64_t{-1}, operand);
  }
  return as_plain(tensor_operator(context_, op, counted(operand).as<NodePtr>()));
}

std::optional<Value> PlainRules::combine(const SyntaxNode& node, std::span<const Value> operands) {
  const bool is_on_plain =
      !operands.empty() && Placeholders::is_unknown(operands[0]) && placeholders_.is_plain(operands[0]);
  if (node.kind == SyntaxKind::unary && is_on_plain && node.operators[0] != Operator::logical_not) {
    return unary(node.operators[0], operands[0]);
  }
  if (node.kind == SyntaxKind::attribute && is_on_plain) {
    if (!is_float(operands[0]) || !is_among(node.name.text(), {"real", "imag"})) {
      refuse_to_record();
    }
    return node.name.text() == "real" ? operands[0] : Value(0.0);
  }
  const bool reads_them = node.kind == SyntaxKind::tensor || node.kind == SyntaxKind::format_field;
  if (node.kind == SyntaxKind::index ? Placeholders::is_unknown(operands[0]) || holds_unknown(operands[1])
                                     : reads_them && std::ranges::any_of(operands, [&](const Value& one) {
                                         return holds_unknown(one);
                                       })) {
    refuse_to_record();
  }
  return std::nullopt;
}

std::optional<Value> PlainRules::call(const Value& callee, std::span<const Value> positional,
                                      std::span<const Keyword> keywords) {
  const Builtin* builtin = callee.is<DType>() ? nullptr : callee.as<const Builtin*>();
  const std::string_view name = builtin != nullptr ? builtin->name : "";
  if (is_indifferent(name)) {
    return std::nullopt;
  }
  if (is_among(name, {"clock", "memory"}) || (builtin != nullptr && is_listed(*builtin, file_builtins()))) {
    refuse_to_record();  // Each call has an answer of its own.
  }
  std::vector<Value> leaves;
  for (const Value& argument : positional) {
    std::ranges::move(leaves_of(context_, argument), std::back_inserter(leaves));
  }
  for (const Keyword& keyword : keywords) {
    std::ranges::move(leaves_of(context_, keyword.value), std::back_inserter(leaves));
  }
  if (std::ranges::none_of(leaves, Placeholders::is_unknown)) {
    return std::nullopt;
  }
  if (builtin == nullptr) {
    refuse_to_record();
  }
  const Arguments arguments(*builtin, positional, keywords);
  if (is_listed(*builtin, elementwise_builtins())) {
    std::ranges::for_each(positional, require_recordable);
    return elementwise(*builtin, arguments, leaves);
  }
  if (is_among(name, {"min", "max"}) && positional.size() > 1 && keywords.empty()) {
    const bool is_transformed =
        std::ranges::any_of(leaves, [&](const Value& leaf) { return placeholders_.is_transformed(leaf); });
    std::ranges::for_each(positional, require_recordable);
    return is_transformed
               ? std::nullopt
               : std::optional(extreme(name == "min" ? Operator::less : Operator::greater, positional));
  }
  if (is_among(name, {"subs", "_run_formula"})) {
    std::erase_if(
        leaves, [](const Value& leaf) { return leaf.is<NodePtr>() && leaf.as<NodePtr>()->holds_symbols(); });
    const Value result = builtin->run(context_, arguments);
    return are_plain(leaves) ? as_plain(result) : result;
  }
  if (positional.size() != 1 || !keywords.empty()) {
    refuse_to_record();
  }
  return of_one(name, positional[0]);
}

std::optional<Value> PlainRules::elementwise(const Builtin& builtin, const Arguments& arguments,
                                             std::span<const Value> leaves) {
  std::ranges::for_each(leaves, require_recordable);
  if (!are_plain(leaves)) {
    const Value result = builtin.run(context_, arguments);
    if (result.is<NodePtr>() && !is_float(result)) {
      placeholders_.id_of(context_, result.as<NodePtr>());
    }
    return result;
  }
  // Plain integers have exact functions of their own.
  const bool is_on_floats =
      builtin.name == "round" ? is_float(arguments[0]) : std::ranges::any_of(leaves, is_float);
  if (!is_on_floats && builtin.name != "where") {
    refuse_to_record();
  }
  return as_plain(builtin.run(context_, arguments));
}

std::optional<Value> PlainRules::of_one(std::string_view name, const Value& value) {
  if (name == "_kind") {
    return placeholders_.is_plain(value) ? std::optional<Value>(make_string(context_.budget(), "number"))
                                         : std::nullopt;
  }
  if (!value.is<NodePtr>() || !is_among(name, {"_is_traced", "float", "item", "array", "detach"})) {
    refuse_to_record();
  }
  if (placeholders_.is_transformed(value)) {
    return std::nullopt;
  }
  if (name == "_is_traced") {
    return false;
  }
  if (name == "array" && placeholders_.is_plain(value)) {
    return placeholders_.tensor(placeholders_.id_of(context_, value.as<NodePtr>()));
  }
  if (name == "array" || name == "detach") {
    return value;
  }
  return name == "item" ? as_plain(value) : placeholders_.plain(placeholders_.real_id_of(context_, value));
}

// The first of equals wins, and NaN beats nothing. The winner keeps its own kind, so unlike ones are a
// branch.
Value PlainRules::extreme(Operator beats, std::span<const Value> candidates) {
  Value best = candidates.front();
  for (const Value& candidate : candidates.subspan(1)) {
    if (to_tensor(context_, candidate)->rank() != 0 || to_tensor(context_, best)->rank() != 0) {
      refuse_to_record();
    }
    const Value wins = apply_binary(context_, beats, candidate, best);
    if (Placeholders::is_unknown(wins) && dtype_of(candidate) == dtype_of(best) &&
        placeholders_.is_plain(candidate) == placeholders_.is_plain(best)) {
      const Value chosen = apply(context_, Op::where, std::array{wins, candidate, best});
      best = placeholders_.is_plain(best) ? as_plain(chosen) : chosen;
    } else if (truth(context_, wins)) {
      best = candidate;
    }
  }
  return best;
}

Value PlainRules::as_plain(const Value& result) {
  if (result.is_number()) {
    return result;
  }
  if (!result.is<NodePtr>() || result.as<NodePtr>()->rank() != 0) {
    refuse_to_record();
  }
  return placeholders_.plain(placeholders_.id_of(context_, result.as<NodePtr>()));
}

bool PlainRules::are_plain(std::span<const Value> values) const {
  return std::ranges::all_of(values, [&](const Value& value) { return placeholders_.is_plain(value); });
}

bool PlainRules::holds_unknown(const Value& tree) const {
  return std::ranges::any_of(leaves_of(context_, tree), Placeholders::is_unknown);
}

}  // namespace ricci::core
