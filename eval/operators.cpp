#include "eval/operators.hpp"

#include <algorithm>

#include "eval/access.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/comparison.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/number.hpp"
#include "eval/number/arithmetic.hpp"
#include "eval/number/integer.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tracer.hpp"

namespace ricci::core {
namespace {

bool is_membership_or_identity(Operator op) {
  return op == Operator::in || op == Operator::not_in || op == Operator::is || op == Operator::is_not;
}

bool is_sequence(const Value& value) {
  return value.is<StringPtr>() || value.is<TuplePtr>();
}

bool are_like_sequences(const Value& left, const Value& right) {
  return is_sequence(left) && left.variant().index() == right.variant().index();
}

Value concatenated(Context& context, const Value& left, const Value& right) {
  if (left.is<StringPtr>()) {
    const std::string& first = left.as<StringPtr>()->text;
    const std::string& second = right.as<StringPtr>()->text;
    StringBuilder text(context);
    text.expect(first.size() + second.size());
    text.append(first);
    text.append(second);
    return text.finish();
  }
  const std::span<const Value> first = left.as<TuplePtr>()->items();
  const std::span<const Value> second = right.as<TuplePtr>()->items();
  expect_items(context, first.size() + second.size());
  std::vector<Value> items;
  items.reserve(first.size() + second.size());
  items.insert(items.end(), first.begin(), first.end());
  items.insert(items.end(), second.begin(), second.end());
  return make_tuple(context.budget(), std::move(items));
}

Value repeated(Context& context, const Value& sequence, const Value& count) {
  const std::int64_t written =
      count.is_integer() ? saturated_integer(count) : to_integer(context, count, "the count of a repetition");
  const std::size_t times = std::max<std::int64_t>(written, 0);
  if (const auto* string = sequence.get_if<StringPtr>()) {
    StringBuilder text(context);
    text.repeat((*string)->text, times);
    return text.finish();
  }
  const std::span<const Value> once = sequence.as<TuplePtr>()->items();
  const std::size_t total = saturated_product(times, once.size());
  expect_items(context, total);
  std::vector<Value> items;
  items.reserve(total);
  while (items.size() < total) {
    context.poll();
    for (const Value& item : once) {
      assign(items.emplace_back(), item);
    }
  }
  return make_tuple(context.budget(), std::move(items));
}

bool is_repetition(const Value& sequence, const Value& count) {
  return is_sequence(sequence) && (count.is_integer() || count.is<NodePtr>());
}

/// Appends `operand` if it is a string or tuple like `target`, and nothing else holds the target.
bool grow_in_place(Context& context, const Value& target, const Value& operand) {
  if (!are_like_sequences(target, operand) || target.variant() == operand.variant()) {
    return false;
  }
  if (const auto* string = target.get_if<StringPtr>(); string != nullptr && string->use_count() == 1) {
    append_to_string(context, **string, operand.as<StringPtr>()->text);
    return true;
  }
  if (const auto* tuple = target.get_if<TuplePtr>(); tuple != nullptr && tuple->use_count() == 1) {
    Pace(context).step(operand.as<TuplePtr>()->size());
    (*tuple)->append(operand.as<TuplePtr>()->items());
    return true;
  }
  return false;
}

std::optional<Value> traced_binary(Context& context, Operator op, const Value& left, const Value& right) {
  ITracer* tracer = context.environment().overrides().tracer;
  return tracer != nullptr ? tracer->binary(context, op, left, right) : std::nullopt;
}

bool tensor_truth(Context& context, const NodePtr& tensor) {
  if (tensor->size() != 1) {
    fail(ErrorKind::value, "{} is neither true nor false; reduce it with any(…) or all(…)", describe(tensor));
  }
  if (tensor->holds_symbols() && symbols_in(context, tensor).empty()) {
    fail(ErrorKind::shape, "this may or may not hold for {}: declare extents that agree, or numbers",
         describe_unknown(*tensor));
  }
  if (tensor->lacks_value()) {
    if (ITracer* tracer = context.environment().overrides().tracer) {
      return tracer->decide(context, tensor);
    }
    fail(ErrorKind::type, "a condition cannot depend on {}: choose with where(condition, a, b), or use subs",
         describe_unknown(*tensor));
  }
  return truth(context, item(context, tensor));
}

}  // namespace

Value apply_unary(Context& context, Operator op, const Value& operand) {
  if (op == Operator::logical_not) {
    return !truth(context, operand);
  }
  if (operand.is_number()) {
    return number_operator(context, op, operand);
  }
  if (!operand.is<NodePtr>()) {
    refuse_operands(op, operand);
  }
  return tensor_operator(context, op, operand.as<NodePtr>());
}

Value apply_binary(Context& context, Operator op, const Value& left, const Value& right) {
  if (left.is<NodePtr>() || right.is<NodePtr>()) {
    if (std::optional<Value> traced = traced_binary(context, op, left, right)) {
      return *std::move(traced);
    }
  }
  if (is_membership_or_identity(op)) {
    return comparison_holds(context, op, left, right);
  }
  if (left.is_number() && right.is_number()) {
    return number_operator(context, op, left, right);
  }
  if (meet_as_tensors(left, right)) {
    return tensor_operator(context, op, left, right);
  }
  if (is_ordering(op) || is_equality(op)) {
    return comparison_holds(context, op, left, right);
  }
  if (op == Operator::matmul && converts_to_tensor(left) && converts_to_tensor(right)) {
    return tensor_operator(context, op, to_tensor(context, left), right);
  }
  if (op == Operator::add && are_like_sequences(left, right)) {
    return concatenated(context, left, right);
  }
  if (op == Operator::multiply && is_repetition(left, right)) {
    return repeated(context, left, right);
  }
  if (op == Operator::multiply && is_repetition(right, left)) {
    return repeated(context, right, left);  // NOLINT(readability-suspicious-call-argument)
  }
  refuse_operands(op, left, right);
}

void apply_update(Context& context, Operator op, Value& target, const Value& operand) {
  if (auto* tensor = target.get_if<NodePtr>(); tensor != nullptr && converts_to_tensor(operand)) {
    std::optional<Value> traced =
        (*tensor)->rank() == 0 ? traced_binary(context, op, target, operand) : std::nullopt;
    if (traced) {
      target = *std::move(traced);
    } else {
      update_tensor(context, op, *tensor, operand);
    }
  } else if (op != Operator::add || !grow_in_place(context, target, operand)) {
    target = apply_binary(context, op, target, operand);
  }
}

bool truth(Context& context, const Value& value) {
  if (const auto* flag = value.get_if<bool>()) {
    return *flag;
  }
  if (value.is_number()) {
    return number_as_complex(value) != 0.0;
  }
  if (const auto* tensor = value.get_if<NodePtr>()) {
    return tensor_truth(context, *tensor);
  }
  if (is_sequence(value) || value.is<DictPtr>() || value.is<RangePtr>()) {
    return length_of(value) != 0;
  }
  return !value.is<None>();
}

Value literal_value(Context& context, const Literal& literal) {
  const auto evaluate = [&]<class T>(const T& written) -> Value {
    if constexpr (std::is_same_v<T, LongDigits>) {
      Pace(context).step(written.digits.size());
      return integer_from_digits(context.budget(), written.digits, written.base);
    } else if constexpr (std::is_same_v<T, Imaginary>) {
      return Complex(0, written.value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return make_string(context.budget(), written);
    } else {
      return written;
    }
  };
  return std::visit(evaluate, literal);
}

}  // namespace ricci::core
