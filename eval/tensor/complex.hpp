#pragma once

#include <span>

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// Of a tensor of any dtype.
NodePtr real_part(const NodePtr& tensor);
NodePtr imaginary_part(const NodePtr& tensor);
NodePtr conjugate(Context& context, const NodePtr& tensor);

/// An operation that back ends lack, on complex tensors of one dtype and shape, built of real ones. Fails if
/// it has no meaning for complex numbers.
NodePtr complex_operation(Context& context, Op op, std::span<const NodePtr> operands);

}  // namespace ricci::core
