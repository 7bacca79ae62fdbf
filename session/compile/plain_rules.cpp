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

/// They move values about or test them, and do the same with a placeholder.
bool is_indifferent(std::string_view name) {
  return is_among(name, {"len", "dict", "keys", "values", "items", "zip", "enumerate", "bool", "assert",
                         "_is_function", "_is_formula", "_holds_symbols", "_leaves", "_rebuilt"});
}

/// They make tensors of values, and do the same with a placeholder that is not mixed.
bool is_of_transforms(std::string_view name) {
  return is_among(name,
                  {"_variables", "_released", "_gradient", "_pushed_forward", "_pulled_back", "_jacobian"});
}

/// Plain integers have exact forms of these, and for the other element-wise functions follow int64.
bool is_exact_on_integers(std::string_view name) {
  return is_among(name, {"power", "pow", "mod", "fmod", "gcd", "bitwise_xor", "round"});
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
    const Rule rule = [&](std::span<const Value> both) { return arithmetic(op, both[0], both[1]); };
    const auto is_positive = [](const Value& one) { return one.is_number() && number_as_double(one) > 0; };
    const bool signs_zeros = op == Operator::multiply && !is_positive(left) && !is_positive(right);
    return on_either_kind(std::array{left, right}, rule, signs_zeros);
  }
  if (any_mixed(std::array{left, right}) && !(is_float(left) && is_float(right))) {
    refuse_to_record();
  }
  const Value result = tensor_operator(context_, op, left, right);
  if (!is_float(result)) {
    placeholders_.id_of(context_, result.as<NodePtr>());  // It may have an error, even if it is never used.
  }
  return result;
}

Value PlainRules::on_either_kind(std::span<const Value> operands, const Rule& rule, bool signs_zeros) {
  Recording& recording = placeholders_.recording();
  std::vector<Value> floats;
  std::vector<Value> integers;
  std::optional<Recording::Id> are_integers;
  for (const Value& operand : operands) {
    floats.push_back(placeholders_.as_float(operand));
    integers.push_back(placeholders_.as_integer(operand));
    if (placeholders_.is_mixed(operand)) {
      const Recording::Id own = placeholders_.integer_test(operand);
      are_integers = are_integers ? recording.map(Op::bitwise_and, {*are_integers, own}) : own;
    }
  }
  Value of_floats = rule(floats);
  if (!are_integers || std::ranges::any_of(integers, is_float)) {
    return of_floats;
  }
  const Value of_integers = rule(integers);
  if (dtype_of(of_integers) != DType::int64) {
    return of_floats;
  }
  Recording::Id real = placeholders_.real_id_of(context_, of_floats);
  if (signs_zeros) {
    real = recording.map(Op::where, {*are_integers, placeholders_.real_id_of(context_, of_integers), real});
  }
  return placeholders_.mixed(*are_integers, placeholders_.id_of(context_, to_tensor(context_, of_integers)),
                             real);
}

Value PlainRules::integer_power(const Value& base, const Value& exponent) {
  constexpr std::int64_t longest_product = 64;
  const auto* count = exponent.get_if<std::int64_t>();
  if (count == nullptr || *count > longest_product) {
    refuse_to_record();  // Whether it is a float depends on the exponent's sign.
  }
  if (*count < 0) {
    return arithmetic(Operator::power, base, static_cast<double>(*count));
  }
  Value product = std::int64_t{1};
  for (std::int64_t factor = 0; factor < *count; ++factor) {
    product = arithmetic(Operator::multiply, product, base);
  }
  return product;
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
    return integer_power(left, right);
  }
  const bool counts = !has_float && op != Operator::bit_and && op != Operator::bit_or;
  return as_plain(counts ? tensor_operator(context_, op, counted(left), counted(right))
                         : tensor_operator(context_, op, left, right));
}

Value PlainRules::unary(Operator op, const Value& operand) {
  if (op == Operator::logical_not) {
    const Recording::Id truth = placeholders_.truth_id_of(context_, operand.as<NodePtr>());
    return placeholders_.plain(placeholders_.recording().map(Op::invert, {truth}));
  }
  if (op == Operator::invert && !is_float(operand)) {
    return arithmetic(Operator::subtract, std::int64_t{-1}, operand);
  }
  return as_plain(tensor_operator(context_, op, counted(operand).as<NodePtr>()));
}

