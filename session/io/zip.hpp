#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "session/io/file.hpp"

struct zip;
struct zip_file;

// libzip, which is opened on first need, over files that can be stopped and are replaced atomically.

namespace ricci::core {

class ZipChannel;

struct ZipDeleter {
  void operator()(zip* archive) const;
  void operator()(zip_file* member) const;
};

/// What the directory of an archive says of one file in it.
struct ZipMember {
  std::string_view name;  ///< Lives as long as the reader.
  std::size_t size;
};

class ZipReader {
 public:
  /// Fails if the directory claims more than the file could hold.
  explicit ZipReader(InputFile& file);
  ~ZipReader();

  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] ZipMember member(std::size_t index) const;

 private:
  friend class ZipStream;

  void check_sizes(std::size_t file_bytes, const std::stop_token& stop) const;

  std::unique_ptr<ZipChannel> channel_;
  std::unique_ptr<zip, ZipDeleter> archive_;
};

/// The bytes of one member.
class ZipStream final : public IByteSource {
 public:
  ZipStream(const ZipReader& reader, std::size_t index);

  [[nodiscard]] std::optional<std::size_t> remaining() const override { return remaining_; }
  std::size_t read(std::span<char> buffer) override;

  /// Fails unless all has been read, and its checksum is right.
  void finish();

 private:
  std::size_t inflate(std::span<char> buffer);

  ZipChannel& channel_;
  std::size_t remaining_;
  std::unique_ptr<zip_file, ZipDeleter> member_;
};

/// Stores members without compression. The same members give the same bytes.
class ZipWriter {
 public:
  explicit ZipWriter(OutputFile& file);
  ~ZipWriter();

  /// A member that holds `head` and then `body`. Both must live until `finish`.
  void add(const std::string& name, std::string_view head, std::string_view body);

  void finish();

 private:
  OutputFile& file_;
  std::unique_ptr<ZipChannel> channel_;
  std::unique_ptr<zip, ZipDeleter> archive_;
};

}  // namespace ricci::core
