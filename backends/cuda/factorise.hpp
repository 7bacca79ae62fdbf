#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

/// The Factorise primitive as one cuSOLVER call for each matrix. It can stop between them.
void factorise_each(ArrayAlgebra& algebra, Stream& stream, const Factorise& how,
                    std::span<const Array> operands, const Array& output, const std::stop_token& stop);

/// CUDA C++ for the determinants of LU factorisations.
std::string determinants_source_for(DType dtype);

}  // namespace ricci::core::cuda
