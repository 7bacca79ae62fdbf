#pragma once

#include <optional>
#include <span>

#include "eval/value.hpp"
#include "expr/graph.hpp"

// Single elements of tensors, read and written without a Selection. Nothing here fails: it declines.
namespace ricci::core::quick {

/// Whether it is a tensor of the host's that nobody traces.
inline bool is_ordinary(const GraphNode& node) {
  return !node.traced() && node.device() == Device{};
}

/// The value of an ordinary constant of rank 0, which is what reading an element gives; else null.
inline const Scalar* element_in(const Value& value) {
  const auto* tensor = value.get_if<NodePtr>();
  return tensor != nullptr && (*tensor)->rank() == 0 && is_ordinary(**tensor) ? (*tensor)->constant()
                                                                              : nullptr;
}

/// Where an int64, which may count from the end, points among that many items. Else negative.
inline std::int64_t position_among(const Value& index, std::int64_t items) {
  std::int64_t written = items;
  if (const auto* integer = index.get_if<std::int64_t>()) {
    written = *integer;
  } else if (const Scalar* element = element_in(index);
             element != nullptr && element->dtype() == DType::int64) {
    written = element->as<std::int64_t>();
  }
  return written >= items ? -1 : written < 0 ? written + items : written;
}

/// A plain number or an element, as one of `dtype`.
std::optional<Scalar> converted_element(const Value& value, DType dtype);

/// Whether its elements may be written where they lie.
bool is_writable(const NodePtr& tensor);

// Each takes an integer for every axis.
std::optional<Scalar> element_of(const GraphNode& tensor, std::span<const Value> indices);
bool write_element(const NodePtr& tensor, std::span<const Value> indices, const Value& value);

}  // namespace ricci::core::quick
