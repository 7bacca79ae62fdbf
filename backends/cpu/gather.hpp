#pragma once

#include <span>

#include "algebra/array.hpp"
#include "backends/cpu/thread_pool.hpp"

namespace ricci::core::cpu {

void gather_blocks(const Array& source, std::span<const Array> indices, const Array& output, ThreadPool& pool,
                   const std::stop_token& stop);

/// On one thread, so that the last of repeated indices wins.
void scatter_blocks(const Array& target, std::span<const Array> indices, const Array& values);

}  // namespace ricci::core::cpu
