#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "ricci/error.hpp"

// What the program and the Python package share with the library. Any release may change it.
namespace ricci::detail {

/// As its enumerator is spelt.
RICCI_API std::string_view name_of(Error::Kind kind);

/// As errors give a size: `1.5 MiB`.
RICCI_API std::string bytes_text(std::size_t bytes);

/// Throws the Error that `Session::save` would, if the path has no known format, is a folder, or lies in
/// none.
RICCI_API void check_destination(const std::filesystem::path& path);

}  // namespace ricci::detail
