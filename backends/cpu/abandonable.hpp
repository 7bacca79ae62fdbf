#pragma once

#include <functional>
#include <stop_token>

namespace ricci::core::cpu {

/// While this many abandoned calls are still running in the process, a new call waits for one to end.
inline constexpr int max_abandoned_calls = 4;

/// Runs a call of LAPACK on a thread of its own and waits for it. On a stop request this throws Cancelled at
/// once and leaves the thread to finish alone, so `work` must own all that it touches.
void run_abandonable(std::function<void()> work, const std::stop_token& stop);

}  // namespace ricci::core::cpu
