#pragma once

#include "algebra/array_algebra.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// `source` may be strided, and is real but not of halves. `output` is dense.
void sort_lines(ArrayAlgebra& algebra, ThreadPool& pool, const Sort& how, const Array& source,
                const Array& output, const std::stop_token& stop);

}  // namespace ricci::core::cpu
