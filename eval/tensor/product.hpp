#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

class Semiring;

// NumPy's products of two tensors, each a contraction.

NodePtr matmul(Context& context, const NodePtr& left, const NodePtr& right,
               const Semiring* semiring = nullptr);
NodePtr dot(Context& context, const NodePtr& left, const NodePtr& right);

/// Sums over each of `left_axes` paired with the one of `right_axes` in its place.
NodePtr tensordot(Context& context, const NodePtr& left, const NodePtr& right, const Shape& left_axes,
                  const Shape& right_axes);

}  // namespace ricci::core
