#pragma once

#include "algebra/routines.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// Routine::lu or Routine::cholesky of one large matrix, in blocks that follow from its shape alone. Threads
/// share them, and can stop between them. Of an LU factorisation, L is left without its later row exchanges.
void eliminate_in_blocks(const RoutineCall& call, ThreadPool& pool, const std::stop_token& stop);

}  // namespace ricci::core::cpu
