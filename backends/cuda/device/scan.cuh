// Scans. Each thread takes one segment of a line: a first pass stores the segments' totals, those are scanned
// in the same way, and a second pass starts each segment from the total before it. So the order of the
// operations follows from the shape alone.
//
// The printed source defines `Combination`, `segment_length`, `Element` and `Total` before this.

__device__ inline double magnitude(double x) {
  return fabs(x);
}

__device__ inline double magnitude(Complex<double> z) {
  return fabs(z.real) > fabs(z.imag) ? fabs(z.real) : fabs(z.imag);
}

__device__ inline double times_power_of_two(double x, int exponent) {
  return ldexp(x, exponent);
}

__device__ inline Complex<double> times_power_of_two(Complex<double> z, int exponent) {
  return Complex<double>(ldexp(z.real, exponent), ldexp(z.imag, exponent));
}

/// A product with an exponent of its own. A segment's may be out of range though no running product is, and
/// after a zero that would give NaN.
template <class Number>
struct Scaled {
  Number fraction;
  long long exponent;

  __device__ static Scaled of(Number number, long long exponent = 0) {
    int more = 0;
    if (magnitude(number) < highest<double>()) {
      frexp(magnitude(number), &more);
    }
    return {times_power_of_two(number, -more), exponent + more};
  }

  __device__ Number value() const {
    constexpr int beyond = 4096;
    return times_power_of_two(fraction, exponent < -beyond  ? -beyond
                                        : exponent > beyond ? beyond
                                                            : int(exponent));
  }
};

template <class T>
__device__ inline T combined(T x, T y) {
  return Combination::combine(x, y);
}

template <class Number>
__device__ inline Scaled<Number> combined(Scaled<Number> x, Scaled<Number> y) {
  return Scaled<Number>::of(x.fraction * y.fraction, x.exponent + y.exponent);
}

template <class To, class From>
__device__ inline To as_total(From element) {
  if constexpr (is_same<To, From>) {
    return element;
  } else {
    return To::of(convert<decltype(To::fraction)>(element));
  }
}

template <class To, class From>
__device__ inline To as_element(From total) {
  if constexpr (is_same<To, From>) {
    return total;
  } else {
    return convert<To>(total.value());
  }
}

/// Filled, word by word, by scan.cpp.
struct Arguments {
  long long first_block;
  long long count;  // Of threads that have work.
  long long length;
  long long inner;
  long long segments;  // Of one line.
  const Element* source;
  Element* output;  // Null in the first pass. It may be the source.
  Total* totals;    // One for each thread.
};

struct Segment {
  long long offset;
  int size;
  bool is_first;

  __device__ Segment(const Arguments& arguments, long long thread) {
    const long long row = thread / arguments.inner;
    const long long outer = row / arguments.segments;
    const long long start = (row - outer * arguments.segments) * segment_length;
    offset = (outer * arguments.length + start - row) * arguments.inner + thread;
    size = arguments.length - start < segment_length ? int(arguments.length - start) : segment_length;
    is_first = start == 0;
  }
};

extern "C" __global__ void __launch_bounds__(256) ricci_kernel(const __grid_constant__ Arguments arguments) {
  const long long first_thread = (arguments.first_block + blockIdx.x) * 256;
  const long long thread = first_thread + threadIdx.x;

  // Along the last axis a block's segments are adjacent, and go through shared memory so that neighbouring
  // threads read neighbouring elements. An odd segment_length keeps them on different banks.
  __shared__ Element staged[256 * segment_length];
  const bool is_staged = arguments.inner == 1;
  long long staged_from = 0;
  int staged_count = 0;
  if (is_staged) {
    const Segment last(arguments,
                       (first_thread + 256 < arguments.count ? first_thread + 256 : arguments.count) - 1);
    staged_from = Segment(arguments, first_thread).offset;
    staged_count = int(last.offset + last.size - staged_from);
    for (int slot = threadIdx.x; slot < staged_count; slot += 256) {
      staged[slot] = arguments.source[staged_from + slot];
    }
    __syncthreads();
  }

  if (thread < arguments.count) {
    const Segment segment(arguments, thread);
    const bool is_carried = arguments.output != nullptr && !segment.is_first;
    const Total before = is_carried ? arguments.totals[thread - arguments.inner] : Total();
    Total running = Total();
    for (int step = 0; step < segment.size; ++step) {
      const long long offset = segment.offset + step * arguments.inner;
      const Total next = as_total<Total>(is_staged ? staged[offset - staged_from] : arguments.source[offset]);
      running = step == 0 ? next : combined(running, next);
      if (arguments.output != nullptr) {
        (is_staged ? staged[offset - staged_from] : arguments.output[offset]) =
            as_element<Element>(is_carried ? combined(before, running) : running);
      }
    }
    if (arguments.output == nullptr) {
      arguments.totals[thread] = running;
    }
  }

  if (is_staged && arguments.output != nullptr) {
    __syncthreads();
    for (int slot = threadIdx.x; slot < staged_count; slot += 256) {
      arguments.output[staged_from + slot] = staged[slot];
    }
  }
}
