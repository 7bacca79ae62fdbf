#pragma once

#include <optional>
#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// Between values and tensors.

/// NumPy's `asarray`: a tensor as it is, a plain number as rank 0, a range, or a tuple of any of these
/// stacked. What is not yet a tensor is made on `device`, or else on the default one.
NodePtr to_tensor(Context& context, const Value& value, std::optional<DType> dtype = std::nullopt,
                  std::optional<Device> device = std::nullopt);

/// bool, int64, float64 or complex128; uint64 for an integer that only it holds.
DType dtype_of_number(const Value& number);

/// Whether a plain integer is in the range of an integer dtype.
bool holds_integer(DType dtype, const Value& integer);

/// That of the first tensor among the values.
std::optional<Device> device_among(std::span<const Value> values);

/// The value of every element, if there is one and the host knows it without computing or waiting.
std::optional<Scalar> known_element(const GraphNode& tensor);

/// What `[items]` gives: a tensor, or a tuple if the items are strings.
Value tensor_literal(Context& context, std::span<const Value> items);

/// A plain number as an element of `dtype`. Fails if an integer does not fit.
Scalar to_scalar(const Value& number, DType dtype);

/// An element as a plain number.
Value to_number(const Scalar& scalar);

/// The only element of a tensor of size 1, as a plain number.
Value item(Context& context, const NodePtr& tensor);

/// The tensor's elements, dense and in the host's memory. Not to be written to.
Array to_host(Context& context, const NodePtr& tensor);

/// A tensor on `device` with the elements of a host array.
NodePtr from_host(Context& context, Array array, Device device);

/// The same tensor on `device`.
NodePtr to_device(Context& context, const NodePtr& tensor, Device device);

}  // namespace ricci::core
