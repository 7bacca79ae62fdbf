#include "backends/cuda/disk_cache.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

namespace ricci::core::cuda {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".kernel";

std::string header_for(std::string_view key, std::string_view value) {
  boost::crc_32_type checksum;
  checksum.process_bytes(value.data(), value.size());
  return fmt::format("{:08x} {:016x}\n{}", checksum.checksum(), key.size(), key);
}

}  // namespace

fs::path DiskCache::default_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache == '/') {
    return fs::path(cache) / "ricci/cuda";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/ricci/cuda" : fs::path();
}

fs::path DiskCache::path_for(std::string_view key) const {
  return folder_ / fmt::format("{:016x}{}", std::hash<std::string_view>()(key), extension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  if (folder_.empty()) {
    return std::nullopt;
  }
  std::ostringstream contents;
  contents << std::ifstream(path_for(key), std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  std::string value = entry.substr(std::min(entry.size(), header_for(key, "").size()));
  return entry.starts_with(header_for(key, value)) ? std::optional(std::move(value)) : std::nullopt;
}

void DiskCache::store(std::string_view key, std::string_view value) {
  if (folder_.empty()) {
    return;
  }
  std::error_code failure;
  fs::create_directories(folder_, failure);
  std::string temporary = (folder_ / "partial-XXXXXX").string();
  const int file = mkstemp(temporary.data());
  if (file < 0) {
    return;
  }
  const std::string entry = header_for(key, value).append(value);
  const bool written = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !written || std::rename(temporary.c_str(), path_for(key).c_str()) != 0) {
    fs::remove(temporary, failure);
    return;
  }
  if (!bytes_ || (*bytes_ += entry.size()) > max_bytes_) {
    trim();
  }
}

void DiskCache::trim() {
  struct Entry {
    fs::file_time_type written;
    std::uintmax_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::uintmax_t total = 0;
  std::error_code failure;
  for (fs::directory_iterator file(folder_, failure); file != fs::directory_iterator();
       file.increment(failure)) {
    const std::uintmax_t bytes = file->file_size(failure);
    if (!failure && file->path().extension() == extension) {
      entries.push_back({file->last_write_time(failure), bytes, file->path()});
      total += bytes;
    }
  }
  // Down to half, so that the folder is listed seldom.
  const std::uintmax_t goal = total > max_bytes_ ? max_bytes_ / 2 : total;
  std::ranges::sort(entries, {}, &Entry::written);
  for (auto oldest = entries.begin(); total > goal; ++oldest) {
    fs::remove(oldest->path, failure);
    total -= oldest->bytes;
  }
  bytes_ = total;
}

}  // namespace ricci::core::cuda
