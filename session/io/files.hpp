#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "algebra/allocator.hpp"
#include "eval/files.hpp"
#include "session/io/entry.hpp"

// Arrays are in the host's memory. Those that are loaded may be strided, and those to be saved are dense.
// Every error names the file. A failed or cancelled save leaves the old file whole.

namespace ricci::core {

/// Reads the format that the path's extension names.
Contents load_file(const std::filesystem::path& path, const TableOptions& options, Allocator& allocator,
                   const std::stop_token& stop);

void save_file(const std::filesystem::path& path, const Contents& contents, const std::stop_token& stop);

/// Fails as `save_file` would, if the path has no known format, is a folder, or lies in none. Writes nothing.
void check_savable(const std::filesystem::path& path);

/// Whether the path's extension is that of a text table.
bool names_text_table(const std::filesystem::path& path);

/// The columns of a text table, which may have any extension but that of another format.
Entries load_columns(const std::filesystem::path& path, const TableOptions& options, Allocator& allocator,
                     const std::stop_token& stop);

Array load_raw_file(const std::filesystem::path& path, const RawLayout& layout, Allocator& allocator,
                    const std::stop_token& stop);

void save_raw_file(const std::filesystem::path& path, const Array& array, const std::stop_token& stop);

void save_bytes(const std::filesystem::path& path, std::string_view bytes, const std::stop_token& stop);

/// The bytes of a file, which may be a pipe. Fails with a limit error past `max_bytes`.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

/// Runs `action`, and puts the file's name in front of the cause of any failure.
template <class Action>
auto naming_the_file(std::string_view verb, const std::filesystem::path& path, const Action& action) {
  constexpr std::size_t longest_name_shown = 1024;
  const auto place = [&] {
    return fmt::format("cannot {} {}", verb, quote(path.native(), longest_name_shown));
  };
  return placing_errors(place, action);
}

}  // namespace ricci::core
