#pragma once

#include "algebra/allocator.hpp"
#include "session/io/entry.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// Gives the tensors in the order of the header, and drops its metadata.
Entries read_safetensors(InputFile& file, Allocator& allocator);

/// Writes dense host arrays, each aligned to the size of its elements.
void write_safetensors(OutputFile& file, const Entries& entries);

}  // namespace ricci::core
