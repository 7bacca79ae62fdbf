#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ricci::core::cuda {

/// Compiled kernels between runs, a file each. It only saves time, so whatever goes wrong is a miss.
/// An entry holds its whole key and a checksum, and appears by a rename, so processes may share the folder.
class DiskCache {
 public:
  /// An empty path caches nothing. Past `max_bytes`, the oldest entries are removed.
  explicit DiskCache(std::filesystem::path folder, std::uintmax_t max_bytes = std::uintmax_t{256} << 20)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  /// `ricci/cuda` under $XDG_CACHE_HOME, or else under ~/.cache.
  static std::filesystem::path default_folder();

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view value);

 private:
  [[nodiscard]] std::filesystem::path path_for(std::string_view key) const;
  void trim();

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
  std::optional<std::uintmax_t> bytes_;  // In the folder, as last counted plus what was stored since.
};

}  // namespace ricci::core::cuda
