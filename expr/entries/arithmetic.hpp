#pragma once

#include <span>

#include "expr/formula.hpp"

// Arithmetic on formulas that leaves out exact zeros and ones, and does nothing else.
namespace ricci::core {

/// An Exact for a whole float64, so that arithmetic on it stays exact; else a Fill.
NodePtr make_number(const Scalar& value, Shape shape, Device device);

/// That integer, of the type of `like`.
NodePtr make_whole_like(std::int64_t value, const GraphNode& like);

/// Whether the node is a Fill or an Exact of that value.
bool is_whole_leaf(const GraphNode& node, std::int64_t value);

NodePtr sparse_add(const NodePtr& left, const NodePtr& right);
NodePtr sparse_subtract(const NodePtr& left, const NodePtr& right);
NodePtr sparse_multiply(const NodePtr& left, const NodePtr& right);
NodePtr sparse_divide(const NodePtr& left, const NodePtr& right);

/// The operands, of which there is at least one, combined from the left.
NodePtr sparse_fold(Op op, std::span<const NodePtr> operands);

}  // namespace ricci::core
