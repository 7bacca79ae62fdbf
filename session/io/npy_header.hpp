#pragma once

#include <string>
#include <string_view>

#include "algebra/dtype.hpp"
#include "algebra/shape.hpp"

namespace ricci::core {

/// What the Python dict at the start of an .npy file says.
struct NpyHeader {
  DType dtype = DType::float64;
  Shape shape;
  bool fortran_order = false;
  std::size_t swapped_bytes = 1;  ///< Each run of this many bytes is stored in reverse.
};

NpyHeader parse_npy_header(std::string_view text);

/// The dict for a dense array in the machine's byte order.
std::string format_npy_header(DType dtype, const Shape& shape);

}  // namespace ricci::core
