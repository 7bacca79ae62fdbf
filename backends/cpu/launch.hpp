#pragma once

#include <span>

#include "algebra/array.hpp"
#include "algebra/kernel.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

/// Runs a kernel tile by tile on the pool's threads.
void launch_tiles(const Kernel& kernel, std::span<const Array> inputs, const Array& output, ThreadPool& pool,
                  const std::stop_token& stop);

}  // namespace ricci::core::cpu
