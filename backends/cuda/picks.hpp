#pragma once

#include "backends/cuda/stream.hpp"

namespace ricci::core::cuda {

void gather_blocks(ArrayAlgebra& algebra, Stream& stream, const Array& source, std::span<const Array> indices,
                   const Array& output, const std::stop_token& stop);

void scatter_blocks(ArrayAlgebra& algebra, Stream& stream, const Scatter& how, const Array& target,
                    std::span<const Array> indices, const Array& values, const std::stop_token& stop);

/// CUDA C++ for gathering and scattering by that many index arrays, with that many loops over the other axes.
std::string picks_source_for(DType dtype, std::size_t index_count, std::size_t loop_count,
                             std::optional<Op> combine = {});

}  // namespace ricci::core::cuda
