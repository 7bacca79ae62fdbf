#include "eval/tensor/ownership.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/plan/pending_graph.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

bool repeats_elements(const Layout& layout) {
  for (std::size_t axis = 0; axis < layout.rank(); ++axis) {
    if (layout.strides[axis] == 0 && layout.shape[axis] > 1) {
      return true;
    }
  }
  return false;
}

/// Copying a small reader is cheaper than copying the tensor that it reads.
void detach_small_readers(Context& context, const GraphNode& target) {
  const Storage& storage = *target.value().storage;
  context.readers().for_each([&](const NodePtr& reader) {
    bool reads = false;
    if (!reader->traced() && reader->bytes() <= target.bytes() / 4) {
      for_each_node(*reader, [&](const GraphNode& node) {
        reads = reads || (node.finished() && node.value().storage.get() == &storage);
      });
    }
    if (reads) {
      detach_from(context, reader, storage);
    }
  });
}

}  // namespace

Array copy_of(Context& context, const GraphNode& node) {
  expect_pass(context, static_cast<double>(node.size()));
  ArrayAlgebra& algebra = context.environment().algebra(node.device());
  const Scalar* value = node.constant();
  return value != nullptr ? algebra.constant(*value, node.shape(), context.stop())
                          : algebra.copy(node.value(), context.stop());
}

bool owns_storage(const GraphNode& node) {
  return node.finished() && node.value().storage.use_count() == 1 && node.value().storage->writable() &&
         !repeats_elements(node.value().layout);
}

void detach_from(Context& context, const NodePtr& node, const Storage& storage) {
  if (force(context, node).storage.get() == &storage) {
    node->finish(copy_of(context, *node));
  }
}

const Array& take_ownership(Context& context, NodePtr& target) {
  const auto is_sole_owner = [&] { return target.use_count() == 1 && owns_storage(*target); };
  if (target->constant() == nullptr) {
    force(context, target);
  }
  if (target->finished() && !is_sole_owner()) {
    detach_small_readers(context, *target);
  }
  if (!is_sole_owner()) {
    target = make_data(copy_of(context, *target), target->device());
  } else if (!std::holds_alternative<Data>(target->primitive())) {
    target = make_data(target->value(), target->device());  // Its primitive is about to be untrue.
  }
  return target->value();
}

}  // namespace ricci::core
