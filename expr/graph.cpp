#include "expr/graph.hpp"

#include <algorithm>

namespace ricci::core {

GraphNode::GraphNode(Primitive primitive, TensorType type, Device device, Operands operands)
    : primitive_(std::move(primitive)),
      type_(std::move(type)),
      size_(element_count(type_.shape)),
      device_(device),
      operands_(std::move(operands)) {
  constexpr std::uint32_t saturated = 1U << 30;
  cell_.pending = operands_.empty() ? 0 : 1;
  for (const NodePtr& operand : operands_) {
    cell_.pending = std::min(saturated, cell_.pending + operand->cell_.pending);
  }
}

GraphNode::GraphNode(Array value, Device device)
    : primitive_(Data{}), type_{value.dtype, value.shape()}, size_(value.size()), device_(device) {
  cell_.value = std::move(value);
}

GraphNode::~GraphNode() {
  // Takes over the operands of each node that dies with this one, so that a long chain does not recurse.
  while (!operands_.empty()) {
    const NodePtr operand = std::move(operands_.back());
    operands_.pop_back();
    if (operand.use_count() == 1) {
      std::ranges::move(operand->operands_, std::back_inserter(operands_));
      operand->operands_.clear();
    }
  }
}

void GraphNode::finish(Array value) {
  cell_.value = std::move(value);
  cell_.pending = 0;
  operands_.clear();
}

}  // namespace ricci::core
