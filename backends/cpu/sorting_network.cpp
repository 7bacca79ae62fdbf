#include "backends/cpu/sorting_network.hpp"

#include <algorithm>
#include <bit>
#include <span>

namespace ricci::core::cpu {
namespace {

using Comparisons = std::span<const SortingNetwork::Comparison>;

template <class Key>
[[gnu::always_inline]] inline void compare_each(Comparisons comparisons, KeyLanes<Key>* keys) {
  for (const SortingNetwork::Comparison comparison : comparisons) {
    Key* low = keys[comparison.low].data();
    Key* high = keys[comparison.high].data();
#pragma GCC ivdep
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < keys->size(); ++lane) {
      const Key change = high[lane] < low[lane] ? low[lane] ^ high[lane] : 0;
      low[lane] ^= change;
      high[lane] ^= change;
    }
  }
}

#ifdef __x86_64__
template <class Key>
[[gnu::target("avx2")]] void compare_with_avx2(Comparisons comparisons, KeyLanes<Key>* keys) {
  compare_each<Key>(comparisons, keys);
}
#endif

template <class Key>
void compare(Comparisons comparisons, KeyLanes<Key>* keys) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    return compare_with_avx2<Key>(comparisons, keys);
  }
#endif
  compare_each<Key>(comparisons, keys);
}

}  // namespace

// The network for the next power of two, less the comparisons with keys past the end. Depth first, so that
// most comparisons find their keys in the nearest cache.
SortingNetwork::SortingNetwork(std::int64_t length) : length_(length) {
  add_sort(0, static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(length))));
}

void SortingNetwork::sort(KeyLanes<std::uint32_t>* keys) const {
  compare<std::uint32_t>(comparisons_, keys);
}

void SortingNetwork::sort(KeyLanes<std::uint64_t>* keys) const {
  compare<std::uint64_t>(comparisons_, keys);
}

void SortingNetwork::add_sort(std::int64_t start, std::int64_t size) {
  if (size == 1) {
    return;
  }
  add_sort(start, size / 2);
  if (const std::int64_t middle = start + size / 2; middle < length_) {
    add_sort(middle, size / 2);
    add_merge(start, size);
  }
}

void SortingNetwork::add_merge(std::int64_t start, std::int64_t size) {
  for (std::int64_t gap = size / 2; gap > 0; gap /= 2) {
    const std::int64_t side = gap == size / 2 ? 0 : gap;
    for (std::int64_t low = start; low + gap < std::min(start + size, length_); ++low) {
      if ((low & gap) == side) {
        comparisons_.push_back({static_cast<std::uint16_t>(low), static_cast<std::uint16_t>(low + gap)});
      }
    }
  }
}

}  // namespace ricci::core::cpu
