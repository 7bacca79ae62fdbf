// What NVRTC gives a kernel, for the host compiler. Standard headers would take most of the time to compile.

#include "running_block.hpp"

#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __shared__ static
#define __syncthreads() shim::block->barrier(__LINE__)
#define __shfl_down_sync(mask, value, distance) shim::shuffle_down<mask>(__LINE__, value, distance)
#define threadIdx (shim::Index{shim::block->thread_index()})
#define blockIdx (shim::Index{shim::block->block_index()})
#define memcpy __builtin_memcpy
#define frexp __builtin_frexp
#define ldexp __builtin_ldexp

// From the linker. Between them lie the statics without a value: shared memory, and `block`.
extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];

namespace shim {

struct Index {
  unsigned x;
};

ricci::test::IRunningBlock* block;

inline void start_block(ricci::test::IRunningBlock& next) {
  __builtin_memset(__bss_start, 0x7b, _end - __bss_start);
  block = &next;
}

template <unsigned mask, class T>
T shuffle_down(int line, T value, int distance) {
  static_assert(mask == 0xffffffffU, "only whole warps are emulated");
  long long bits = 0;
  memcpy(&bits, &value, sizeof(T));
  bits = block->shuffle_down(line, bits, distance);
  memcpy(&value, &bits, sizeof(T));
  return value;
}

template <auto kernel, class Arguments>
constexpr ricci::test::HostKernel describe(void (*)(Arguments)) {
  return {sizeof(Arguments), start_block,
          [](const void* arguments) { kernel(*(const Arguments*)arguments); }};
}

}  // namespace shim

// Threads take turns only where they wait.
inline long long atomicMax(long long* address, long long value) {
  const long long old = *address;
  *address = value > old ? value : old;
  return old;
}

// By bisection, since the C library has none.
inline double erfinv(double x) {
  const double size = __builtin_fabs(x);
  double low = 0;
  double high = size < 0.5 ? size : 6;
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    (size < 0.5 ? __builtin_erfl(middle) < size : __builtin_erfcl(middle) > 1 - size) ? low = middle
                                                                                      : high = middle;
  }
  return __builtin_copysign(size < 1 ? high : size == 1 ? __builtin_inf() : __builtin_nan(""), x);
}

#define UNARY(name)                \
  inline float name(float x) {     \
    return __builtin_##name##f(x); \
  }                                \
  inline double name(double x) {   \
    return __builtin_##name(x);    \
  }
#define BINARY(name)                       \
  inline float name(float x, float y) {    \
    return __builtin_##name##f(x, y);      \
  }                                        \
  inline double name(double x, double y) { \
    return __builtin_##name(x, y);         \
  }

// clang-format off
UNARY(fabs) UNARY(sqrt) UNARY(cbrt) UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(rint)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
BINARY(fmod) BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(copysign)
    // clang-format on
