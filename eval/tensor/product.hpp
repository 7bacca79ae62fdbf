#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// NumPy's `matmul`.
NodePtr matmul(Context& context, const NodePtr& left, const NodePtr& right);

}  // namespace ricci::core
