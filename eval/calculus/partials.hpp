#pragma once

#include "eval/calculus/rules.hpp"

// The derivatives of element-wise operations.
namespace ricci::core {

NodePtr push_forward(const Map& how, const Site& site, Nodes tangents);
NodePtr pull_back(const Map& how, const Site& site, std::size_t operand, const NodePtr& cotangent);

/// `left + right`, where null stands for zero.
NodePtr sum_of(Context& context, NodePtr left, NodePtr right);

}  // namespace ricci::core
