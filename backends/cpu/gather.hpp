#pragma once

#include <span>

#include "algebra/array_algebra.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

void gather_blocks(ArrayAlgebra& algebra, ThreadPool& pool, const Array& source,
                   std::span<const Array> indices, const Array& output, const std::stop_token& stop);

void scatter_blocks(ArrayAlgebra& algebra, ThreadPool& pool, const Scatter& how, const Array& target,
                    std::span<const Array> indices, const Array& values, const std::stop_token& stop);

}  // namespace ricci::core::cpu
