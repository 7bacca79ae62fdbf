#pragma once

#include <string>

#include "tests/backends/cuda/stand_in/running_block.hpp"

namespace ricci::test {

/// Builds CUDA C++ with the host's compiler, once for each source. A misaligned access in it traps.
const HostKernel& compile_for_host(const std::string& source);

}  // namespace ricci::test
