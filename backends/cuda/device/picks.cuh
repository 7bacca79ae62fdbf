// Gather and scatter. Before this, the printed source defines `Element`, `index_count`, `loop_count`, and
// `Combination`, whose `combine` gives what an element and a later value for it become.
//
// A position is one tuple of indices, and picks a block of elements. Its key numbers that block.

/// Filled, word by word, by picks.cpp.
struct Arguments {
  long long first_block;
  long long pass;
  long long positions;
  long long block_size;
  long long threads_each;  // For a position: one, or one for each element of its block.
  long long span;          // Between the partial results that a fold reads.
  Element* indexed;
  Element* listed;
  long long* owners;       // For each key, the last position that has it.
  long long* keys;         // In the order of the positions, and then sorted.
  const long long* order;  // The position of each sorted key.
  Element* partials;       // A block for each sorted key.
  struct {
    const long long* indices;
    long long extent;
    long long stride;
  } axis[index_count];
  struct {
    long long extent;
    long long index_strides[index_count];
    long long indexed_stride;
    long long listed_stride;
  } loop[loop_count];
};

enum Pass { gather, store, clear_owners, find_owners, store_owned, list_keys, collect, fold, combine };

constexpr long long fold_width = 32;

struct Place {
  Element* indexed;
  Element* listed;
  long long key;
};

__device__ inline Place locate(const Arguments& arguments, long long position, long long within) {
  Place place{arguments.indexed, arguments.listed, 0};
  long long index_offsets[index_count] = {};
  long long rest = position * arguments.block_size + within;
#pragma unroll
  for (int level = loop_count - 1; level >= 0; --level) {
    const auto& loop = arguments.loop[level];
    const long long outer = level == 0 ? 0 : rest / loop.extent;
    const long long step = rest - outer * loop.extent;
#pragma unroll
    for (int number = 0; number < index_count; ++number) {
      index_offsets[number] += step * loop.index_strides[number];
    }
    place.indexed += step * loop.indexed_stride;
    place.listed += step * loop.listed_stride;
    rest = outer;
  }
#pragma unroll
  for (int number = 0; number < index_count; ++number) {
    const auto& axis = arguments.axis[number];
    const long long given = axis.indices[index_offsets[number]];
    const long long index = given < 0 ? given + axis.extent : given;
    place.indexed += index * axis.stride;
    place.key = place.key * axis.extent + index;
  }
  return place;
}

/// Works on the keys in sorted order. After the fold with a span, a partial result at the start of a run of
/// equal keys, or at a multiple of the next span, covers its run up to the next such multiple.
__device__ inline void combine_runs(const Arguments& arguments, long long rank, long long within) {
  const long long key = arguments.keys[rank];
  const bool starts_run = rank == 0 || arguments.keys[rank - 1] != key;
  Element& partial = arguments.partials[rank * arguments.block_size + within];
  const long long span = arguments.span;
  const long long next_span = span * fold_width;

  if (arguments.pass == collect) {
    partial = *locate(arguments, arguments.order[rank], within).listed;
  } else if (arguments.pass == fold && (starts_run || rank % next_span == 0)) {
    Element total = partial;
    long long other = (rank / span + 1) * span;
    for (; other % next_span != 0 && other < arguments.positions && arguments.keys[other] == key;
         other += span) {
      total = Combination::combine(total, arguments.partials[other * arguments.block_size + within]);
    }
    partial = total;
  } else if (arguments.pass == combine && starts_run) {
    Element& element = *locate(arguments, arguments.order[rank], within).indexed;
    element = Combination::combine(element, partial);
  }
}

extern "C" __global__ void __launch_bounds__(256) ricci_kernel(const __grid_constant__ Arguments arguments) {
  const long long thread = (arguments.first_block + blockIdx.x) * 256 + threadIdx.x;
  const long long position = thread / arguments.threads_each;
  const long long within = thread - position * arguments.threads_each;
  if (position >= arguments.positions) {
    return;
  }
  if (arguments.pass >= collect) {
    combine_runs(arguments, position, within);
    return;
  }
  const Place place = locate(arguments, position, within);
  if (arguments.pass == gather) {
    *place.listed = *place.indexed;
  } else if (arguments.pass == clear_owners) {
    arguments.owners[place.key] = 0;
  } else if (arguments.pass == find_owners) {
    atomicMax(arguments.owners + place.key, position);
  } else if (arguments.pass == list_keys) {
    arguments.keys[position] = place.key;
  } else if (arguments.pass == store || arguments.owners[place.key] == position) {
    *place.indexed = *place.listed;
  }
}
