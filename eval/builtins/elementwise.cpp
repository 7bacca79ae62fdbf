#include <algorithm>
#include <cmath>

#include "eval/builtins/builtin.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/number.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/mask.hpp"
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

Value where(Context& context, const Arguments& arguments) {
  if (arguments.has(1) || arguments.has(2)) {
    return run_op<Op::where>(context, arguments);
  }
  return nonzero_tuple(context, arguments[0]);
}

template <Op op>
consteval Builtin builtin_for(std::string_view name = info(op).name) {
  constexpr std::array parameters{"x", op == Op::arctan2 ? "y, x" : "x, y", "condition, x=None, y=None"};
  return {name,
          parameters[info(op).arity - 1],
          info(op).help,
          op == Op::where ? where : run_op<op>,
          info(op).example,
          op};
}

/// NumPy's way, for a plain float as for a tensor: scale, round to a whole number, scale back.
Value round_real(Context& context, const Value& x, std::int64_t decimals) {
  if (decimals == 0) {
    return apply(context, Op::rint, {&x, 1});
  }
  const Value scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Value scaled = apply(context, decimals > 0 ? Op::multiply : Op::divide, std::array{x, scale});
  const Value whole = apply(context, Op::rint, {&scaled, 1});
  return apply(context, decimals > 0 ? Op::divide : Op::multiply, std::array{whole, scale});
}

Value round(Context& context, const Arguments& arguments) {
  const std::int64_t decimals = arguments.has(1) ? to_integer(context, arguments[1], "decimals") : 0;
  if (arguments[0].is_integer()) {
    return round_integer(context, arguments[0], decimals);
  }
  if (arguments[0].is<double>()) {
    return round_real(context, arguments[0], decimals);
  }
  if (const auto* z = arguments[0].get_if<Complex>()) {
    return Complex(round_real(context, z->real(), decimals).as<double>(),
                   round_real(context, z->imag(), decimals).as<double>());
  }
  const NodePtr x = to_tensor(context, arguments[0]);
  if (is_complex(x->dtype())) {
    return compute(
        context, Op::complex,
        {round_real(context, real_part(x), decimals), round_real(context, imaginary_part(x), decimals)});
  }
  if (!is_floating(x->dtype()) && decimals >= 0) {
    return x;
  }
  return to_tensor(context, round_real(context, x, decimals), x->dtype());
}

Value conj(Context& context, const Arguments& arguments) {
  if (const auto* z = arguments[0].get_if<Complex>()) {
    return std::conj(*z);
  }
  return arguments[0].is_number() ? arguments[0] : conjugate(context, to_tensor(context, arguments[0]));
}

Value dtype_kind(Context& context, const Arguments& arguments) {
  constexpr std::array letters{"b", "u", "i", "f", "c"};
  const Value& x = arguments[0];
  const std::optional<DType> named = named_dtype(x);
  const DType dtype = named ? *named : x.is_number() ? dtype_of_number(x) : to_tensor(context, x)->dtype();
  return make_string(context.budget(), letters.at(static_cast<std::size_t>(info(dtype).kind)));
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
    Builtin{"round", "x, decimals=0", "x rounded to that many decimals, with halves to even.", round,
            "round([0.125, 2.567], 2)  # [0.12, 2.57]"},
    Builtin{"conj", "x", "The complex conjugate.", conj, "conj([1 + 2j])  # [1 - 2j]"},
    Builtin{"_complex", "x, y", "x + iy, of float32 or float64 tensors.", run_op<Op::complex>},
    Builtin{"_dtype_kind", "x", "NumPy's letter for the kind of a dtype, or of that of x.", dtype_kind},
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
