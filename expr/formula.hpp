#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>

#include "algebra/extent.hpp"
#include "expr/graph.hpp"

// Formulas: the graphs that hold symbols or exact constants. They are built, like any other, by build.hpp.
namespace ricci::core {

/// Whether the node is part of a formula. Any other is a constant there, though a transform may trace it.
inline bool is_formula(const GraphNode& node) {
  return node.holds_symbols() || node.level() == formula_level;
}

/// A float64 tensor without a value.
NodePtr make_symbol(std::string name, Shape shape, Device device);

/// `text` is that of an Exact. Arithmetic on these is not folded, so a fraction is a quotient of two.
NodePtr make_exact(std::string text, Shape shape, Device device);

double nearest_double(const Exact& number);

/// The int64 value of a symbolic extent.
NodePtr make_length(const Extent& extent, Device device);

/// The float64 identity matrix.
NodePtr make_identity(std::int64_t extent, Device device);

/// The node's primitive and type on other operands of the same types; the node itself if they are its own.
NodePtr with_operands(const NodePtr& node, Operands operands);

/// The nodes from the roots down that `enters` accepts, each once and after its operands. Nothing under a
/// refused node is reached through it.
std::vector<NodePtr> operands_first(std::span<const NodePtr> roots,
                                    const std::function<bool(const GraphNode&)>& enters,
                                    const std::stop_token& stop);

/// What work on a formula needs from the evaluation that asked for it.
struct Workshop {
  std::stop_token stop;
  BudgetPtr budget;

  /// The elements, dense and on the host, of a node that is not traced.
  std::function<Array(const NodePtr&)> elements;
};

}  // namespace ricci::core
