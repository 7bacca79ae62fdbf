#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ricci::core::cpu {

/// One key from each of several lines: a cache line of them.
template <class Key>
using KeyLanes = std::array<Key, 64 / sizeof(Key)>;

/// Batcher's odd-even merge sort. Its comparisons depend on the length alone, so it sorts as many lines at
/// once as there are lanes. It is not stable.
class SortingNetwork {
 public:
  /// Up to here it beats the radix sort.
  static constexpr std::int64_t longest = 4096;

  struct Comparison {
    std::uint16_t low;
    std::uint16_t high;
  };

  explicit SortingNetwork(std::int64_t length);

  void sort(KeyLanes<std::uint32_t>* keys) const;
  void sort(KeyLanes<std::uint64_t>* keys) const;

 private:
  void add_sort(std::int64_t start, std::int64_t size);
  void add_merge(std::int64_t start, std::int64_t size);

  std::int64_t length_;
  std::vector<Comparison> comparisons_;
};

}  // namespace ricci::core::cpu
