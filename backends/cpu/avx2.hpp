#pragma once

#include <cstdint>

// For the kernels that are written for AVX2's registers. Such a function is called only if `has_avx2`.
#ifdef __x86_64__
#define RICCI_AVX2 [[gnu::target("avx2,fma")]]
#else
#define RICCI_AVX2
#endif

namespace ricci::core::cpu {

inline constexpr std::int64_t avx2_bytes = 32;

inline bool has_avx2() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

}  // namespace ricci::core::cpu
