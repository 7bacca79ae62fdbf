#include "expr/graph.hpp"

#include <algorithm>

#include "expr/build.hpp"

namespace ricci::core {

GraphNode::GraphNode(Primitive primitive, TensorType type, Device device, Operands operands)
    : primitive_(std::move(primitive)),
      type_(std::move(type)),
      size_(element_count(type_.shape)),
      device_(device),
      operands_(std::move(operands)) {
  inherit_tracing();
  constexpr std::uint32_t saturated = 1U << 30;
  cell_.pending = operands_.empty() ? 0 : 1;
  for (const NodePtr& operand : operands_) {
    cell_.pending = std::min(saturated, cell_.pending + operand->cell_.pending);
  }
}

void GraphNode::inherit_tracing() {
  const auto* view = std::get_if<View>(&primitive_);
  holds_symbols_ = is_one_of<Symbol, Length>(primitive_) || is_symbolic(shape()) ||
                   (view != nullptr && is_symbolic(view->starts));
  lacks_value_ = holds_symbols_;
  level_ = holds_symbols_ || is_one_of<Exact, Identity>(primitive_) ? formula_level : plain_level;
  for (const NodePtr& operand : operands_) {
    if (operand->traced()) {
      level_ = std::max(level_, operand->level_);
      holds_symbols_ = holds_symbols_ || operand->holds_symbols_;
      lacks_value_ = lacks_value_ || operand->lacks_value_;
      const bool needs_only_shape =
          &operand == &operands_.front() && (is_one_of<View, Gather>(primitive_) || is_update(primitive_));
      operand->cell_.read_whole = operand->cell_.read_whole || !needs_only_shape;
    }
  }
  if (const auto* variable = std::get_if<Variable>(&primitive_)) {
    level_ = variable->level;
    holds_symbols_ = false;
    lacks_value_ = lacks_value_ || operands_.empty();
  }
}

GraphNode::GraphNode(Array value, Device device)
    : primitive_(Data{}), type_{value.dtype, value.shape()}, size_(value.size()), device_(device) {
  cell_.value = std::move(value);
}

GraphNode::~GraphNode() {
  // Takes over the operands of each node that dies with this one, so that a long chain does not recurse.
  if (cell_.beneath) {
    operands_.push_back(std::move(cell_.beneath));
  }
  while (!operands_.empty()) {
    const NodePtr operand = std::move(operands_.back());
    operands_.pop_back();
    if (operand.use_count() == 1) {
      std::ranges::move(operand->operands_, std::back_inserter(operands_));
      operand->operands_.clear();
      if (operand->cell_.beneath) {
        operands_.push_back(std::move(operand->cell_.beneath));
      }
    }
  }
}

void GraphNode::restate_as(NodePtr equal) {
  primitive_ = Reshape{};
  operands_ = {std::move(equal)};
}

void GraphNode::finish(Array value) {
  cell_.value = std::move(value);
  cell_.pending = 0;
  operands_.clear();
}

}  // namespace ricci::core
