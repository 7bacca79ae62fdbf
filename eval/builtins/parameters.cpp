#include "eval/builtins/parameters.hpp"

#include "eval/access.hpp"
#include "eval/calculus/extents.hpp"
#include "eval/convert.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {

namespace {

Shape to_several(Context& context, const Value& value, std::string_view what, decltype(to_integer)* convert) {
  Shape integers;
  const bool is_vector = value.is<NodePtr>() && value.as<NodePtr>()->rank() > 0;
  if (!is_vector && !value.is<TuplePtr>() && !value.is<RangePtr>()) {
    integers.push_back(convert(context, value, what));
    return integers;
  }
  if (const std::int64_t count = length_of(value); count > std::int64_t{max_rank}) {
    fail(ErrorKind::shape, "a tensor has at most {} axes, not {}", max_rank, count);
  }
  for (const Value& item : items_of(context, value)) {
    integers.push_back(convert(context, item, what));
  }
  return integers;
}

}  // namespace

Shape to_integers(Context& context, const Value& value, std::string_view what) {
  return to_several(context, value, what, to_integer);
}

Shape to_shape(Context& context, const Value& value) {
  return to_several(context, value, "an extent", to_extent);
}

std::size_t normal_axis(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail(ErrorKind::shape, "axis {} is out of range for a tensor of rank {}", axis, rank);
  }
  return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

std::size_t to_axis(Context& context, const Value& value, std::size_t rank) {
  return normal_axis(to_integer(context, value, "an axis"), rank);
}

Shape to_axis_list(Context& context, const Value& value, std::size_t rank) {
  Shape axes = to_integers(context, value, "an axis");
  AxisSet seen;
  for (std::int64_t& axis : axes) {
    axis = static_cast<std::int64_t>(normal_axis(axis, rank));
    if (seen[axis]) {
      fail(ErrorKind::shape, "axis {} is given twice", axis);
    }
    seen.set(axis);
  }
  return axes;
}

AxisSet to_axes(Context& context, const Value& value, std::size_t rank) {
  if (value.is<None>()) {
    return all_axes(rank);
  }
  AxisSet axes;
  for (const std::int64_t axis : to_axis_list(context, value, rank)) {
    axes.set(axis);
  }
  return axes;
}

Operands to_tensors(Context& context, std::span<const Value> values) {
  const std::optional<Device> device = device_among(values);
  Operands tensors;
  for (const Value& value : values) {
    tensors.push_back(to_tensor(context, value, {}, device));
  }
  return tensors;
}

std::optional<DType> optional_dtype(const Value& value) {
  return value.is<None>() ? std::nullopt : std::optional(to_dtype(value, "dtype"));
}

const std::string& to_path(const Value& value) {
  const std::string& text = to_text(value, "a path");
  if (text.find('\0') != std::string::npos) {
    fail(ErrorKind::value, "a path cannot hold a null character");
  }
  return text;
}

}  // namespace ricci::core
