#pragma once

#include "expr/simplify/tensor/node_table.hpp"

namespace ricci::core::indexed {

/// A formula in normal form as one would write it: broadcasts come after the element-wise work, and sums and
/// element-wise products that need no index notation do without. The result is not the table's.
NodePtr presented(const Workshop& workshop, const NodeTable& table, const NodePtr& formula);

}  // namespace ricci::core::indexed
