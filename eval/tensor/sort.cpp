#include "eval/tensor/sort.hpp"

#include <algorithm>

#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/gathering.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// Real tensors that give the order, the least significant first.
Operands sort_keys(Context& context, const NodePtr& tensor) {
  if (!is_complex(tensor->dtype())) {
    return {make_cast(tensor, widened(tensor->dtype()))};
  }
  const NodePtr real = make_cast(tensor, real_dtype(tensor->dtype()));
  const NodePtr imag = make_map(Op::imag, {tensor});
  return {imag, real, compute(context, Op::isnan, {tensor})};
}

NodePtr precedes(Context& context, const NodePtr& left, const NodePtr& right) {
  const auto is_less = [&](const NodePtr& x, const NodePtr& y) {
    if (!is_floating(x->dtype())) {
      return compute(context, Op::less, {x, y});
    }
    const NodePtr is_at_least = compute(context, Op::greater_equal, {x, y});
    return compute(context, Op::less, {is_at_least, compute(context, Op::equal, {x, x})});
  };
  const Operands lefts = sort_keys(context, left);
  const Operands rights = sort_keys(context, right);
  NodePtr result = is_less(lefts[0], rights[0]);
  for (std::size_t key = 1; key < lefts.size(); ++key) {
    const NodePtr unless_greater =
        compute(context, Op::where, {is_less(rights[key], lefts[key]), false, result});
    result = compute(context, Op::bitwise_or, {is_less(lefts[key], rights[key]), unless_greater});
  }
  return result;
}

}  // namespace

NodePtr positions_along(Context& context, const Shape& shape, std::size_t axis, Device device) {
  Shape column(shape.size() - axis, 1);
  column.front() = shape[axis];
  const NodePtr positions = make_broadcast(make_reshape(make_count(shape[axis], device), column), shape);
  return positions->traced() ? positions : stored_compactly(context, positions);
}

NodePtr take_along(Context& context, const NodePtr& tensor, const NodePtr& indices, std::size_t axis) {
  std::vector<NodePtr> each;
  for (std::size_t other = 0; other < tensor->rank(); ++other) {
    each.push_back(other == axis ? indices
                                 : positions_along(context, tensor->shape(), other, tensor->device()));
  }
  return make_gather(tensor, each);
}

NodePtr sorted(Context& context, const NodePtr& tensor, std::size_t axis) {
  if (tensor->shape()[axis] == 1 || tensor->constant() != nullptr) {
    return tensor;
  }
  if (is_complex(tensor->dtype())) {
    return take_along(context, tensor, sorting_order(context, tensor, axis), axis);
  }
  const NodePtr key = sort_keys(context, tensor).front();
  return make_cast(make_node(Sort{axis}, key->type(), {key}), tensor->dtype());
}

NodePtr sorting_order(Context& context, const NodePtr& tensor, std::size_t axis) {
  NodePtr order;
  for (const NodePtr& key : sort_keys(context, tensor)) {
    const NodePtr next = make_node(Sort{axis, true}, {DType::int64, tensor->shape()},
                                   {order ? take_along(context, key, order, axis) : key});
    order = order ? take_along(context, order, next, axis) : next;
  }
  return order;
}

// All the values halve their ranges in step, so each halving is one gather and one fused kernel.
NodePtr search_sorted(Context& context, const NodePtr& vector, const NodePtr& values, Side side) {
  const auto is_passed = [&](const NodePtr& elements, const NodePtr& by) {
    return side == Side::left ? precedes(context, elements, by)
                              : compute(context, Op::invert, {precedes(context, by, elements)});
  };
  // Comparing with every element costs less than the gathers, or than launching them.
  constexpr std::int64_t few_elements = 16;
  constexpr std::int64_t few_comparisons = 1 << 16;
  if (vector->size() <= std::max(few_elements, few_comparisons / std::max<std::int64_t>(values->size(), 1))) {
    const NodePtr passed =
        is_passed(make_reshape(vector, {vector->size(), 1}), make_reshape(values, {values->size()}));
    return make_reshape(reduce(Op::add, make_cast(passed, DType::int64), AxisSet(1)), values->shape());
  }

  NodePtr first = make_zeros({DType::int64, values->shape()}, values->device());
  for (std::int64_t places = vector->size() + 1; places > 1; places -= places / 2) {
    const std::int64_t half = places / 2;
    const NodePtr from_middle =
        make_view(vector, {{View::Axis{0, 1}}, {half - 1}}, {vector->size() - half + 1});
    const NodePtr passed = is_passed(make_gather(from_middle, {&first, 1}), values);
    first = compute(context, Op::add, {first, compute(context, Op::where, {passed, half, std::int64_t{0}})});
    bound_pending(context, first);
  }
  return first;
}

}  // namespace ricci::core
