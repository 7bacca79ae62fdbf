#include "eval/quick/elements.hpp"

#include "eval/tensor/ownership.hpp"

namespace ricci::core::quick {
namespace {

/// Null unless there is an integer in range for each axis.
std::byte* element_at(const Array& array, std::span<const Value> indices) {
  if (indices.size() != array.layout.rank()) {
    return nullptr;
  }
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const std::int64_t position = position_among(indices[axis], array.layout.shape[axis]);
    if (position < 0) {
      return nullptr;
    }
    offset += position * array.layout.strides[axis];
  }
  return array.data() + offset * static_cast<std::int64_t>(info(array.dtype).size);
}

}  // namespace

std::optional<Scalar> converted_element(const Value& value, DType dtype) {
  if (const Scalar* element = element_in(value)) {
    return element->cast(dtype);
  }
  if (const auto* real = value.get_if<double>()) {
    return Scalar::of(*real).cast(dtype);
  }
  if (const auto* flag = value.get_if<bool>()) {
    return Scalar::of(*flag).cast(dtype);
  }
  const auto* integer = value.get_if<std::int64_t>();
  constexpr std::int64_t fits_every_dtype = 127;
  if (integer != nullptr &&
      (dtype == DType::int64 || !is_integer(dtype) || (*integer >= 0 && *integer <= fits_every_dtype))) {
    return Scalar::of(*integer).cast(dtype);
  }
  return std::nullopt;
}

bool is_writable(const NodePtr& tensor) {
  return tensor.use_count() == 1 && is_ordinary(*tensor) &&
         std::holds_alternative<Data>(tensor->primitive()) && owns_storage(*tensor);
}

std::optional<Scalar> element_of(const GraphNode& tensor, std::span<const Value> indices) {
  const std::byte* element =
      is_ordinary(tensor) && tensor.finished() ? element_at(tensor.value(), indices) : nullptr;
  return element != nullptr ? std::optional(Scalar::read(tensor.dtype(), element)) : std::nullopt;
}

bool write_element(const NodePtr& tensor, std::span<const Value> indices, const Value& value) {
  std::byte* const element = is_writable(tensor) ? element_at(tensor->value(), indices) : nullptr;
  const std::optional<Scalar> written =
      element != nullptr ? converted_element(value, tensor->dtype()) : std::nullopt;
  if (written) {
    written->write(element);
  }
  return written.has_value();
}

}  // namespace ricci::core::quick
