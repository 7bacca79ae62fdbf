#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>

#include "algebra/allocator.hpp"
#include "eval/table_options.hpp"

namespace ricci::core {

/// Reads a tensor, in the format that the path's extension names, into host memory. It may be strided.
Array load_array(const std::filesystem::path& path, const TableOptions& options, Allocator& allocator,
                 const std::stop_token& stop);

/// Writes a dense host array. A failed or cancelled save leaves the old file whole.
void save_array(const std::filesystem::path& path, const Array& array, const std::stop_token& stop);

/// The bytes of a file, which may be a pipe. Fails with a limit error past `max_bytes`.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

}  // namespace ricci::core
