#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "algebra/budget.hpp"

// Errors from this file and from the formats give the cause alone: files.cpp adds the file's name.

namespace ricci::core {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  /// Returns false, leaving the cause in `errno`, on failure.
  [[nodiscard]] bool open(const std::filesystem::path& path, int flags, mode_t mode = 0);

  /// Fails if the system reports an earlier write as lost.
  void close();

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

/// A file or pipe, read once from its start. Reading ends soon after a stop is requested.
class InputFile {
 public:
  InputFile(const std::filesystem::path& path, std::stop_token stop);

  /// The bytes still unread, if that is known.
  [[nodiscard]] std::optional<std::size_t> remaining() const { return remaining_; }

  /// Fills `buffer`, unless the file ends first, and gives the number of bytes read.
  std::size_t read(std::span<char> buffer);

  /// All the rest, counted by `charge`. Fails with a limit error past `max_bytes`.
  std::string read_rest(std::size_t max_bytes, Charge& charge);

 private:
  Descriptor descriptor_;
  std::stop_token stop_;
  std::optional<std::size_t> remaining_;
};

/// New contents for a path, which keeps its old ones until `commit`. A pipe or device is written directly.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, std::stop_token stop);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void create_temporary(mode_t mode);

  Descriptor descriptor_;
  std::stop_token stop_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty when there is none to remove.
  std::optional<mode_t> old_mode_;
};

}  // namespace ricci::core
