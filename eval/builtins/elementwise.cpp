#include <algorithm>
#include <cmath>

#include "eval/builtins/builtin.hpp"
#include "eval/convert.hpp"
#include "eval/number.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

template <Op op>
Value run_op(Context& context, const Arguments& arguments) {
  std::array<Value, info(op).arity> operands;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    operands[index] = arguments[index];
  }
  return apply(context, op, operands);
}

template <Op op>
consteval Builtin builtin_for(std::string_view name = info(op).name) {
  constexpr std::array parameters{"x", op == Op::arctan2 ? "y, x" : "x, y", "condition, x, y"};
  return {name, parameters[info(op).arity - 1], info(op).help, run_op<op>};
}

Value round(Context& context, const Arguments& arguments) {
  const auto decimals =
      arguments.has(1) ? std::optional(to_integer(context, arguments[1], "decimals")) : std::nullopt;
  if (arguments[0].is_number()) {
    return round_number(context, arguments[0], decimals);
  }
  const NodePtr x = to_tensor(context, arguments[0]);
  if (!is_floating(x->dtype()) && decimals.value_or(0) >= 0) {
    return x;
  }
  if (decimals.value_or(0) == 0) {
    return compute(context, Op::rint, {x});
  }
  const double scale = std::pow(10.0, std::abs(static_cast<double>(*decimals)));
  const NodePtr scaled = compute(context, *decimals > 0 ? Op::multiply : Op::divide, {x, scale});
  const NodePtr whole = compute(context, Op::rint, {scaled});
  return to_tensor(context, compute(context, *decimals > 0 ? Op::divide : Op::multiply, {whole, scale}),
                   x->dtype());
}

constexpr std::array others{
    builtin_for<Op::arcsin>("asin"),
    builtin_for<Op::arccos>("acos"),
    builtin_for<Op::arctan>("atan"),
    builtin_for<Op::arcsinh>("asinh"),
    builtin_for<Op::arccosh>("acosh"),
    builtin_for<Op::arctanh>("atanh"),
    builtin_for<Op::arctan2>("atan2"),
    builtin_for<Op::power>("pow"),
    Builtin{"round", "x, decimals=0", "x rounded to that many decimals, with halves to even.", round},
};

constexpr bool has_help(const OpInfo& row) {
  return !row.help.empty();
}

/// The operation of the `number`th row that has help.
consteval Op named_op(std::size_t number) {
  return std::ranges::find_if(op_table, [&](const OpInfo& row) { return has_help(row) && number-- == 0; })
      ->op;
}

template <std::size_t... rows, std::size_t... more>
consteval auto make_table(std::index_sequence<rows...> /*rows*/, std::index_sequence<more...> /*more*/) {
  return std::array{builtin_for<named_op(rows)>()..., others[more]...};
}

constexpr auto builtins = make_table(std::make_index_sequence<std::ranges::count_if(op_table, has_help)>(),
                                     std::make_index_sequence<others.size()>());

}  // namespace

std::span<const Builtin> elementwise_builtins() {
  return builtins;
}

}  // namespace ricci::core
