#pragma once

#include "algebra/allocator.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// Reads the samples as they are stored: uint8 or uint16, (H, W) for grey and else (H, W, C). A palette is
/// looked up, and grey of under 8 bits is scaled to 255.
Array read_png(InputFile& file, Allocator& allocator);

/// Writes a dense host array of uint8 or uint16, with 1 to 4 channels.
void write_png(OutputFile& file, const Array& array);

/// The bytes that `write_png` would write.
std::string encode_png(const Array& array, const std::stop_token& stop);

}  // namespace ricci::core
