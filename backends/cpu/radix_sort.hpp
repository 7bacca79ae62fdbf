#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "algebra/error.hpp"
#include "algebra/loop_nest.hpp"
#include "backends/cpu/thread_pool.hpp"

// A stable sort of items by their unsigned `key`. Digits are cut from the range that the keys at hand really
// span, so narrow, clustered and equal keys take few passes.
//
// Items go back and forth between two buffers of one size, and end in `target`, which is either of them.
namespace ricci::core::cpu {

/// One thread sorts this many items in a few milliseconds.
inline constexpr std::int64_t longest_serial_sort = std::int64_t{1} << 17;

/// Of one item, in additions.
inline constexpr std::int64_t sort_cost = 64;

template <class Item>
struct SortBuffers {
  Item* items;
  Item* spare;
  Item* target;

  /// Those of the bucket at `start`, once the items have been dealt into the spare buffer.
  [[nodiscard]] SortBuffers bucket(std::int64_t start) const {
    return {spare + start, items + start, target + start};
  }
};

template <class Key>
struct KeyRange {
  Key low = std::numeric_limits<Key>::max();
  Key high = 0;

  void include(KeyRange other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  [[nodiscard]] int bits() const { return static_cast<int>(std::bit_width(high - low)); }
};

template <class Item>
auto key_range(const Item* items, std::int64_t count) {
  KeyRange<decltype(Item::key)> range;
  for (const Item& item : std::span(items, count)) {
    range.include({item.key, item.key});
  }
  return range;
}

/// Some bits of a key's distance from the lowest.
template <class Key>
struct Digit {
  Key low;
  int shift;
  int bits;

  [[nodiscard]] std::int64_t buckets() const { return std::int64_t{1} << bits; }

  std::int64_t operator()(Key key) const {
    return static_cast<std::int64_t>((key - low) >> shift) & (buckets() - 1);
  }
};

inline constexpr int most_digit_bits = 11;

/// `target` may be `items`.
template <class Item>
void insertion_sort(const Item* items, Item* target, std::int64_t count) {
  for (std::int64_t index = 0; index < count; ++index) {
    const Item item = items[index];
    std::int64_t place = index;
    for (; place > 0 && item.key < target[place - 1].key; --place) {
      target[place] = target[place - 1];
    }
    target[place] = item;
  }
}

/// Copies the items in the order of one digit.
template <class Item, class Key>
void deal(std::span<const Item> items, Item* dealt, Digit<Key> digit) {
  std::array<std::uint32_t, std::size_t{1} << most_digit_bits> places;
  std::fill_n(places.begin(), digit.buckets(), 0);
#pragma GCC unroll 4
  for (const Item& item : items) {
    ++places[digit(item.key)];
  }
  std::exclusive_scan(places.begin(), places.begin() + digit.buckets(), places.begin(), std::uint32_t{0});
#pragma GCC unroll 4
  for (const Item& item : items) {
    dealt[places[digit(item.key)]++] = item;
  }
}

/// At most longest_serial_sort items, on this thread. They are sorted by just enough leading bits to tell
/// nearly all apart, lowest digit first since that takes no branches, and then each run left in disorder is.
template <class Item>
void radix_sort(SortBuffers<Item> buffers, std::int64_t count) {
  constexpr std::int64_t few = 32;
  Item* items = buffers.items;
  Item* spare = buffers.spare;
  if (count <= few) {
    return insertion_sort(items, buffers.target, count);
  }
  const auto range = key_range(items, count);
  const int count_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count)));
  // Keys that span nearly all their bits are likely floats, whose exponents tell little.
  const bool is_wide = range.bits() + 4 > std::numeric_limits<decltype(Item::key)>::digits;
  const int leading_bits = std::min(range.bits(), count_bits + (is_wide ? 12 : 4));
  const auto passes = static_cast<int>(divide_up(leading_bits, std::min(count_bits, most_digit_bits)));
  const int unsorted_bits = range.bits() - leading_bits;
  for (int pass = 0, shift = unsorted_bits; pass < passes; ++pass) {
    const int bits = (range.bits() - shift) / (passes - pass);
    deal<Item>({items, items + count}, spare, Digit<decltype(Item::key)>{range.low, shift, bits});
    std::swap(items, spare);
    shift += bits;
  }

  for (std::int64_t end = 1; unsorted_bits != 0 && end < count; ++end) {
    if (items[end].key < items[end - 1].key) {
      const auto lead = [&](std::int64_t index) { return (items[index].key - range.low) >> unsorted_bits; };
      std::int64_t start = end - 1;
      while (start > 0 && lead(start - 1) == lead(start)) {
        --start;
      }
      while (end < count && lead(end) == lead(start)) {
        ++end;
      }
      radix_sort<Item>({items + start, spare + start, items + start}, end - start);
    }
  }
  if (items != buffers.target) {
    std::copy_n(items, count, buffers.target);
  }
}

