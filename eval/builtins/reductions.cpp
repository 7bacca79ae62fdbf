#include <algorithm>

#include "eval/builtins/parameters.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// NumPy lets most reductions take axis 0 or -1 of a scalar.
AxisSet reduced_axes(Context& context, const Value& axis, const GraphNode& x) {
  const auto* single = axis.get_if<std::int64_t>();
  const bool is_excused = x.rank() == 0 && single != nullptr && (*single == 0 || *single == -1);
  return is_excused ? AxisSet() : to_axes(context, axis, x.rank());
}

/// Takes `x, axis, dtype, keepdims`.
template <Op op>
Value accumulate(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const DType dtype = optional_dtype(arguments[2]).value_or(total_dtype(x->dtype()));
  return reduce(op, make_cast(x, dtype), reduced_axes(context, arguments[1], *x),
                truth(context, arguments[3]));
}

Value mean(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const DType dtype = optional_dtype(arguments[2]).value_or(compute_dtype(Op::divide, x->dtype()));
  const AxisSet axes = to_axes(context, arguments[1], x->rank());
  const NodePtr total = reduce(Op::add, make_cast(x, widened(dtype)), axes, truth(context, arguments[3]));
  const Shape reduced = drop_axes(x->shape(), ~axes);
  const std::int64_t count = is_symbolic(reduced) ? Extent::product(reduced).code() : element_count(reduced);
  return make_cast(compute(context, Op::divide, {total, extent_value(context, count)}), dtype);
}

/// `any` is a sum and `all` a product of bools.
template <Op op>
Value quantify(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0], DType::bool_);
  return reduce(op, x, reduced_axes(context, arguments[1], *x), truth(context, arguments[2]));
}

/// Takes `x, axis, keepdims`.
template <Op op>
Value extreme_along(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  return extreme_of(context, op, x, reduced_axes(context, arguments[1], *x), truth(context, arguments[2]));
}

bool is_above_rank_0(const Value& value) {
  return value.is<NodePtr>() && value.as<NodePtr>()->rank() > 0;
}

/// NumPy's of one tensor, and Python's of several scalars or a tuple of plain values.
template <Op op>
Value extreme(Context& context, const Arguments& arguments) {
  constexpr std::string_view name = op == Op::minimum ? "min" : "max";
  const bool has_options = arguments.has(1) || arguments.has(2);
  std::vector<Value> several;
  std::span<const Value> candidates;
  if (!arguments.more_positional().empty()) {
    several.push_back(arguments[0]);
    std::ranges::copy(arguments.more_positional(), std::back_inserter(several));
    if (has_options || std::ranges::any_of(several, is_above_rank_0)) {
      fail(ErrorKind::type,
           "{0}(x, y) with a tensor could mean two things: write {0}(x, axis=…) or {1}(x, y)", name,
           info(op).name);
    }
    candidates = several;
  } else if (const auto* tuple = arguments[0].get_if<TuplePtr>(); tuple != nullptr && !has_options) {
    const auto is_plain = [](const Value& item) { return item.is_number() || item.is<StringPtr>(); };
    candidates = std::ranges::all_of((*tuple)->items(), is_plain) ? (*tuple)->items() : candidates;
  }
  if (candidates.empty()) {
    return extreme_along<op>(context, arguments);
  }
  constexpr Operator beats = op == Op::minimum ? Operator::less : Operator::greater;
  Value best = candidates.front();
  for (const Value& candidate : candidates.subspan(1)) {
    context.poll();
    const Value wins = apply_binary(context, beats, candidate, best);
    if (wins.is<NodePtr>() && wins.as<NodePtr>()->traced()) {
      best = apply(context, op, std::array{best, candidate});  // Ties share a derivative, and symbols stay.
    } else if (truth(context, wins)) {
      best = candidate;
    }
  }
  return best;
}

template <Op op>
Value position(Context& context, const Arguments& arguments) {
  const NodePtr x = to_tensor(context, arguments[0]);
  const Value axis = arguments.has(1) ? Value(to_integer(context, arguments[1], "an axis")) : Value();
  return arg_reduce(context, op, x, reduced_axes(context, axis, *x), truth(context, arguments[2]));
}

constexpr Signature with_dtype = "x, axis=None, dtype=None, *, keepdims=False";
constexpr Signature along_axes = "x, axis=None, *, keepdims=False";
constexpr Signature of_several = "x, *others, axis=None, keepdims=False";

constexpr auto builtins = std::to_array<Builtin>({
    {"sum", with_dtype, "The sum along those axes, or of all the elements.", accumulate<Op::add>,
     "sum([[1, 2], [3, 4]], axis=0)  # [4, 6]"},
    {"prod", with_dtype, "The product along those axes, or of all the elements.", accumulate<Op::multiply>,
     "prod([2, 3, 4])  # 24"},
    {"mean", with_dtype, "The mean along those axes, or of all the elements.", mean,
     "mean([[1, 2], [3, 4]], axis=1)  # [1.5, 3.5]"},
    {"any", along_axes, "Whether any element is true.", quantify<Op::add>, "any([0, 2])  # True"},
    {"all", along_axes, "Whether every element is true.", quantify<Op::multiply>, "all([0, 2])  # False"},
    {"min", of_several, "The least element of a tensor, or the least of several scalars.",
     extreme<Op::minimum>, "min([[1, 5], [3, 4]], axis=0)  # [1, 4]"},
    {"max", of_several, "The greatest element of a tensor, or the greatest of several scalars.",
     extreme<Op::maximum>, "max(2, 7)  # 7"},
    {"_min", along_axes, "The method.", extreme_along<Op::minimum>},
    {"_max", along_axes, "The method.", extreme_along<Op::maximum>},
    {"argmin", along_axes, "The index of the first least element, or of the first NaN.",
     position<Op::minimum>, "argmin([4, 1, 1])  # 1"},
    {"argmax", along_axes, "The index of the first greatest element, or of the first NaN.",
     position<Op::maximum>, "argmax([[1, 5], [6, 4]], axis=1)  # [1, 0]"},
});

}  // namespace

std::span<const Builtin> reduction_builtins() {
  return builtins;
}

}  // namespace ricci::core
