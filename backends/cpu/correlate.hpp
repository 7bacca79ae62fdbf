#pragma once

#include "algebra/array_algebra.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// Whether this CPU has the instructions that `correlate_images` is compiled for.
bool can_correlate();

/// Correlate, as a product of the filters with windows that are read where they lie. BLAS would need them
/// copied out as columns, and would then copy those again.
void correlate_images(ArrayAlgebra& algebra, ThreadPool& pool, const Correlate& how,
                      std::span<const Array> operands, const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cpu
