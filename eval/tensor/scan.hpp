#pragma once

#include "expr/graph.hpp"

namespace ricci::core {

/// The running sums or products along `axis`, in the tensor's own dtype. `op` is add or multiply.
NodePtr make_scan(Op op, const NodePtr& tensor, std::size_t axis);

}  // namespace ricci::core
