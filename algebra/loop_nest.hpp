#pragma once

#include <span>

#include "algebra/array.hpp"
#include "algebra/kernel.hpp"

namespace ricci::core {

/// One number for each operand of a kernel: its inputs, then its counters, then its output.
using PerOperand = boost::container::small_vector<std::int64_t, 8>;

struct Loop {
  std::int64_t extent = 1;
  bool reduced = false;
  PerOperand strides;  ///< In elements.
};

/// Outermost first.
using LoopNest = boost::container::small_vector<Loop, 4>;

/// The kernel's loops in the order in which its operands lie in memory, without those of extent 1, and merged
/// wherever two can run as one. There is always at least one.
LoopNest loop_nest(const Kernel& kernel, std::span<const Array> inputs, const Layout& output);

void merge_loops(LoopNest& loops);

/// The number of points.
std::int64_t volume(std::span<const Loop> loops);

inline std::span<const Loop> span_of(const LoopNest& loops) {
  return {loops.data(), loops.size()};
}

constexpr std::int64_t divide_up(std::int64_t dividend, std::int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace ricci::core
