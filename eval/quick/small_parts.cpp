// Reading and writing short slices, without a Selection.
#include "eval/quick/element_buffer.hpp"
#include "eval/quick/small_tensors.hpp"

namespace ricci::core::quick {
namespace {

/// The elements that integers and slices pick, if they are few.
struct Window {
  std::byte* first = nullptr;  ///< Null if the indices are anything else.
  Layout layout;

  Window(const Array& array, std::span<const Value> indices) {
    const Layout& whole = array.layout;
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < whole.rank(); ++axis) {
      const auto* slice = axis < indices.size() ? indices[axis].get_if<SlicePtr>() : nullptr;
      if (slice != nullptr && (*slice)->step == 0) {
        return;
      }
      if (slice != nullptr || axis >= indices.size()) {
        const Range range = (slice != nullptr ? **slice : Slice()).over(whole.shape[axis]);
        offset += range.size == 0 ? 0 : range.start * whole.strides[axis];
        layout.shape.push_back(range.size);
        layout.strides.push_back((range.size > 1 ? range.step : 1) * whole.strides[axis]);
      } else if (const std::int64_t position = position_among(indices[axis], whole.shape[axis]);
                 position >= 0) {
        offset += position * whole.strides[axis];
      } else {
        return;
      }
    }
    if (indices.size() <= whole.rank() && ElementBuffer::holds(array.dtype, layout.size()) &&
        is_in_order(layout)) {
      first = array.data() + offset * static_cast<std::int64_t>(info(array.dtype).size);
    }
  }

  /// Takes a scalar, or a finished tensor of its own dtype and shape.
  [[nodiscard]] bool fill(DType dtype, const Value& value) const {
    if (const std::optional<Scalar> element = converted_element(value, dtype)) {
      copy_elements(dtype, layout.shape, element->data(), Strides(layout.rank()), first, layout.strides);
      return true;
    }
    const GraphNode* tensor = value.is<NodePtr>() ? value.as<NodePtr>().get() : nullptr;
    if (tensor == nullptr || !is_ordinary(*tensor) || !tensor->finished() || tensor->dtype() != dtype ||
        tensor->shape() != layout.shape) {
      return false;
    }
    copy_elements(dtype, layout.shape, tensor->value().data(), tensor->value().layout.strides, first,
                  layout.strides);
    return true;
  }
};

}  // namespace

NodePtr SmallTensors::read(const GraphNode& tensor, std::span<const Value> indices) {
  if (!is_ordinary(tensor) || !tensor.finished()) {
    return nullptr;
  }
  if (const std::optional<Scalar> element = element_of(tensor, indices)) {
    return spares_.constant(*element);
  }
  const Window window(tensor.value(), indices);
  if (window.first == nullptr) {
    return nullptr;
  }
  const Layout& layout = window.layout;
  NodePtr part = spares_.tensor(tensor.dtype(), layout.shape);
  copy_elements(tensor.dtype(), layout.shape, window.first, layout.strides, part->value().data(),
                part->value().layout.strides);
  return part;
}

bool SmallTensors::write(const NodePtr& tensor, std::span<const Value> indices, std::optional<Op> op,
                         const Value& value) {
  if (!is_writable(tensor) || (value.is<NodePtr>() && value.as<NodePtr>() == tensor)) {
    return false;
  }
  const auto store = [&](const Value& stored) {
    if (write_element(tensor, indices, stored)) {
      return true;
    }
    const Window window(tensor->value(), indices);
    return window.first != nullptr && window.fill(tensor->dtype(), stored);
  };
  if (!op) {
    return store(value);
  }
  NodePtr part = read(*tensor, indices);
  if (!part) {
    return false;
  }
  Value old = std::move(part);
  NodePtr combined = map(*op, old, &value);
  spares_.release(old);
  if (!combined) {
    return false;
  }
  Value updated = std::move(combined);
  const bool is_stored = store(updated);
  spares_.release(updated);
  return is_stored;
}

}  // namespace ricci::core::quick
