#include "eval/calculus/extents.hpp"

#include <algorithm>

#include "eval/builtins/builtin.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

// With the tables in `takes_symbolic_shapes`, these only compare extents, or do their arithmetic with Extent.
// clang-format off
constexpr auto shape_agnostic = std::to_array<std::string_view>({
    "array", "astype", "copy", "zeros_like", "ones_like", "full_like", "full",
    "sum", "prod", "mean", "any", "all", "min", "max", "_min", "_max", "cumsum", "cumprod",
    "solve", "inv", "det", "slogdet", "cholesky", "_inv_for", "_factor_dtype", "_square_matrices",
    "_identities_like", "_sort", "_argsort", "_rank_strings"});
// clang-format on

bool takes_symbolic_shapes(const Builtin& builtin) {
  const auto lists_it = [&](std::span<const Builtin> table) { return is_listed(builtin, table); };
  const std::array tables{elementwise_builtins(), shape_builtins(),   contraction_builtins(),
                          general_builtins(),     runtime_builtins(), symbol_builtins(),
                          transform_builtins(),   algebra_builtins()};
  return std::ranges::any_of(tables, lists_it) || std::ranges::count(shape_agnostic, builtin.name) != 0;
}

std::optional<Extent> as_extent(const Value& value) {
  if (const auto* count = value.get_if<std::int64_t>(); count != nullptr && !is_symbolic(*count)) {
    return Extent(*count);
  }
  const Extent* symbolic = symbolic_extent(value);
  return symbolic != nullptr ? std::optional(*symbolic) : std::nullopt;
}

Value value_of(Context& context, const Extent& extent) {
  const std::optional<std::int64_t> count = extent.number();
  return count ? Value(*count) : Value(make_length(extent, context.environment().default_device()));
}

/// Whether `extent >= bound`, if that holds for all values of its names or for none.
std::optional<bool> is_at_least(const Extent& extent, std::int64_t bound) {
  if (const std::optional<std::int64_t> least = extent.least(); least && *least >= bound) {
    return true;
  }
  if (const std::optional<std::int64_t> least = (Extent() - extent).least(); least && -*least < bound) {
    return false;
  }
  return std::nullopt;
}

std::optional<bool> compared(Operator op, const Extent& left, const Extent& right) {
  switch (op) {
    case Operator::less:
      return is_at_least(right - left, 1);
    case Operator::less_equal:
      return is_at_least(right - left, 0);
    case Operator::greater:
      return is_at_least(left - right, 1);
    case Operator::greater_equal:
      return is_at_least(left - right, 0);
    default:
      break;
  }
  const bool differ = is_at_least(left - right, 1) == true || is_at_least(right - left, 1) == true;
  return differ || left == right ? std::optional(differ == (op == Operator::not_equal)) : std::nullopt;
}

}  // namespace

const Extent* symbolic_extent(const Value& value) {
  const auto* node = value.get_if<NodePtr>();
  const auto* length = node != nullptr ? std::get_if<Length>(&(*node)->primitive()) : nullptr;
  return length != nullptr ? length->extent.get() : nullptr;
}

Value extent_value(Context& context, std::int64_t extent) {
  return is_symbolic(extent) ? value_of(context, Extent(extent)) : Value(extent);
}

std::int64_t to_extent(Context& context, const Value& value, std::string_view what) {
  if (const Extent* symbolic = symbolic_extent(value)) {
    return symbolic->code();
  }
  const std::int64_t count = to_integer(context, value, what);
  if (is_symbolic(count)) {
    fail(ErrorKind::shape, "{} is out of range: {} is negative", what, count);
  }
  return count;
}

std::optional<Value> extent_operator(Context& context, Operator op, const Value& left, const Value& right) {
  if (symbolic_extent(left) == nullptr && symbolic_extent(right) == nullptr) {
    return std::nullopt;
  }
  const std::optional<Extent> first = as_extent(left);
  const std::optional<Extent> second = as_extent(right);
  if (!first || !second) {
    return std::nullopt;
  }
  std::optional<Extent> result;
  if (op == Operator::add) {
    result = *first + *second;
  } else if (op == Operator::subtract) {
    result = *first - *second;
  } else if (op == Operator::multiply) {
    result = *first * *second;
  } else if (op == Operator::floor_divide) {
    result = first->divided_by(*second);
  } else if (op >= Operator::less && op <= Operator::not_equal) {
    const std::optional<bool> holds = compared(op, *first, *second);
    return holds ? std::optional<Value>(*holds) : std::nullopt;
  }
  return result ? std::optional(value_of(context, *result)) : std::nullopt;
}

Range slice_of_extent(const Slice& slice, std::int64_t extent) {
  const std::int64_t step = slice.step.value_or(1);
  if (step != 1 && step != -1) {
    fail(ErrorKind::shape, "a slice of the symbolic extent {} has a step of 1 or -1", Extent(extent).text());
  }
  const auto place = [&](std::optional<std::int64_t> bound, const Extent& absent) {
    return !bound ? absent
                  : Extent(std::max(*bound, first_extent_code + 1)) + Extent(*bound < 0 ? extent : 0);
  };
  const Extent start = place(slice.start, step > 0 ? Extent() : Extent(extent) - Extent(1));
  const Extent size = (place(slice.stop, Extent(step > 0 ? extent : -1)) - start) * Extent(step);
  if (!size.least()) {
    fail(ErrorKind::shape, "the length of this slice depends on whether {} is small", Extent(extent).text());
  }
  return {.start = start.code(), .step = step, .size = size.number().value_or(0) < 0 ? 0 : size.code()};
}

void require_usable_extents(const Builtin& builtin, std::span<const Value> arguments) {
  for (const Value& argument : arguments) {
    const auto* tensor = argument.get_if<NodePtr>();
    if (tensor != nullptr && (*tensor)->traced() && is_symbolic((*tensor)->shape()) &&
        !takes_symbolic_shapes(builtin)) {
      fail(ErrorKind::shape,
           "this function has to know the extents of shape {}: declare the symbol with numbers",
           to_string((*tensor)->shape()));
    }
  }
}

}  // namespace ricci::core
