#pragma once

#include "algebra/array.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// The MatMul primitive through OpenBLAS, which runs on one thread over blocks fixed by the shapes: its own
/// threads would change the bits, and could not be stopped.
void blocked_matmul(const Array& left, const Array& right, const Array& output, ThreadPool& pool,
                    const std::stop_token& stop);

}  // namespace ricci::core::cpu
