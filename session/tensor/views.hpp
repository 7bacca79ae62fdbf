#pragma once

#include "algebra/shape.hpp"
#include "ricci/tensor.hpp"

namespace ricci::core {

/// Fails on a negative extent, or a size that no memory could hold.
Shape shape_of(const Extents& extents);

/// `wanted` with any -1 worked out. Fails unless it has as many elements as `source`.
Shape shape_holding(const Extents& wanted, const Shape& source);

/// An index or axis, counted from the start. Fails, calling it `what`, unless it is one of `count`.
std::int64_t position_among(std::int64_t index, std::int64_t count, std::string_view what);

}  // namespace ricci::core
