#pragma once

#include <string>

#include "backends/cuda/geometry.hpp"

namespace ricci::core::cuda {

/// CUDA C++ for a kernel. No extent, stride or number is in it, nor any text of the user's.
std::string kernel_source(const KernelBody& body, const KernelForm& form);

/// Short bytes that differ wherever kernel_source would.
std::string kernel_key(const KernelBody& body, const KernelForm& form);

/// CUDA C++ for gathering and scattering by that many index arrays, with that many loops over the other axes.
std::string picks_source_for(DType dtype, std::size_t index_count, std::size_t loop_count);

}  // namespace ricci::core::cuda
