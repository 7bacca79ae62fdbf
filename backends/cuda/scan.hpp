#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

void scan_lines(ArrayAlgebra& algebra, Stream& stream, const Scan& how, const Array& source,
                const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cuda
