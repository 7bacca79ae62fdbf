#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

/// The MatMul primitive as cuBLAS calls of at most a slice each. No batch axis has a negative stride.
void multiply(Stream& stream, const Array& left, const Array& right, const Array& output,
              const std::stop_token& stop);

}  // namespace ricci::core::cuda
