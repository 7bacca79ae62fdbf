#pragma once

#include <cstdint>

namespace ricci {

/// When kernels and scalar formulas are compiled to native code. Results do not depend on it.
enum class Jit : std::uint8_t {
  automatic,  ///< Kernels once they are hot, in the background; formulas at once. Never, without the module.
  off,
  always,  ///< Each before it first runs. It is an error if the module is missing.
};

}  // namespace ricci
