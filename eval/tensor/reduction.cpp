#include "eval/tensor/reduction.hpp"

#include <cmath>

#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"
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

NodePtr extreme_of(Context& context, Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes) {
  if (!is_complex(tensor->dtype())) {
    return reduce(op, tensor, axes, keep_axes);
  }
  const Term x(context, real_part(tensor));
  const Term y(context, imaginary_part(tensor));
  const NodePtr best_x = reduce(op, where(y.map(Op::isnan), y, x).node(), axes, true);
  const double worst = op == Op::minimum ? HUGE_VAL : -HUGE_VAL;
  const NodePtr best_y = reduce(
      op, where(x.equals(best_x) | Term(context, best_x).map(Op::isnan), y, worst).node(), axes, keep_axes);
  return compute(context, Op::complex, {make_reshape(best_x, best_y->shape()), best_y});
}

// The least index at which the extreme stands: two fused reductions, and no primitive of its own.
NodePtr arg_reduce(Context& context, Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes) {
  const std::int64_t count = reduced_count(tensor->shape(), axes);
  NodePtr found = compute(context, Op::equal, {tensor, extreme_of(context, op, tensor, axes, true)});
  if (is_inexact(tensor->dtype())) {
    found = compute(context, Op::bitwise_or, {found, compute(context, Op::isnan, {tensor})});
  }
  const NodePtr index = make_reshape(make_count(count, tensor->device()), collapsed(tensor->shape(), ~axes));
  return reduce(Op::minimum, compute(context, Op::where, {found, index, count}), axes, keep_axes);
}

bool any_true(Context& context, const NodePtr& tensor) {
  return item(context, reduce(Op::add, tensor, all_axes(tensor->rank()))).as<bool>();
}

}  // namespace ricci::core
