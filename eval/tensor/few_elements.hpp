#pragma once

#include <cstddef>

#include "algebra/dtype.hpp"
#include "algebra/shape.hpp"

namespace ricci::core {

/// Up to this many elements, setting up a kernel on the host takes longer than the work.
inline constexpr std::int64_t few_elements = 256;

/// Copies between strided elements in the host's memory, which do not overlap.
void copy_elements(DType dtype, const Shape& shape, const std::byte* source, const Strides& source_strides,
                   std::byte* target, const Strides& target_strides);

}  // namespace ricci::core
