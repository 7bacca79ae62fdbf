#include "expr/print/elementwise.hpp"

#include "algebra/error.hpp"
#include "expr/print/literals.hpp"

namespace ricci::core::printing {
namespace {

constexpr auto infix_operators = std::to_array<std::pair<Op, std::string_view>>({
    {Op::floor_divide, "//"},
    {Op::mod, "%"},
    {Op::less, "<"},
    {Op::less_equal, "<="},
    {Op::greater, ">"},
    {Op::greater_equal, ">="},
    {Op::equal, "=="},
    {Op::not_equal, "!="},
    {Op::bitwise_and, "&"},
    {Op::bitwise_or, "|"},
    {Op::left_shift, "<<"},
    {Op::right_shift, ">>"},
});

/// `asin` for `arcsin`, and so on.
std::string function_name(Op op) {
  const std::string_view name = info(op).name;
  return name.starts_with("arc") ? "a" + std::string(name.substr(3)) : std::string(name);
}

/// Whether the result is one of the operands, but for its sign.
bool only_chooses(Op op) {
  return op == Op::where || op == Op::minimum || op == Op::maximum || op == Op::abs;
}

/// The operands that take part in the common dtype.
std::span<Id> values_of(Op op, Ids& operands) {
  return std::span(operands.data(), operands.size()).subspan(op == Op::where ? 1 : 0);
}

/// The x of a phrase that is `sum(x^2)` or `x @ x`, for a real x.
std::optional<Id> squared_norm_of(const Phrases& phrases, Id id) {
  const Phrase& phrase = phrases[id];
  if (!phrase.is_scalar() || phrase.type.dtype != DType::float64) {
    return std::nullopt;
  }
  if (phrase.kind == Kind::matmul && phrase.parts[0] == phrase.parts[1]) {
    return phrase.parts[0];
  }
  if (phrase.is(Kind::call, "sum")) {
    const Phrase& terms = phrases[phrase.parts[0]];
    if (terms.kind == Kind::power && phrases[terms.parts[1]].is(Kind::number, "2")) {
      return terms.parts[0];
    }
  }
  return std::nullopt;
}

Id cast_phrase(Phrases& phrases, const GraphNode& node, Id operand) {
  const DType from = node.operands()[0]->dtype();
  if (is_plain_dtype(from) && is_plain_dtype(node.dtype()) && promote(from, node.dtype()) == node.dtype()) {
    return operand;
  }
  const bool drops_imaginary = is_complex(from) && !is_complex(node.dtype()) && node.dtype() != DType::bool_;
  if (drops_imaginary || !is_plain_dtype(from) || is_integer(node.dtype())) {
    operand = in_dtype(phrases, operand, from);
  }
  if (drops_imaginary) {
    operand = phrases.call("real", {operand}, {real_dtype(from), phrases[operand].type.shape});
  }
  return in_dtype(phrases, operand, node.dtype());
}

/// The operation on operands that make it compute in `dtype`.
Id spelled(Phrases& phrases, Op op, const Ids& operands, DType dtype) {
  TensorType type{result_dtype(op, dtype), phrases.common_type({operands.data(), operands.size()}).shape};
  const Id first = operands.front();
  const Id last = operands.back();
  if (dtype == DType::bool_ && (op == Op::add || op == Op::multiply)) {
    op = op == Op::add ? Op::bitwise_or : Op::bitwise_and;  // Plain bools would add up as integers.
  }
  const auto* const infix = std::ranges::find(infix_operators, op, &std::pair<Op, std::string_view>::first);
  if (infix != infix_operators.end()) {
    return phrases.add({Kind::infix, std::string(infix->second), operands, std::move(type)});
  }
  switch (op) {
    case Op::negative:
      return phrases.negative(first);
    case Op::add:
      return phrases.plus(first, last);
    case Op::subtract:
      return phrases.minus(first, last);
    case Op::multiply:
      return phrases.times(first, last);
    case Op::divide:
      return phrases.over(first, last);
    case Op::power:
      return phrases[first].is(Kind::constant, "e") ? phrases.call("exp", {last}, std::move(type))
                                                    : phrases.add({Kind::power, "^", operands, type});
    case Op::sqrt:
      if (const std::optional<Id> vector = squared_norm_of(phrases, first)) {
        return phrases.call("norm", {*vector}, std::move(type));
      }
      break;
    case Op::invert:
      return dtype == DType::bool_
                 ? phrases.call("logical_not", operands, std::move(type))
                 : phrases.call("bitwise_xor",
                                {first, scalar_literal(phrases, Scalar::of(std::int64_t{-1}).cast(dtype))},
                                std::move(type));
    case Op::complex: {
      const Id unit = scalar_literal(phrases, Scalar::of(std::complex(0.0, 1.0)));
      const Id imaginary = phrases.add({Kind::product,
                                        "*",
                                        {unit, in_dtype(phrases, last, dtype)},
                                        {type.dtype, phrases[last].type.shape}});
      return phrases[first].is(Kind::number, "0")
                 ? imaginary
                 : phrases.add({Kind::sum, "+", {first, imaginary}, std::move(type)});
    }
    case Op::threefry:
      fail(ErrorKind::value, "random numbers of a symbolic shape cannot be printed: draw them after subs");
    default:
      break;
  }
  Phrase call{Kind::call, function_name(op), operands, std::move(type)};
  if (only_chooses(op)) {
    call.bound = std::max(phrases[operands[op == Op::where ? 1 : 0]].bound, phrases[last].bound);
  }
  return phrases.add(std::move(call));
}

/// The operation on integers that stand for floats, if it gives the same numbers.
std::optional<Id> spelled_on_integers(Phrases& phrases, Op op, const Ids& operands) {
  const TypeRule rule = info(op).rule;
  if (rule == TypeRule::floating || rule == TypeRule::quotient || rule == TypeRule::comparison) {
    return spelled(phrases, op, operands, DType::float64);
  }
  const Id id = spelled(phrases, op, operands, DType::int64);
  const bool is_exact = phrases[id].fits_int64() || (phrases[id].is_plain() && op != Op::where);
  return is_exact ? std::optional(id) : std::nullopt;
}

}  // namespace

Id map_phrase(Phrases& phrases, const GraphNode& node, Op op, Ids operands) {
  if (op == Op::cast) {
    return cast_phrase(phrases, node, operands[0]);
  }
  const DType dtype = node.operands().back()->dtype();
  const std::span<Id> values = values_of(op, operands);
  for (Id& value : values) {
    // The sign would be taken apart from the digits, which alone may be out of the dtype's range.
    if (is_integer(dtype) && phrases[value].kind == Kind::negative && !is_plain_dtype(dtype)) {
      value = in_dtype(phrases, value, dtype);
    }
  }
  const DType common = phrases.common_type(values).dtype;
  if (common == DType::int64 && dtype == DType::float64) {
    if (const std::optional<Id> id = spelled_on_integers(phrases, op, operands)) {
      return *id;
    }
  }
  if (common != dtype) {
    const bool all_plain = std::ranges::all_of(values, [&](Id value) { return phrases[value].is_plain(); });
    for (Id& value : values) {
      value = all_plain || !phrases[value].is_plain() ? in_dtype(phrases, value, dtype) : value;
    }
  }
  return spelled(phrases, op, operands, dtype);
}

}  // namespace ricci::core::printing
