#pragma once

#include <memory>

#include "algebra/allocator.hpp"
#include "algebra/array_algebra.hpp"
#include "backends/cpu/code_cache.hpp"

namespace ricci::core {

/// Kernels as SIMD tiles on `threads` TBB threads (0 for one on each core), and products through OpenBLAS.
std::unique_ptr<HostAlgebra> make_cpu_algebra(std::shared_ptr<Allocator> allocator, unsigned threads,
                                              std::shared_ptr<cpu::CodeCache> code);

}  // namespace ricci::core
