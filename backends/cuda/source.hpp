#pragma once

#include <string>

#include "backends/cuda/geometry.hpp"

namespace ricci::core::cuda {

/// CUDA C++ for a kernel. No extent, stride or number is in it, nor any text of the user's.
std::string kernel_source(const KernelBody& body, const KernelForm& form);

/// Short bytes that differ wherever kernel_source would.
std::string kernel_key(const KernelBody& body, const KernelForm& form);

/// What every kernel starts with: device/scalars.cuh, and each element type under its dtype's name.
std::string element_source();

/// `identity()` and `combine(x, y)` of add, multiply, minimum or maximum: members of a struct with a type
/// `Result`.
std::string combination_source(Op op);

}  // namespace ricci::core::cuda
