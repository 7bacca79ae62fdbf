#pragma once

#include "expr/print/phrases.hpp"

// Views and counts, as subscripts and transposes. Axes that only broadcast are left to broadcasting.
namespace ricci::core::printing {

/// `source` has the full shape of the view's operand.
Id view_phrase(Phrases& phrases, Id source, const View& view, const Shape& shape);

/// Whether the view is what broadcasting would make of its source.
bool only_broadcasts(const View& view, const Shape& shape, const Shape& source_shape);

/// The indices with which a value of `shape` is assigned to that view of a tensor.
Ids indices_of(Phrases& phrases, const View& view, const Shape& shape, const Shape& source_shape);

/// `start + sum(index * steps)`.
Id count_phrase(Phrases& phrases, std::int64_t start, const Strides& steps, const Shape& shape);

}  // namespace ricci::core::printing
