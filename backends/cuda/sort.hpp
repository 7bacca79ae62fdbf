#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

/// `source` may be strided, and is real but not of halves. `output` is dense.
void sort_lines(ArrayAlgebra& algebra, Stream& stream, const Sort& how, const Array& source,
                const Array& output, const std::stop_token& stop);

/// CUDA C++ for every pass of a sort.
std::string sort_source_for(DType dtype);

}  // namespace ricci::core::cuda
