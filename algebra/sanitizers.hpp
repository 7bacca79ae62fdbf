#pragma once

#include <cstddef>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define RICCI_ASAN
#include <sanitizer/asan_interface.h>
#elif __has_feature(thread_sanitizer)
#define RICCI_TSAN
#include <sanitizer/tsan_interface.h>
#endif
#endif

// What the sanitizers cannot see for themselves. In any other build these do nothing.
namespace ricci::core::sanitizers {

#ifdef RICCI_ASAN
inline constexpr bool watch_addresses = true;
#else
inline constexpr bool watch_addresses = false;
#endif

/// Makes any access to the bytes an error, until they are allowed again.
inline void forbid([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef RICCI_ASAN
  __asan_poison_memory_region(data, bytes);
#endif
}

inline void allow([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef RICCI_ASAN
  __asan_unpoison_memory_region(data, bytes);
#endif
}

/// An order between threads that an uninstrumented library ensures.
struct Handover {
  void give() {
#ifdef RICCI_TSAN
    __tsan_release(this);
#endif
  }

  void take() {
#ifdef RICCI_TSAN
    __tsan_acquire(this);
#endif
  }
};

}  // namespace ricci::core::sanitizers
