#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

void sort_lines(ArrayAlgebra& algebra, Stream& stream, const Sort& how, const Array& source,
                const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cuda
