#include "eval/tensor/indexing.hpp"

#include <algorithm>
#include <numeric>

#include "algebra/array_algebra.hpp"
#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/ownership.hpp"
#include "eval/tensor/selection.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

NodePtr read(const NodePtr& tensor, const Selection& selection) {
  if (selection.view_shape.empty() && tensor->finished() && tensor->value().storage->on_host()) {
    // An element is copied at once, so that it does not keep its tensor from being updated in place.
    const Array element = tensor->value().with_layout(tensor->value().layout.viewed(selection.view, {}));
    return make_constant(Scalar::read(element.dtype, element.data()), {}, tensor->device());
  }
  NodePtr viewed = make_view(tensor, selection.view, selection.view_shape);
  if (selection.indices.empty()) {
    return viewed;
  }
  return make_permute(make_gather(viewed, selection.indices), selection.result_axes());
}

/// `value` as the selected elements, laid out as a Gather would give them.
NodePtr fit(const NodePtr& value, const Selection& selection) {
  const Shape gathered = selection.gathered_shape();
  const Shape axes = selection.result_axes();
  Shape shape(axes.size());
  Shape inverse(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    shape[axis] = gathered[axes[axis]];
    inverse[axes[axis]] = static_cast<std::int64_t>(axis);
  }
  Shape trimmed = value->shape();
  while (trimmed.size() > shape.size() && trimmed.front() == 1) {
    trimmed.erase(trimmed.begin());
  }
  if (broadcast_shapes(trimmed, shape) != shape) {
    fail(ErrorKind::shape, "cannot assign a value of shape {} to a part of shape {}",
         to_string(value->shape()), to_string(shape));
  }
  return make_permute(make_broadcast(make_reshape(value, trimmed), shape), inverse);
}

/// Everything that can fail or be stopped comes before the first element is written.
void write(Context& context, NodePtr& target, const Selection& selection, const NodePtr& value) {
  require_same_device(target->device(), value->device());
  const std::int64_t count = fit(value, selection)->size();
  if (count == 0) {
    return;
  }
  expect_pass(context, static_cast<double>(count));
  if (value->constant() == nullptr) {
    force(context, std::array{target, value});
    detach_from(context, value, *target->value().storage);
  }
  const NodePtr fitted = fit(value, selection);
  ArrayAlgebra& algebra = context.environment().algebra(target->device());
  const auto destination = [&] {
    const Array& owned = take_ownership(context, target);
    return owned.with_layout(owned.layout.viewed(selection.view, selection.view_shape));
  };
  if (!selection.indices.empty()) {
    std::vector<Array> indices;
    for (const NodePtr& index : selection.indices) {
      indices.push_back(algebra.dense(force(context, index), context.stop()));
    }
    const Array values = algebra.dense(force(context, fitted), context.stop());
    algebra.scatter({}, destination(), indices, values, {});
  } else if (const Scalar* constant = fitted->constant()) {
    algebra.fill(*constant, destination(), {});
  } else {
    const Array& values = force(context, fitted);
    algebra.copy_into(values, destination(), {});
  }
}

/// Replaces `target[a][b]…` by `make_value(the selection)`.
template <class MakeValue>
void change(Context& context, NodePtr& target, std::span<const Value> subscripts,
            const MakeValue& make_value) {
  Selection selection = select(context, target->shape(), target->device(), subscripts.front());
  for (const Value& subscript : subscripts.subspan(1)) {
    if (!selection.indices.empty()) {
      fail(ErrorKind::type,
           "cannot assign through the copy that an index array makes: write x[i, j], not x[i][j]");
    }
    Selection inner = select(context, selection.view_shape, target->device(), subscript);
    inner.view = compose(selection.view, inner.view);
    selection = std::move(inner);
  }
  const NodePtr value = make_value(selection);
  write(context, target, selection, value);
}

}  // namespace

NodePtr index_tensor(Context& context, const NodePtr& tensor, const Value& subscript) {
  return read(tensor, select(context, tensor->shape(), tensor->device(), subscript));
}

void assign_tensor(Context& context, NodePtr& target, std::span<const Value> subscripts, const Value& value) {
  change(context, target, subscripts,
         [&](const Selection&) { return to_tensor(context, value, target->dtype(), target->device()); });
}

void update_tensor(Context& context, Operator op, NodePtr& target, std::span<const Value> subscripts,
                   const Value& operand) {
  change(context, target, subscripts, [&](const Selection& selection) {
    return make_cast(updated_value(context, op, read(target, selection), operand), target->dtype());
  });
}

std::optional<Value> tensor_attribute(Context& context, const NodePtr& tensor, std::string_view name) {
  const std::size_t rank = tensor->rank();
  if (name == "shape") {
    return make_tuple(context.budget(), {tensor->shape().begin(), tensor->shape().end()});
  }
  if (name == "ndim") {
    return static_cast<std::int64_t>(rank);
  }
  if (name == "size") {
    return tensor->size();
  }
  if (name == "dtype") {
    return tensor->dtype();
  }
  if (name == "device") {
    return make_string(context.budget(), tensor->device().name());
  }
  if (name == "T") {
    Shape axes(rank);
    std::iota(axes.rbegin(), axes.rend(), 0);
    return make_permute(tensor, axes);
  }
  if (name == "mT") {
    if (rank < 2) {
      fail(ErrorKind::shape, "mT needs two axes, but the shape is {}", to_string(tensor->shape()));
    }
    return make_swap(tensor, rank - 2, rank - 1);
  }
  if (name == "real") {
    return real_part(tensor);
  }
  if (name == "imag") {
    return imaginary_part(tensor);
  }
  return std::nullopt;
}

}  // namespace ricci::core
