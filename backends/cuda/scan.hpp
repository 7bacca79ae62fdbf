#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

/// `source` may be strided, and is not of halves. `output` is dense.
void scan_lines(ArrayAlgebra& algebra, Stream& stream, const Scan& how, const Array& source,
                const Array& output, const std::stop_token& stop);

/// CUDA C++ for a scan of that dtype's elements, or of the totals that such a scan stores.
std::string scan_source_for(DType dtype, Op op, bool of_totals);

}  // namespace ricci::core::cuda
