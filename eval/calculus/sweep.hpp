#pragma once

#include <functional>
#include <vector>

#include "eval/calculus/rules.hpp"

// Passes over a traced graph.
namespace ricci::core {

/// The nodes under the roots that `level` traces, or for formula_level those of formulas, operands first.
/// The parts that are read from a Write come straight after it, so that a pass may then overwrite it.
std::vector<NodePtr> sweep_order(Context& context, Nodes roots, Level level);

/// `images` has one for each operand of the node, null where there is none. It may be moved from.
using Imager = std::function<NodePtr(const NodePtr& node, Operands& images)>;

/// Gives each node of the sweep an image, or null, and returns those of the roots. An image is let go at its
/// last use, so that products merge, writes are in place, and memory is that of the original program.
std::vector<NodePtr> map_graph(Context& context, Nodes roots, Level level, const Imager& image_of);

/// Tensors as a function of the Variables of one level, or of Symbols.
struct Dependence {
  Level level = formula_level;
  Nodes inputs;
  Nodes outputs;
};

// In both modes null stands for zero, in what is given and in the result.

/// The outputs' tangents, from the inputs'.
std::vector<NodePtr> forward_mode(Context& context, const Dependence& of, Nodes tangents);

/// The inputs' cotangents, from the outputs'.
std::vector<NodePtr> reverse_mode(Context& context, const Dependence& of, Nodes cotangents);

/// The outputs for many values of the placeholders at once. Each value has the axes of `batch` and then its
/// placeholder's, and so has each result.
std::vector<NodePtr> batch_mode(Context& context, const Dependence& of, const Shape& batch, Nodes values);

}  // namespace ricci::core
