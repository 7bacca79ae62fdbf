#include "algebra/loop_nest.hpp"

#include <algorithm>
#include <cstdlib>

namespace ricci::core {
namespace {

enum class Order : std::uint8_t { unknown, keep, swap };

/// Two loops are swapped only if every array that moves along both has the outer one's elements closer.
Order compare(const Loop& outer, const Loop& inner, std::size_t input_count, bool output_counts) {
  Order order = Order::unknown;
  const auto consult = [&](std::size_t operand) {
    const std::int64_t outer_stride = std::abs(outer.strides[operand]);
    const std::int64_t inner_stride = std::abs(inner.strides[operand]);
    if (outer_stride != 0 && inner_stride != 0 && order != Order::keep) {
      order = outer_stride < inner_stride ? Order::swap : Order::keep;
    }
  };
  for (std::size_t input = 0; input < input_count; ++input) {
    consult(input);
  }
  if (output_counts) {
    consult(outer.strides.size() - 1);
  }
  return order;
}

/// An insertion sort, since the order is partial.
void sort_by_memory(LoopNest& loops, std::size_t input_count, bool output_counts) {
  for (std::size_t next = 1; next < loops.size(); ++next) {
    std::size_t place = next;
    for (std::size_t other = next; other-- > 0;) {
      const Order order = compare(loops[other], loops[next], input_count, output_counts);
      if (order == Order::keep) {
        break;
      }
      place = order == Order::swap ? other : place;
    }
    std::rotate(loops.begin() + place, loops.begin() + next, loops.begin() + next + 1);
  }
}

bool continues(const Loop& outer, const Loop& inner) {
  const auto evenly = [&](std::int64_t outer_stride, std::int64_t inner_stride) {
    return outer_stride == inner_stride * inner.extent;
  };
  return outer.reduced == inner.reduced &&
         std::equal(outer.strides.begin(), outer.strides.end(), inner.strides.begin(), evenly);
}

}  // namespace

LoopNest loop_nest(const Kernel& kernel, std::span<const Array> inputs, const Layout& output) {
  LoopNest loops;
  std::size_t output_axis = 0;
  for (std::size_t axis = 0; axis < kernel.extents.size(); ++axis) {
    const bool reduced = kernel.reduced[axis];
    const std::int64_t output_stride = reduced ? 0 : output.strides[output_axis++];
    if (kernel.extents[axis] == 1) {
      continue;
    }
    Loop& loop = loops.emplace_back(Loop{kernel.extents[axis], reduced, {}});
    for (const Array& input : inputs) {
      loop.strides.push_back(input.layout.strides[axis]);
    }
    for (const Count& counter : kernel.counters) {
      loop.strides.push_back(counter.steps[axis]);
    }
    loop.strides.push_back(output_stride);
  }
  if (loops.empty()) {
    loops.push_back({1, false, PerOperand(inputs.size() + kernel.counters.size() + 1, 1)});
  }
  sort_by_memory(loops, inputs.size(), kernel.reduced.none());
  merge_loops(loops);
  return loops;
}

void merge_loops(LoopNest& loops) {
  for (std::size_t inner = loops.size(); inner-- > 1;) {
    if (continues(loops[inner - 1], loops[inner])) {
      loops[inner].extent *= loops[inner - 1].extent;
      loops.erase(loops.begin() + inner - 1);
    }
  }
}

std::int64_t volume(std::span<const Loop> loops) {
  std::int64_t points = 1;
  for (const Loop& loop : loops) {
    points *= loop.extent;
  }
  return points;
}

}  // namespace ricci::core
