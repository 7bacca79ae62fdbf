#pragma once

#include "algebra/allocator.hpp"
#include "session/io/entry.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// Reads a zip archive of .npy files, as `numpy.savez` and `numpy.savez_compressed` write.
Entries read_npz(InputFile& file, Allocator& allocator);

/// Writes dense host arrays as `numpy.savez` does.
void write_npz(OutputFile& file, const Entries& entries);

}  // namespace ricci::core
