#pragma once

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

/// The terms below degree `order` of the formula's series in a scalar Symbol, about the scalar `at`.
NodePtr taylor_polynomial(Context& context, const NodePtr& formula, const NodePtr& variable,
                          const NodePtr& at, std::int64_t order);

}  // namespace ricci::core
