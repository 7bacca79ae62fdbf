#pragma once

#include "expr/print/phrases.hpp"

// Numbers and tensors written out, and what brings a phrase to the full type that it stands for.
namespace ricci::core::printing {

/// A plain number, which is an integer if it is whole.
Id scalar_literal(Phrases& phrases, const Scalar& value);

/// `elements` is dense and on the host.
Id tensor_literal(Phrases& phrases, const Array& elements);

/// `[items]`, of one shape.
Id list_of(Phrases& phrases, Ids items);

/// The scalars of a small literal in C order, once it is broadcast to `shape`. Nothing for any other phrase.
std::optional<Ids> entries_of(Phrases& phrases, Id id, const Shape& shape);

/// The literal that has those entries.
Id nested_list(Phrases& phrases, std::span<const Id> entries, const Shape& shape);

Id in_dtype(Phrases& phrases, Id id, DType dtype);

/// The phrase broadcast to the shape. Its dtype is the type's, or one that promotes to that.
Id in_shape(Phrases& phrases, Id id, const TensorType& type);

Id in_type(Phrases& phrases, Id id, const TensorType& type);

}  // namespace ricci::core::printing
