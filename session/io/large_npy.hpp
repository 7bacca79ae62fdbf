#pragma once

#include <filesystem>
#include <stop_token>

#include "expr/graph.hpp"

namespace ricci::core {

/// A tensor on the host whose elements stay in the file, if that is a whole .npy file with more than `room`
/// bytes of them. Else null.
NodePtr open_large_npy(const std::filesystem::path& path, std::size_t room, const std::stop_token& stop);

}  // namespace ricci::core
