#pragma once

#include "algebra/allocator.hpp"
#include "session/io/file.hpp"
#include "session/io/npy_header.hpp"

namespace ricci::core {

NpyHeader read_npy_header(IByteSource& file);

/// Reads NumPy's format, versions 1 to 3. A file in Fortran order gives a strided array.
Array read_npy(IByteSource& file, Allocator& allocator);

/// What stands before the elements of a dense array.
std::string npy_preamble(const Array& array);

/// Writes a dense host array as version 1.
void write_npy(OutputFile& file, const Array& array);

}  // namespace ricci::core
