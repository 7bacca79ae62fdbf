#include "tests/session/compile/allocation_count.hpp"

#include <dlfcn.h>

namespace {

std::size_t& count() {
  thread_local std::size_t calls = 0;
  return calls;
}

}  // namespace

std::size_t ricci::test::allocations_on_this_thread() {
  return count();
}

// It passes each call on to the one that it hides, which may be a sanitizer's, so `delete` stays as it is.
void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
  static const auto hidden = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  ++count();
  return hidden(bytes);
}
