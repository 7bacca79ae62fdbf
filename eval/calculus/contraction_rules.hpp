#pragma once

#include "eval/calculus/rules.hpp"

namespace ricci::core {

NodePtr push_forward(const Contract& how, const Site& site, Nodes tangents);
NodePtr pull_back(const Contract& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr batch(const Contract& how, Batching& given);

}  // namespace ricci::core
