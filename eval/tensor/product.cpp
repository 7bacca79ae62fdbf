#include "eval/tensor/product.hpp"

#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

Shape batch_of(const NodePtr& matrices) {
  return {matrices->shape().begin(), matrices->shape().end() - 2};
}

Shape joined(Shape shape, std::initializer_list<std::int64_t> more) {
  shape.insert(shape.end(), more);
  return shape;
}

/// Both are of rank 2 or more and of one dtype, and their leading axes broadcast to `batch`.
NodePtr multiply_matrices(Context& context, const NodePtr& left, const NodePtr& right, const Shape& batch) {
  const std::int64_t m = left->shape()[left->rank() - 2];
  const std::int64_t k = left->shape().back();
  const std::int64_t n = right->shape().back();
  // BLAS has no integers, and an inner or outer product is better fused with its neighbours.
  if (!is_floating(left->dtype()) || k <= 1 || (m == 1 && n == 1)) {
    const NodePtr terms = compute(context, Op::multiply,
                                  {make_reshape(left, joined(batch_of(left), {m, k, 1})),
                                   make_reshape(right, joined(batch_of(right), {1, k, n}))});
    return reduce(Op::add, terms, AxisSet().set(batch.size() + 1));
  }
  if (right->rank() == 2) {
    const NodePtr rows = make_reshape(left, {left->size() / k, k});
    return make_reshape(make_matmul(rows, right), joined(batch, {m, n}));
  }
  return make_matmul(make_broadcast(left, joined(batch, {m, k})),
                     make_broadcast(right, joined(batch, {k, n})));
}

}  // namespace

NodePtr matmul(Context& context, const NodePtr& left, const NodePtr& right) {
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorKind::shape, "matmul: cannot multiply shapes {} and {}: {}", to_string(left->shape()),
         to_string(right->shape()), reason);
  };
  if (left->rank() == 0 || right->rank() == 0) {
    refuse("scale by a scalar with *");
  }
  const DType dtype = promote(left->dtype(), right->dtype());
  const NodePtr rows = left->rank() == 1 ? make_reshape(left, {1, left->size()}) : left;
  const NodePtr columns = right->rank() == 1 ? make_reshape(right, {right->size(), 1}) : right;
  const std::int64_t inner = columns->shape()[columns->rank() - 2];
  if (rows->shape().back() != inner) {
    refuse(fmt::format("the inner extents {} and {} differ", rows->shape().back(), inner));
  }
  const std::optional<Shape> batch = broadcast_shapes(batch_of(rows), batch_of(columns));
  if (!batch) {
    refuse("the leading axes do not broadcast together");
  }
  const NodePtr product =
      multiply_matrices(context, make_cast(rows, dtype), make_cast(columns, dtype), *batch);
  const AxisSet added =
      AxisSet().set(batch->size(), left->rank() == 1).set(batch->size() + 1, right->rank() == 1);
  return make_reshape(product, drop_axes(product->shape(), added));
}

}  // namespace ricci::core
