#include "eval/quick/spare_nodes.hpp"

#include "eval/tensor/few_elements.hpp"
#include "expr/build.hpp"

namespace ricci::core::quick {
namespace {

bool has_small_storage_to_itself(const GraphNode& node) {
  if (!node.finished() || !std::holds_alternative<Data>(node.primitive())) {
    return false;
  }
  const Array& array = node.value();
  return array.storage.use_count() == 1 && array.storage->bytes() <= few_elements * sizeof(double) &&
         array.storage->writable() && array.layout.is_dense();
}

}  // namespace

void SpareNodes::release(Value& value) {
  auto* tensor = value.get_if<NodePtr>();
  if (tensor == nullptr) {
    std::destroy_at(&value);
    std::construct_at(&value);
    return;
  }
  NodePtr node = std::move(*tensor);
  value.overwrite(None());  // An empty pointer needs no destruction either.
  if (node.use_count() != 1 || !is_ordinary(*node)) {
    return;
  }
  if (node->rank() == 0) {
    if (node->constant() != nullptr && !node->finished() && constants_.size() < Nodes::static_capacity) {
      constants_.push_back(std::move(node));
    }
  } else if (has_small_storage_to_itself(*node)) {
    if (tensors_.size() == Nodes::static_capacity) {
      tensors_.erase(tensors_.begin());
    }
    tensors_.push_back(std::move(node));
  }
}

NodePtr SpareNodes::constant(const Scalar& value) {
  if (constants_.empty()) {
    return make_constant(value, {}, {});
  }
  NodePtr node = std::move(constants_.back());
  constants_.pop_back();
  node->refill(value);
  return node;
}

void SpareNodes::replace(Value& target, const Scalar& value) {
  if (const auto* node = target.get_if<NodePtr>();
      element_in(target) != nullptr && node->use_count() == 1 && !(*node)->finished()) {
    return (*node)->refill(value);
  }
  NodePtr node = constant(value);
  if (!target.is_inline()) {
    release(target);
  }
  target.overwrite(std::move(node));
}

NodePtr SpareNodes::tensor(DType dtype, const Shape& shape) {
  for (auto spare = tensors_.end(); spare != tensors_.begin();) {
    --spare;
    if ((*spare)->dtype() == dtype && (*spare)->shape() == shape) {
      NodePtr node = std::move(*spare);
      tensors_.erase(spare);
      return node;
    }
  }
  return make_data(algebra_.allocate({dtype, shape}), {});
}

void SpareNodes::clear() {
  constants_.clear();
  tensors_.clear();
}

}  // namespace ricci::core::quick
