#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "algebra/shape.hpp"
#include "session/io/file.hpp"

namespace ricci::core {

/// The one key of a header that names no tensor.
inline constexpr std::string_view metadata_key = "__metadata__";

/// What the JSON at the start of a .safetensors file says of one tensor. Offsets count from the header's end.
struct TensorRecord {
  std::string key;
  std::string dtype;
  Shape shape;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Reads the next `length` bytes as a header, counting the records by `charge`. No two have the same key.
std::vector<TensorRecord> parse_safetensors_header(InputFile& file, std::size_t length, Charge& charge);

std::string format_safetensors_header(std::span<const TensorRecord> records, const std::stop_token& stop);

}  // namespace ricci::core
