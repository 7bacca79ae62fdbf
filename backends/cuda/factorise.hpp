#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

void factorise_each(ArrayAlgebra& algebra, Stream& stream, const Factorise& how,
                    std::span<const Array> operands, const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cuda
