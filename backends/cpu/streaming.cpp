#include "backends/cpu/streaming.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace ricci::core::cpu {

#ifdef __SSE2__
// NOLINTBEGIN(portability-simd-intrinsics): the standard library has no such store.

// An ordinary store would load its line after all, so unaligned ends are streamed by words where they can be.
void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(to);
  if ((address | bytes) % sizeof(int) != 0) {
    std::memcpy(to, from, bytes);
    return;
  }
  std::size_t done = 0;
  const auto stream_words = [&](std::size_t end) {
    for (int word = 0; done < end; done += sizeof(word)) {
      std::memcpy(&word, from + done, sizeof(word));
      _mm_stream_si32(reinterpret_cast<int*>(to + done), word);
    }
  };
  stream_words(std::min(bytes, -address % sizeof(__m128i)));
#pragma GCC unroll 4
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  stream_words(bytes);
}

void finish_streaming() {
  _mm_sfence();
}

// NOLINTEND(portability-simd-intrinsics)
#else

void stream_copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void finish_streaming() {}

#endif

}  // namespace ricci::core::cpu
