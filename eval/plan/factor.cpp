#include "eval/plan/factor.hpp"

#include "expr/build.hpp"

namespace ricci::core {

NodePtr arranged(const Factor& factor, const Labels& labels, const Shape& extents) {
  if (labels == factor.labels) {
    return factor.node;
  }
  View view{decltype(View::axes)(labels.size()), Shape(factor.labels.size())};
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    const std::size_t source = position_of(labels[axis], factor.labels);
    if (source < factor.labels.size() && extents[labels[axis]] != 1) {
      view.axes[axis] = {static_cast<int>(source), 1};
    }
  }
  return make_view(factor.node, std::move(view), shape_of(labels, extents));
}

Layout expected_layout(const GraphNode& node) {
  if (node.finished()) {
    return node.value().layout;
  }
  if (const auto* view = std::get_if<View>(&node.primitive())) {
    return expected_layout(*node.operands()[0]).viewed(*view, node.shape());
  }
  if (std::holds_alternative<Reshape>(node.primitive())) {
    return expected_layout(*node.operands()[0]).reshaped(node.shape()).value_or(Layout::dense(node.shape()));
  }
  return Layout::dense(node.shape());
}

}  // namespace ricci::core