inline constexpr std::int64_t sort_chunk = std::int64_t{1} << 16;

/// Calls `job(chunk, start, size)` in parallel for the chunks of `count` items, with a chance to stop at
/// each.
template <class Job>
void for_chunks(std::int64_t count, ThreadPool& pool, const std::stop_token& stop, const Job& job) {
  constexpr std::int64_t chunk_cost = 8 * sort_chunk;
  pool.for_ranges(divide_up(count, sort_chunk), chunk_cost, stop, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t chunk = begin; chunk < end && !stop.stop_requested(); ++chunk) {
      job(chunk, chunk * sort_chunk, std::min(sort_chunk, count - chunk * sort_chunk));
    }
  });
}

/// Deals the items into the spare buffer. Gives where each bucket starts, and then `count`.
template <class Item, class Key>
std::vector<std::int64_t> deal_in_parallel(SortBuffers<Item> buffers, std::int64_t count, Digit<Key> digit,
                                           ThreadPool& pool, const std::stop_token& stop) {
  std::vector<std::vector<std::int64_t>> places(divide_up(count, sort_chunk));
  for_chunks(count, pool, stop, [&](std::int64_t chunk, std::int64_t start, std::int64_t size) {
    const Digit<Key> digit_of = digit;  // A copy, which no store can alias.
    places[chunk].resize(digit.buckets());
    for (const Item& item : std::span(buffers.items + start, size)) {
      ++places[chunk][digit_of(item.key)];
    }
  });
  std::vector<std::int64_t> starts{0};
  for (std::int64_t bucket = 0, total = 0; bucket < digit.buckets(); ++bucket) {
    throw_if_stopped(stop);
    for (std::vector<std::int64_t>& of_chunk : places) {
      total += std::exchange(of_chunk[bucket], total);
    }
    starts.push_back(total);
  }
  for_chunks(count, pool, stop, [&](std::int64_t chunk, std::int64_t start, std::int64_t size) {
    const Digit<Key> digit_of = digit;
    for (const Item& item : std::span(buffers.items + start, size)) {
      buffers.spare[places[chunk][digit_of(item.key)]++] = item;
    }
  });
  return starts;
}

/// Any number of items, on all the threads.
template <class Item>
void parallel_radix_sort(SortBuffers<Item> buffers, std::int64_t count, ThreadPool& pool,
                         const std::stop_token& stop) {
  using Key = decltype(Item::key);
  std::vector<KeyRange<Key>> ranges(divide_up(count, sort_chunk));
  for_chunks(count, pool, stop, [&](std::int64_t chunk, std::int64_t start, std::int64_t size) {
    ranges[chunk] = key_range(buffers.items + start, size);
  });
  KeyRange<Key> range;
  for (const KeyRange<Key> of_chunk : ranges) {
    range.include(of_chunk);
  }
  if (range.bits() == 0) {
    return for_chunks(count, pool, stop, [&](std::int64_t /*chunk*/, std::int64_t start, std::int64_t size) {
      insertion_sort(buffers.items + start, buffers.target + start, size);
    });
  }

  const int bits = std::min(range.bits(), most_digit_bits - 1);
  const Digit<Key> digit{range.low, range.bits() - bits, bits};
  const std::vector<std::int64_t> starts = deal_in_parallel(buffers, count, digit, pool, stop);
  const std::int64_t bucket_cost = count / digit.buckets() * sort_cost;
  pool.for_ranges(digit.buckets(), bucket_cost, stop, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t bucket = begin; bucket < end && !stop.stop_requested(); ++bucket) {
      if (const std::int64_t size = starts[bucket + 1] - starts[bucket]; size <= longest_serial_sort) {
        radix_sort(buffers.bucket(starts[bucket]), size);
      }
    }
  });
  for (std::int64_t bucket = 0; bucket < digit.buckets(); ++bucket) {
    if (const std::int64_t size = starts[bucket + 1] - starts[bucket]; size > longest_serial_sort) {
      parallel_radix_sort(buffers.bucket(starts[bucket]), size, pool, stop);
    }
  }
}

}  // namespace ricci::core::cpu
