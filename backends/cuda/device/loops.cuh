// The loops around a kernel's body. The printed source gives them a `Body` with these members:
//   Index, Result                         the types of offsets and of the body's value
//   inputs, counters, scalars             how many arguments of each kind it has
//   kept, reduced                         how many loops of each kind
//   width, ragged                         the points that a thread takes at once, along the innermost loop,
//                                         and whether that loop's extent leaves some over
//   rows                                  whether the innermost loop is a reduced one
//   output                                how the output's lanes lie
//   evaluate(point), combine(x, y), identity()

constexpr int block_threads = 256;
constexpr int warp_threads = 32;

/// How the elements of one operand that a thread takes at once lie in memory.
enum class Lanes { strided, adjacent, uniform };

/// Aligned to its size, so that it moves in one instruction.
template <class T, int width>
struct alignas(sizeof(T) * width) Pack {
  T lane[width];
};

/// Filled, word by word, by geometry.cpp.
template <class Body>
struct Arguments {
  static constexpr int operands = Body::inputs + Body::counters + 1;

  long long first_block;
  long long kept_count;     // In packs, if the innermost loop is kept.
  long long kept_blocks;    // The blocks that cover those. Each further part of a reduction has as many.
  long long helpers;        // The threads that share the reduction of one output.
  long long reduced_count;  // In packs, if the innermost loop is reduced.
  long long part_size;      // How much of that one block reduces.
  long long part_stride;    // Between the outputs of two parts.
  long long inner_extent;   // In points.
  struct {
    long long extent;
    long long stride[operands];
  } loop[Body::kept + Body::reduced];
  union {
    char* data;
    long long start;  // Of a counter.
  } operand[operands];
  struct {
    long long words[2];
  } scalar[Body::scalars + 1];
};

/// A thread's place in each operand.
template <class Body>
struct Point {
  using Index = typename Body::Index;
  static constexpr int width = Body::width;
  static constexpr int operands = Arguments<Body>::operands;
  static constexpr int innermost = Body::rows ? Body::kept + Body::reduced - 1 : Body::kept - 1;

  const Arguments<Body>& arguments;
  Index offset[operands] = {};
  int valid = width;

  /// Moves along `count` loops from `first` on, by an index that runs through them all.
  template <int first, int count>
  __device__ void move(Index index) {
#pragma unroll
    for (int loop = first + count - 1; loop >= first; --loop) {
      const Index extent = Index(arguments.loop[loop].extent);
      const Index outer = loop == first ? 0 : index / extent;
      Index steps = index - outer * extent;
      index = outer;
      if (loop == innermost) {
        steps *= width;
        const Index left = Index(arguments.inner_extent) - steps;
        valid = Body::ragged && left < width ? int(left) : width;
      }
#pragma unroll
      for (int operand = 0; operand < operands; ++operand) {
        offset[operand] += steps * Index(arguments.loop[loop].stride[operand]);
      }
    }
  }

  /// A lane past the end repeats the first.
  __device__ Index offset_of(int operand, int lane) const {
    return offset[operand] + (lane < valid ? lane : 0) * Index(arguments.loop[innermost].stride[operand]);
  }

  template <class T, Lanes lanes>
  __device__ Pack<T, width> load(int operand) const {
    const T* data = (const T*)arguments.operand[operand].data;
    if (lanes == Lanes::adjacent && valid == width) {
      return *(const Pack<T, width>*)(data + offset[operand]);
    }
    Pack<T, width> pack;
#pragma unroll
    for (int lane = 0; lane < width; ++lane) {
      pack.lane[lane] = data[lanes == Lanes::uniform ? offset[operand] : offset_of(operand, lane)];
    }
    return pack;
  }

  __device__ long long count(int counter, int lane) const {
    return arguments.operand[Body::inputs + counter].start + offset_of(Body::inputs + counter, lane);
  }

  template <class T>
  __device__ T scalar(int number) const {
    return from_bits<T>(arguments.scalar[number]);
  }

  __device__ typename Body::Result* output(Index part) const {
    return (typename Body::Result*)arguments.operand[operands - 1].data + part * arguments.part_stride;
  }

  __device__ void store(Index part, const Pack<typename Body::Result, width>& pack) const {
    if (Body::output == Lanes::adjacent && valid == width) {
      *(Pack<typename Body::Result, width>*)(output(part) + offset[operands - 1]) = pack;
      return;
    }
#pragma unroll
    for (int lane = 0; lane < width; ++lane) {
      if (lane < valid) {
        output(part)[offset_of(operands - 1, lane)] = pack.lane[lane];
      }
    }
  }
};

template <class Body>
using Totals = Pack<typename Body::Result, Body::width>;

template <class Body>
__device__ void store_each(const Arguments<Body>& arguments) {
  using Index = typename Body::Index;
  const Index index = (Index(arguments.first_block) + Index(blockIdx.x)) * block_threads + Index(threadIdx.x);
  if (index < Index(arguments.kept_count)) {
    Point<Body> point{arguments};
    point.template move<0, Body::kept>(index);
    point.store(0, Body::evaluate(point));
  }
}

