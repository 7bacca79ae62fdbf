#pragma once

#include <cstdint>

namespace ricci {

/// The type of a tensor's elements. The enumerators' numeric values may change between releases.
enum class DType : std::uint8_t { bool_, int64, float32, float64 };

}  // namespace ricci
