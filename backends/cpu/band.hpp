#pragma once

#include "algebra/band.hpp"
#include "backends/cpu/code_cache.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

void launch_band(const Band& band, ThreadPool& pool, CodeCache& cache, const std::stop_token& stop);

}  // namespace ricci::core::cpu