template <class Body>
__device__ Totals<Body> no_totals() {
  Totals<Body> totals;
#pragma unroll
  for (int lane = 0; lane < Body::width; ++lane) {
    totals.lane[lane] = Body::identity();
  }
  return totals;
}

template <class Body>
__device__ void accumulate(Totals<Body>& totals, const Totals<Body>& more, int valid = Body::width) {
#pragma unroll
  for (int lane = 0; lane < Body::width; ++lane) {
    if (lane < valid) {
      totals.lane[lane] = Body::combine(totals.lane[lane], more.lane[lane]);
    }
  }
}

/// One thread's share of one part, in short chains, so that rounding errors stay like a pairwise sum's.
template <class Body, class Index>
__device__ Totals<Body> reduce_share(const Point<Body>& start, Index part, Index helper) {
  constexpr int chain_length = 16;
  const Index helpers = Index(start.arguments.helpers);
  const Index part_size = Index(start.arguments.part_size);
  const Index left = Index(start.arguments.reduced_count) - part * part_size;
  const Index size = left < part_size ? left : part_size;
  Totals<Body> totals = no_totals<Body>();
  for (Index first = helper; first < size; first += chain_length * helpers) {
    const Index steps_left = (size - first + helpers - 1) / helpers;
    const int steps = steps_left < chain_length ? int(steps_left) : chain_length;
    Totals<Body> chain = no_totals<Body>();
#pragma unroll 4
    for (int step = 0; step < steps; ++step) {
      Point<Body> point = start;
      point.template move<Body::kept, Body::reduced>(part * part_size + first + step * helpers);
      accumulate<Body>(chain, Body::evaluate(point), point.valid);
    }
    accumulate<Body>(totals, chain);
  }
  return totals;
}

template <class T>
__device__ T shuffled_down(T value, int distance) {
  if constexpr (is_complex<T>) {
    const auto real = shuffled_down(value.real, distance);
    return T(real, shuffled_down(value.imag, distance));
  } else {
    return T(__shfl_down_sync(0xffffffffU, +value, distance));
  }
}

/// The first of each `threads` adjacent threads of a warp gets their total.
template <class Body, class T>
__device__ T reduce_in_warp(T value, int threads) {
  for (int distance = threads / 2; distance > 0; distance /= 2) {
    value = Body::combine(value, shuffled_down(value, distance));
  }
  return value;
}

/// Adjacent threads share a row. Every thread of a block reaches each shuffle and barrier.
template <class Body>
__device__ void reduce_rows(const Arguments<Body>& arguments) {
  using Index = typename Body::Index;
  using T = typename Body::Result;
  const int thread = int(threadIdx.x);
  const int helpers = int(arguments.helpers);
  const Index block = Index(arguments.first_block) + Index(blockIdx.x);
  const Index part = block / Index(arguments.kept_blocks);
  const Index row =
      (block - part * Index(arguments.kept_blocks)) * (block_threads / helpers) + thread / helpers;
  const bool exists = row < Index(arguments.kept_count);

  Point<Body> point{arguments};
  T total = Body::identity();
  if (exists) {
    point.template move<0, Body::kept>(row);
    const Totals<Body> totals = reduce_share(point, part, Index(thread % helpers));
#pragma unroll
    for (int lane = 0; lane < Body::width; ++lane) {
      total = Body::combine(total, totals.lane[lane]);
    }
  }
  total = reduce_in_warp<Body>(total, helpers < warp_threads ? helpers : warp_threads);
  if (helpers > warp_threads) {
    __shared__ T warp_totals[block_threads / warp_threads];
    if (thread % warp_threads == 0) {
      warp_totals[thread / warp_threads] = total;
    }
    __syncthreads();
    const int warps = helpers / warp_threads;
    total = reduce_in_warp<Body>(warp_totals[thread / helpers * warps + thread % warps], warps);
  }
  if (exists && thread % helpers == 0) {
    point.output(part)[point.offset[Point<Body>::operands - 1]] = total;
  }
}

/// Adjacent threads take adjacent columns, and those that share a column meet in shared memory.
template <class Body>
__device__ void reduce_columns(const Arguments<Body>& arguments) {
  using Index = typename Body::Index;
  const int thread = int(threadIdx.x);
  const int columns = block_threads / int(arguments.helpers);
  const Index block = Index(arguments.first_block) + Index(blockIdx.x);
  const Index part = block / Index(arguments.kept_blocks);
  const Index column = (block - part * Index(arguments.kept_blocks)) * columns + thread % columns;
  const bool exists = column < Index(arguments.kept_count);

  Point<Body> point{arguments};
  Totals<Body> totals = no_totals<Body>();
  if (exists) {
    point.template move<0, Body::kept>(column);
    totals = reduce_share(point, part, Index(thread / columns));
  }
  __shared__ Totals<Body> shared[block_threads];
  for (int half = block_threads / 2; half >= columns; half /= 2) {
    if (thread >= half && thread < 2 * half) {
      shared[thread] = totals;
    }
    __syncthreads();
    if (thread < half) {
      accumulate<Body>(totals, shared[thread + half]);
    }
  }
  if (exists && thread < columns) {
    point.store(part, totals);
  }
}
