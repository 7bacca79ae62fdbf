#pragma once

#include "algebra/array_algebra.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// The Factorise primitive through LAPACK, with the matrices of a batch shared among the pool's threads.
void factorise_each(ArrayAlgebra& algebra, ThreadPool& pool, const Factorise& how,
                    std::span<const Array> operands, const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cpu
