#pragma once

#include <cstddef>

namespace ricci::test {

/// How often this thread has called the plain `operator new`, which the test program replaces.
std::size_t allocations_on_this_thread();

}  // namespace ricci::test
