#include "expr/build.hpp"
#include "expr/entries.hpp"

namespace ricci::core {
namespace {

NodePtr with_leading_axis(const NodePtr& item) {
  Shape shape = item->shape();
  shape.insert(shape.begin(), 1);
  return make_broadcast(item, shape);
}

}  // namespace

NodePtr make_tensor_of(std::span<const NodePtr> entries, const Shape& shape) {
  if (shape.empty()) {
    return entries.front();
  }
  const Shape item_shape(shape.begin() + 1, shape.end());
  const std::size_t item_size = entries.size() / shape.front();
  std::vector<NodePtr> items;
  for (; !entries.empty(); entries = entries.subspan(item_size)) {
    items.push_back(with_leading_axis(make_tensor_of(entries.first(item_size), item_shape)));
  }
  return make_concatenate(items, 0);
}

bool is_tensor_of_scalars(const Workshop& workshop, const NodePtr& node) {
  bool is_listed = false;
  bool is_possible = true;
  const auto enters = [&](const GraphNode& part) {
    if (!is_possible || part.rank() == 0 || !part.traced()) {
      return false;
    }
    is_listed = is_listed || is_one_of<Concatenate, Write>(part.primitive());
    is_possible = is_one_of<Exact>(part.primitive())
                      ? !is_symbolic(part.shape())
                      : is_one_of<Concatenate, Write, View, Reshape, Identity>(part.primitive()) &&
                            Entries::sees_through(part);
    return is_possible;
  };
  operands_first({&node, 1}, enters, workshop.stop);
  return is_listed && is_possible;
}

}  // namespace ricci::core
