#pragma once

#include <cstddef>
#include <ctime>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "algebra/allocator.hpp"

// Errors from this file and from the formats give the cause alone: files.cpp adds the file's name.

namespace ricci::core {

/// A file error with the system's words for `errno`.
[[noreturn]] void fail_with_errno();

/// Fails unless a file could have that name.
void check_name(const std::filesystem::path& path);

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

  void seek(std::size_t position) const;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

/// Bytes that are read in order. Reading ends soon after a stop is requested.
class IByteSource {
 public:
  virtual ~IByteSource() = default;

  /// The bytes still unread, if that is known.
  [[nodiscard]] virtual std::optional<std::size_t> remaining() const = 0;

  /// Fills `buffer`, unless the bytes end first, and gives the number read.
  virtual std::size_t read(std::span<char> buffer) = 0;

  std::string read_up_to(std::size_t count);
};

/// The bytes of a file, followed by zeros, so that a parser may look ahead without a check.
struct PaddedText {
  static constexpr std::size_t padding = 8;

  std::string_view text;
  Array memory;
};

/// A file or pipe.
class InputFile final : public IByteSource {
 public:
  InputFile(const std::filesystem::path& path, std::stop_token stop);

  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  [[nodiscard]] std::optional<std::size_t> remaining() const override;
  std::size_t read(std::span<char> buffer) override;

  [[nodiscard]] std::size_t position() const { return position_; }

  /// Of a regular file, on any thread, and without moving on. Fails if it has changed since it was opened.
  void read_unchanged(std::size_t position, std::span<char> buffer) const;

  /// Goes on from `position`. A pipe can only go forwards.
  void seek(std::size_t position);

  /// All the rest. Fails with a limit error past `max_bytes`.
  PaddedText read_rest(Allocator& allocator,
                       std::size_t max_bytes = std::numeric_limits<std::ptrdiff_t>::max());

 private:
  Descriptor descriptor_;
  std::stop_token stop_;
  std::optional<std::size_t> size_;  // Unknown for a pipe.
  std::timespec modified_{};
  std::size_t position_ = 0;
};

/// New contents for a path, which keeps its old ones until `commit`. A pipe or device is written directly.
class OutputFile {
 public:
  OutputFile(const std::filesystem::path& path, std::stop_token stop);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  void write(std::string_view bytes);

  /// Goes on from `position`. Fails on a pipe.
  void seek(std::size_t position);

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
