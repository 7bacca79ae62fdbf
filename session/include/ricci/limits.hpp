#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

namespace ricci {

using Deadline = std::chrono::steady_clock::time_point;

/// The deadline that is that long from now.
inline Deadline after(std::chrono::steady_clock::duration time) {
  const Deadline now = std::chrono::steady_clock::now();
  return time < Deadline::max() - now ? now + time : Deadline::max();
}

/// What may end a call early. It then throws Cancelled, or its subclass DeadlineExceeded.
struct Limits {
  std::stop_token stop{};
  std::optional<Deadline> deadline{};
};

}  // namespace ricci