std::optional<Value> PlainRules::combine(const SyntaxNode& node, std::span<const Value> operands) {
  const bool is_on_plain =
      !operands.empty() && Placeholders::is_unknown(operands[0]) && placeholders_.is_plain(operands[0]);
  if (node.kind == SyntaxKind::unary && is_on_plain) {
    const Operator op = node.operators[0];
    const Rule rule = [&](std::span<const Value> one) { return unary(op, one[0]); };
    return on_either_kind(operands, rule, op == Operator::negate);
  }
  if (node.kind == SyntaxKind::attribute && is_on_plain) {
    if (!is_float(operands[0]) || any_mixed(operands) || !is_among(node.name.text(), {"real", "imag"})) {
      refuse_to_record();
    }
    return node.name.text() == "real" ? operands[0] : Value(0.0);
  }
  const bool reads_them = node.kind == SyntaxKind::tensor || node.kind == SyntaxKind::format_field;
  const auto has_unknown = [&](const Value& one) { return holds_unknown(one); };
  if (reads_them && std::ranges::any_of(operands, has_unknown)) {
    refuse_to_record();
  }
  if (node.kind == SyntaxKind::index && (Placeholders::is_unknown(operands[0]) || has_unknown(operands[1]))) {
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
  if (name == "_dtype_kind" && any_mixed(positional)) {
    const bool is_integer = truth(context_, placeholders_.plain(placeholders_.integer_test(positional[0])));
    return make_string(context_.budget(), is_integer ? "i" : "f");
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
  if (std::ranges::none_of(leaves, Placeholders::is_unknown) || name == "_dtype_kind" ||
      (is_of_transforms(name) && !any_mixed(leaves))) {
    return std::nullopt;
  }
  if (builtin == nullptr || (any_mixed(leaves) && !keywords.empty())) {
    refuse_to_record();
  }
  const Arguments arguments(*builtin, positional, keywords);
  if (is_listed(*builtin, elementwise_builtins())) {
    std::ranges::for_each(positional, require_recordable);
    return any_mixed(leaves) ? elementwise_of_mixed(*builtin, positional)
                             : elementwise(*builtin, arguments, leaves);
  }
  if (is_among(name, {"min", "max"}) && positional.size() > 1 && keywords.empty()) {
    const bool is_transformed =
        std::ranges::any_of(leaves, [&](const Value& leaf) { return placeholders_.is_transformed(leaf); });
    std::ranges::for_each(positional, require_recordable);
    if (is_transformed && any_mixed(leaves)) {
      refuse_to_record();
    }
    return is_transformed
               ? std::nullopt
               : std::optional(extreme(name == "min" ? Operator::less : Operator::greater, positional));
  }
  if (is_among(name, {"subs", "_run_formula"}) && !any_mixed(leaves)) {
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
  const bool is_on_floats =
      builtin.name == "round" ? is_float(arguments[0]) : std::ranges::any_of(leaves, is_float);
  const bool follows_int64 =
      !is_exact_on_integers(builtin.name) &&
      std::ranges::all_of(leaves, [](const Value& leaf) { return dtype_of(leaf) == DType::int64; });
  if (!is_on_floats && !follows_int64 && builtin.name != "where") {
    refuse_to_record();
  }
  return as_plain(builtin.run(context_, arguments));
}

Value PlainRules::elementwise_of_mixed(const Builtin& builtin, std::span<const Value> positional) {
  // The kind of a condition has no bearing on that of the result.
  const std::size_t conditions = builtin.name == "where" ? 1 : 0;
  const std::span<const Value> operands = positional.subspan(conditions);
  const auto is_plain_or_float = [&](const Value& one) {
    return placeholders_.is_plain(one) || is_float(one);
  };
  if (!are_plain(positional.first(conditions)) || !std::ranges::all_of(operands, is_plain_or_float)) {
    refuse_to_record();
  }
  return on_either_kind(operands, [&](std::span<const Value> chosen) {
    std::vector<Value> all(positional.begin(), positional.end());
    std::ranges::copy(chosen, all.end() - std::ssize(chosen));
    return elementwise(builtin, Arguments(builtin, all, {}), all).value();
  });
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
  if (placeholders_.is_mixed(value) && name != "float") {
    refuse_to_record();
  }
  if (name == "array" && placeholders_.is_plain(value)) {
    return placeholders_.tensor(placeholders_.id_of(context_, value.as<NodePtr>()));
  }
  if (name == "array" || name == "detach") {
    return value;
  }
  return name == "item" ? as_plain(value) : placeholders_.plain(placeholders_.real_id_of(context_, value));
}

// The first of equals wins, and NaN beats nothing. The winner keeps its own kind, so unlike ones are joined,
// or else a branch.
Value PlainRules::extreme(Operator beats, std::span<const Value> candidates) {
  Value best = candidates.front();
  for (const Value& candidate : candidates.subspan(1)) {
    if (to_tensor(context_, candidate)->rank() != 0 || to_tensor(context_, best)->rank() != 0) {
      refuse_to_record();
    }
    const Value wins = apply_binary(context_, beats, candidate, best);
    if (std::optional<Value> either = choice_of(wins, candidate, best)) {
      best = *std::move(either);
    } else if (truth(context_, wins)) {
      best = candidate;
    }
  }
  return best;
}

std::optional<Value> PlainRules::choice_of(const Value& condition, const Value& yes, const Value& no) {
  if (!Placeholders::is_unknown(condition)) {
    return std::nullopt;
  }
  if (dtype_of(yes) != dtype_of(no) || placeholders_.is_plain(yes) != placeholders_.is_plain(no) ||
      any_mixed(std::array{yes, no})) {
    return placeholders_.join(context_, placeholders_.truth_id_of(context_, condition.as<NodePtr>()), yes,
                              no);
  }
  const Value chosen = apply(context_, Op::where, std::array{condition, yes, no});
  return placeholders_.is_plain(no) ? as_plain(chosen) : chosen;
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

bool PlainRules::any_mixed(std::span<const Value> values) const {
  return std::ranges::any_of(values, [&](const Value& value) { return placeholders_.is_mixed(value); });
}

bool PlainRules::holds_unknown(const Value& tree) const {
  return std::ranges::any_of(leaves_of(context_, tree), Placeholders::is_unknown);
}

}  // namespace ricci::core
