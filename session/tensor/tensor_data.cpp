#include "session/tensor/tensor_data.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/settle.hpp"
#include "session/tensor/gradient.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci::core {

TensorData TensorData::viewed(Layout layout) const {
  TensorData view = *this;
  view.array.layout = std::move(layout);
  view.gradient = nullptr;
  return view;
}

void TensorData::note_write() const {
  if (gradient && !gradient->is_leaf()) {
    fail(
        ErrorKind::value,
        "cannot write to a tensor that was computed from one that requires a gradient: compute a new one, or "
        "write through detach()");
  }
  ++*writes;
}

std::span<std::byte> bytes_reached(const Array& array) {
  if (array.size() == 0) {
    return {array.data(), 0};
  }
  const auto element = static_cast<std::int64_t>(info(array.dtype).size);
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  for (std::size_t axis = 0; axis < array.layout.rank(); ++axis) {
    const std::int64_t reach = (array.shape()[axis] - 1) * array.layout.strides[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  return {array.data() + lowest * element, array.data() + (highest + 1) * element};
}

bool may_overlap(const Array& first, const Array& second) {
  const std::span<std::byte> one = bytes_reached(first);
  const std::span<std::byte> other = bytes_reached(second);
  return std::less()(one.data(), other.data() + other.size()) &&
         std::less()(other.data(), one.data() + one.size());
}

TensorDataPtr adopt_elements(Context& context, const Array& elements, Device device) {
  constexpr std::size_t slack_bytes = 256;
  const bool is_in_place = device == Device{} || context.environment().trunk() == Workbench::trunk();
  const Storage& storage = *elements.storage;
  if (is_in_place && elements.storage.use_count() == 1 && storage.writable() && elements.layout.is_dense() &&
      storage.bytes() <= 2 * elements.bytes() + slack_bytes) {
    return share({elements, device});
  }
  expect_pass(context, static_cast<double>(elements.size()));
  if (is_in_place) {
    return share({context.environment().algebra(device).copy(elements, context.stop()), device});
  }
  await_devices(context);
  ArrayAlgebra& algebra = Workbench::trunk()->algebra(device);
  Array copy = algebra.copy(elements, context.stop());
  algebra.synchronize(context.stop());
  return share({std::move(copy), device});
}

void write_into(Context& context, const NodePtr& node, const TensorData& target, bool may_alias) {
  if (target.array.size() == 0) {
    return;
  }
  ArrayAlgebra& algebra = context.environment().algebra(target.device);
  const auto write = [&] {
    if (!may_alias) {
      force_into(context, node, target.array);
    } else if (const Array& value = force(context, node); may_overlap(value, target.array)) {
      algebra.copy_into(algebra.copy(value, context.stop()), target.array, context.stop());
    } else {
      algebra.copy_into(value, target.array, context.stop());
    }
  };
  if (target.device == Device{} || context.environment().trunk() == Workbench::trunk()) {
    return write();
  }
  // Tensors have a stream of their own, which may use the target's block again as soon as this returns or
  // throws.
  Workbench::trunk()->algebra(target.device).synchronize(context.stop());
  try {
    write();
    algebra.synchronize(context.stop());
  } catch (const Error&) {
    algebra.synchronize({});
    throw;
  }
}

}  // namespace ricci::core
