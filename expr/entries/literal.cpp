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

}  // namespace ricci::core
