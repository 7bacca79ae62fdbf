// A stable merge sort. A block makes one tile of the output in shared memory: in the first pass by sorting
// it, and in each later one as its share of the merge of two runs. The printed source defines `Element` and
// `per_thread` before this.

constexpr int tile = 256 * per_thread;

/// Filled, word by word, by sort.cpp. Lines are laid out as (outer, length, inner).
struct Arguments {
  long long first_block;
  long long lines;
  long long length;
  long long run;  // The length of the source's sorted runs, a multiple of the tile; 0 in the first pass.
  const Element* source;
  const long long* source_positions;  // Null in the first pass.
  long long source_inner;             // 1 after the first pass.
  Element* output;                    // Either output may be null.
  long long* output_positions;
  long long output_inner;
};

template <class T>
__device__ inline T least(T x, T y) {
  return x < y ? x : y;
}

__device__ inline bool precedes(Element x, Element y) {
  return x < y || (y != y && x == x);
}

/// Two adjacent sorted runs.
template <class Index>
struct Pair {
  Index begin;
  Index middle;
  Index end;

  /// The runs of that width that hold `at`, in a line from `first` to `last`.
  __device__ static Pair around(Index at, Index width, Index first, Index last) {
    const Index begin = at - (at - first) % (2 * width);
    return {begin, least(begin + width, last), least(begin + 2 * width, last)};
  }

  /// Where the left run has got to when their merge reaches `at`.
  __device__ Index left_at(const Element* elements, Index at) const {
    Index low = at - (end - middle) > begin ? at - (end - middle) : begin;
    Index high = least(at, middle);
    while (low < high) {
      const Index left = low + (high - low) / 2;
      if (precedes(elements[middle + (at - left) - 1], elements[left])) {
        high = left;
      } else {
        low = left + 1;
      }
    }
    return low;
  }
};

struct Tile {
  Element elements[tile];
  short origins[tile];  // The slot that each was loaded into.

  /// Merges the pairs that `pair_at(slot)` gives. Each thread makes a few slots, of one pair or of several.
  template <class PairAt>
  __device__ void merge(int count, PairAt pair_at) {
    Element merged[per_thread];
    short merged_origins[per_thread];
    const int first = threadIdx.x * per_thread;
    Pair<int> pair{first, first, first};
    int left = 0;
    int right = 0;
#pragma unroll
    for (int step = 0; step < per_thread; ++step) {
      if (const int slot = first + step; slot < count) {
        if (slot == pair.end) {
          pair = pair_at(slot);
          left = pair.left_at(elements, slot);
          right = pair.middle + slot - left;
        }
        const bool from_right =
            left == pair.middle || (right < pair.end && precedes(elements[right], elements[left]));
        const int taken = from_right ? right++ : left++;
        merged[step] = elements[taken];
        merged_origins[step] = origins[taken];
      }
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < per_thread; ++step) {
      if (first + step < count) {
        elements[first + step] = merged[step];
        origins[first + step] = merged_origins[step];
      }
    }
    __syncthreads();
  }
};

__device__ inline long long offset_of(long long line, long long at, long long length, long long inner) {
  return inner == 1 ? line * length + at : (line / inner * length + at) * inner + line % inner;
}

extern "C" __global__ void __launch_bounds__(256) ricci_kernel(const __grid_constant__ Arguments arguments) {
  __shared__ Tile held;
  __shared__ long long lefts[2];

  // A tile is a piece of one line, or as many whole lines as fit.
  const long long block = arguments.first_block + blockIdx.x;
  const long long length = arguments.length;
  const long long tiles_per_line = (length + tile - 1) / tile;
  const long long lines_per_tile = length < tile ? tile / length : 1;
  const long long first_line = block / tiles_per_line * lines_per_tile;
  const long long start = block % tiles_per_line * tile;
  const int piece = int(least<long long>(tile, length - start));
  const int count = piece * int(least(lines_per_tile, arguments.lines - first_line));

  // A piece is loaded from two stretches of its line, the first of `left_count` elements.
  long long left = start;
  long long right = 0;
  int left_count = piece;
  if (arguments.run != 0) {
    const auto pair = Pair<long long>::around(start, arguments.run, 0, length);
    if (threadIdx.x < 2) {
      lefts[threadIdx.x] = pair.left_at(arguments.source + first_line * length, start + threadIdx.x * piece);
    }
    __syncthreads();
    left = lefts[0];
    right = pair.middle + start - left;
    left_count = int(lefts[1] - left);
  }
  const auto source_of = [=](int slot) {
    const int within = slot % piece;
    return within < left_count ? left + within : right + (within - left_count);
  };
  for (int slot = threadIdx.x; slot < count; slot += 256) {
    held.elements[slot] =
        arguments
            .source[offset_of(first_line + slot / piece, source_of(slot), length, arguments.source_inner)];
    held.origins[slot] = short(slot);
  }
  __syncthreads();

  if (arguments.run != 0) {
    held.merge(count, [=](int) { return Pair<int>{0, left_count, count}; });
  }
  for (int width = 1; arguments.run == 0 && width < piece; width *= 2) {
    held.merge(count, [=](int slot) {
      const int first = slot - slot % piece;
      return Pair<int>::around(slot, width, first, first + piece);
    });
  }

  for (int slot = threadIdx.x; slot < count; slot += 256) {
    const long long line = first_line + slot / piece;
    const long long offset = offset_of(line, start + slot % piece, length, arguments.output_inner);
    if (arguments.output != nullptr) {
      arguments.output[offset] = held.elements[slot];
    }
    if (arguments.output_positions != nullptr) {
      const long long from = source_of(held.origins[slot]);
      arguments.output_positions[offset] =
          arguments.run == 0 ? from : arguments.source_positions[line * length + from];
    }
  }
}
