#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// Combines along `axes` by add, multiply, minimum or maximum, in the tensor's own dtype.
NodePtr reduce(Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes = false);

/// `reduce` by minimum or maximum, for complex tensors too: by real part, then by imaginary part.
NodePtr extreme_of(Context& context, Op op, const NodePtr& tensor, const AxisSet& axes,
                   bool keep_axes = false);

/// The index of the first minimum or maximum, or of the first NaN, counted in C order over `axes`.
NodePtr arg_reduce(Context& context, Op op, const NodePtr& tensor, const AxisSet& axes, bool keep_axes);

AxisSet all_axes(std::size_t rank);

/// How many elements go into each result.
std::int64_t reduced_count(const Shape& shape, const AxisSet& axes);

/// Forces a bool tensor's answer.
bool any_true(Context& context, const NodePtr& tensor);

}  // namespace ricci::core
