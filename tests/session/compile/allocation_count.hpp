#pragma once

#include <cstddef>

namespace ricci::test {

/// How often this thread has called the plain `operator new`, which the test program replaces.
std::size_t allocations_on_this_thread();

/// Makes the call that brings that count to `number` throw std::bad_alloc. With 0, none does.
void fail_allocation_on_this_thread(std::size_t number);

}  // namespace ricci::test
