#pragma once

#include <cstddef>
#include <functional>

namespace ricci::core::parsing {

/// Runs `work` on a thread with a stack of `bytes`, waits for it, and throws what it throws.
void run_on_large_stack(std::size_t bytes, std::function<void()> work);

}  // namespace ricci::core::parsing
