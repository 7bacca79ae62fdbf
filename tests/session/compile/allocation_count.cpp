#include "tests/session/compile/allocation_count.hpp"

#include <dlfcn.h>

#include <new>

namespace {

std::size_t& count() {
  thread_local std::size_t calls = 0;
  return calls;
}

std::size_t& doomed() {
  thread_local std::size_t number = 0;
  return number;
}

}  // namespace

std::size_t ricci::test::allocations_on_this_thread() {
  return count();
}

void ricci::test::fail_allocation_on_this_thread(std::size_t number) {
  doomed() = number;
}

// It passes each call on to the one that it hides, which may be a sanitizer's, so `delete` stays as it is.
void* operator new(std::size_t bytes) {  // NOLINT(misc-new-delete-overloads)
  static const auto hidden = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
  if (++count() == doomed()) {
    throw std::bad_alloc();
  }
  return hidden(bytes);
}
