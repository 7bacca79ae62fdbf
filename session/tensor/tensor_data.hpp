#pragma once

#include <atomic>
#include <span>

#include "eval/context.hpp"
#include "expr/graph.hpp"
#include "session/boundary.hpp"

namespace ricci::core {

class GradientNode;

/// How often a storage has been written to through any Tensor, so that a gradient can tell that it is stale.
using WriteCount = std::atomic<std::uint64_t>;

/// What a Tensor stands for. It never changes, though its elements do.
struct TensorData {
  TensorData(Array elements, Device where) : array(std::move(elements)), device(where) {}

  [[nodiscard]] TensorType type() const { return {array.dtype, array.shape()}; }

  /// The same elements, with no gradient.
  [[nodiscard]] TensorData viewed(Layout layout) const;
  [[nodiscard]] TensorData detached() const { return viewed(array.layout); }

  /// To be called before a write. Fails if the write would make the tensor's own history untrue.
  void note_write() const;

  Array array;  ///< On a device, it is of the Workbench's algebra.
  Device device;
  std::shared_ptr<WriteCount> writes = std::make_shared<WriteCount>();
  bool is_pinned = false;
  std::shared_ptr<GradientNode> gradient;  ///< Null unless it requires one.
};

inline TensorDataPtr share(TensorData data) {
  return std::make_shared<const TensorData>(std::move(data));
}

/// From the array's lowest element to the end of its highest.
std::span<std::byte> bytes_reached(const Array& array);

/// Whether the two may have an element in common, even if the host lent the same memory twice.
bool may_overlap(const Array& first, const Array& second);

/// A Tensor's data with the elements that an evaluation computed. They are copied unless `elements` is their
/// sole holder, and all of a storage.
TensorDataPtr adopt_elements(Context& context, const Array& elements, Device device);

/// Puts a node's elements in the target, which has its type and device.
void write_into(Context& context, const NodePtr& node, const TensorData& target, bool may_alias);

}  // namespace ricci::core
