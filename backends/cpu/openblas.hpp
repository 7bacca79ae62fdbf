#pragma once

#include "algebra/shared_library.hpp"

namespace ricci::core::cpu {

/// OpenBLAS, set to one thread for the whole process: its own would change the bits, and cannot be stopped.
SharedLibrary open_openblas();

/// LAPACKE, calling that OpenBLAS.
SharedLibrary open_lapacke();

}  // namespace ricci::core::cpu
