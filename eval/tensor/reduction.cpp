#include "eval/tensor/reduction.hpp"

#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// `shape` with extent 1 on `axes`.
Shape collapsed(Shape shape, const AxisSet& axes) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = axes[axis] ? 1 : shape[axis];
  }
  return shape;
}

}  // namespace

AxisSet all_axes(std::size_t rank) {
  return AxisSet().set() >> (max_rank - rank);
}

std::int64_t reduced_count(const Shape& shape, const AxisSet& axes) {
  return element_count(drop_axes(shape, ~axes));
}

NodePtr reduce(Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes) {
  const Shape shape = keep_axes ? collapsed(tensor->shape(), axes) : drop_axes(tensor->shape(), axes);
  if (reduced_count(tensor->shape(), axes) != 0) {
    return make_reshape(make_reduce(op, tensor, axes), shape);
  }
  if (op == Op::minimum || op == Op::maximum) {
    fail(ErrorKind::shape, "an empty axis has no {}: the shape is {}", info(op).name,
         to_string(tensor->shape()));
  }
  return make_constant(Scalar::of(op == Op::multiply).cast(tensor->dtype()), shape, tensor->device());
}

// The least index at which the extreme stands: two fused reductions, and no primitive of its own.
NodePtr arg_reduce(Context& context, Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes) {
  const std::int64_t count = reduced_count(tensor->shape(), axes);
  NodePtr found = compute(context, Op::equal, {tensor, reduce(op, tensor, axes, true)});
  if (is_floating(tensor->dtype())) {
    found = compute(context, Op::bitwise_or, {found, compute(context, Op::isnan, {tensor})});
  }
  const NodePtr index = make_reshape(make_count(count, tensor->device()), collapsed(tensor->shape(), ~axes));
  return reduce(Op::minimum, compute(context, Op::where, {found, index, count}), axes, keep_axes);
}

bool any_true(Context& context, const NodePtr& tensor) {
  return item(context, reduce(Op::add, tensor, all_axes(tensor->rank()))).as<bool>();
}

}  // namespace ricci::core
