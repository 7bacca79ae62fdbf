#pragma once

#include <cstdint>

namespace ricci {

/// The type of a tensor's elements. The enumerators' numeric values may change between releases.
enum class DType : std::uint8_t {
  bool_,
  uint8,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

}  // namespace ricci
