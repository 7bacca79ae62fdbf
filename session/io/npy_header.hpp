#pragma once

#include <string>
#include <string_view>

#include "session/io/elements.hpp"

namespace ricci::core {

/// What the Python dict at the start of an .npy file says.
struct NpyHeader : StoredElements {
  bool fortran_order = false;
};

NpyHeader parse_npy_header(std::string_view text);

/// The dict for a dense array in the machine's byte order.
std::string format_npy_header(DType dtype, const Shape& shape);

}  // namespace ricci::core
