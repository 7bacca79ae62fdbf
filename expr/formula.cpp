#include "expr/formula.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <numbers>

#include "algebra/error.hpp"
#include "expr/build.hpp"

namespace ricci::core {

NodePtr make_symbol(std::string name, Shape shape, Device device) {
  return std::make_shared<GraphNode>(Symbol{std::move(name)}, TensorType{DType::float64, std::move(shape)},
                                     device);
}

NodePtr make_exact(std::string text, Shape shape, Device device) {
  return std::make_shared<GraphNode>(Exact{std::move(text)}, TensorType{DType::float64, std::move(shape)},
                                     device);
}

double nearest_double(const Exact& number) {
  if (number.text == "pi" || number.text == "e") {
    return number.text == "pi" ? std::numbers::pi : std::numbers::e;
  }
  return std::strtod(number.text.c_str(), nullptr);  // Only digits, which no locale reads otherwise.
}

NodePtr make_length(const Extent& extent, Device device) {
  if (const std::optional<std::int64_t> count = extent.number()) {
    return make_constant(Scalar::of(*count), {}, device);
  }
  return std::make_shared<GraphNode>(Length{std::make_shared<const Extent>(extent)},
                                     TensorType{DType::int64, {}}, device);
}

NodePtr make_identity(std::int64_t extent, Device device) {
  return std::make_shared<GraphNode>(Identity{}, TensorType{DType::float64, {extent, extent}}, device);
}

NodePtr with_operands(const NodePtr& node, Operands operands) {
  if (operands == node->operands()) {
    return node;
  }
  if (const auto* view = std::get_if<View>(&node->primitive())) {
    return make_view(operands[0], *view, node->shape());
  }
  return std::make_shared<GraphNode>(node->primitive(), node->type(), node->device(), std::move(operands));
}

std::vector<NodePtr> operands_first(std::span<const NodePtr> roots,
                                    const std::function<bool(const GraphNode&)>& enters,
                                    const std::stop_token& stop) {
  struct Visit {
    const NodePtr* node;
    std::size_t next_operand;
  };
  std::vector<NodePtr> order;
  std::vector<Visit> stack;
  boost::unordered_flat_set<const GraphNode*> seen;
  const auto meet = [&](const NodePtr& node) {
    if (enters(*node) && seen.insert(node.get()).second) {
      stack.push_back({&node, 0});
    }
  };
  for (const NodePtr& root : roots) {
    meet(root);
    while (!stack.empty()) {
      throw_if_stopped(stop);
      Visit& visit = stack.back();
      if (const Operands& operands = (*visit.node)->operands(); visit.next_operand < operands.size()) {
        meet(operands[visit.next_operand++]);
      } else {
        order.push_back(*visit.node);
        stack.pop_back();
      }
    }
  }
  return order;
}

}  // namespace ricci::core
