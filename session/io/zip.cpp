#include "session/io/zip.hpp"

#include <zip.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>

#include "algebra/shared_library.hpp"
#include "session/io/elements.hpp"
#include "session/io/entry.hpp"

namespace ricci::core {
namespace {

struct LibZip {
  SharedLibrary library{RICCI_LIBZIP, ".npz files need libzip"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define RICCI_BIND(name) decltype(&zip_##name) name = library.function<decltype(&zip_##name)>("zip_" #name)
  RICCI_BIND(close);
  RICCI_BIND(discard);
  RICCI_BIND(error_to_data);
  RICCI_BIND(fclose);
  RICCI_BIND(file_add);
  RICCI_BIND(file_get_error);
  RICCI_BIND(file_set_dostime);
  RICCI_BIND(fopen_index);
  RICCI_BIND(fread);
  RICCI_BIND(get_error);
  RICCI_BIND(get_num_entries);
  RICCI_BIND(open_from_source);
  RICCI_BIND(set_file_compression);
  RICCI_BIND(source_buffer_fragment);
  RICCI_BIND(source_free);
  RICCI_BIND(source_function_create);
  RICCI_BIND(source_seek_compute_offset);
  RICCI_BIND(stat_index);
#undef RICCI_BIND
};

const LibZip& libzip() {
  static const LibZip functions;
  return functions;
}

std::string describe(const zip_error_t& error) {
  switch (error.zip_err) {
    case ZIP_ER_NOZIP:
      return "it is not a zip archive, or is cut short: it lacks the directory at its end";
    case ZIP_ER_CRC:
      return "it is damaged: its CRC checksum is wrong";
    case ZIP_ER_ZLIB:
    case ZIP_ER_COMPRESSED_DATA:
      return "it is damaged: its compressed data is invalid";
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
      return "it is encrypted";
    case ZIP_ER_MULTIDISK:
      return "it is one part of a split archive";
    default:
      return fmt::format("the zip archive is damaged or inconsistent (libzip error {})", error.zip_err);
  }
}

}  // namespace

/// Serves libzip's requests from one file, and keeps any exception until libzip has returned.
class ZipChannel {
 public:
  explicit ZipChannel(InputFile& file) : input_(&file), size_(file.remaining().value_or(0)) {}
  explicit ZipChannel(OutputFile& file) : output_(&file) {}

  zip* open(int flags) {
    zip_error_t error{};
    zip_source_t* source = libzip().source_function_create(callback, this, &error);
    zip* archive = source != nullptr ? libzip().open_from_source(source, flags, &error) : nullptr;
    if (archive == nullptr) {
      libzip().source_free(source);
      fail_with(error);
    }
    return archive;
  }

  [[noreturn]] void fail_with(const zip_error_t& error) const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    if (error.zip_err == ZIP_ER_MEMORY) {
      fail(ErrorKind::limit, "out of memory: the machine has no room for the zip archive's directory");
    }
    fail(ErrorKind::file, "{}", describe(error));
  }

 private:
  static zip_int64_t callback(void* self, void* data, zip_uint64_t length,
                              zip_source_cmd_t command) noexcept {
    auto& channel = *static_cast<ZipChannel*>(self);
    try {
      return channel.serve(command, {static_cast<char*>(data), length});
    } catch (...) {
      channel.failure_ = std::current_exception();
      channel.error_.zip_err = ZIP_ER_READ;
      return -1;
    }
  }

  zip_int64_t serve(zip_source_cmd_t command, std::span<char> data) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return input_ != nullptr ? ZIP_SOURCE_SUPPORTS_SEEKABLE : ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT: {
        auto& status = *reinterpret_cast<zip_stat_t*>(data.data());
        status.size = size_;
        status.valid |= ZIP_STAT_SIZE;
        return sizeof status;
      }
      case ZIP_SOURCE_READ:
        return advance(input_ != nullptr ? input_->read(data) : 0);
      case ZIP_SOURCE_WRITE:
        output_->write({data.data(), data.size()});
        return advance(data.size());
      case ZIP_SOURCE_SEEK:
      case ZIP_SOURCE_SEEK_WRITE:
        return seek(data);
      case ZIP_SOURCE_TELL:
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(position_);
      case ZIP_SOURCE_ERROR:
        return libzip().error_to_data(&error_, data.data(), data.size());
      default:
        return 0;  // The file's owner opens, commits and closes it.
    }
  }

  zip_int64_t advance(std::size_t count) {
    position_ += count;
    size_ = std::max(size_, position_);
    return static_cast<zip_int64_t>(count);
  }

  zip_int64_t seek(std::span<char> request) {
    const zip_int64_t target =
        libzip().source_seek_compute_offset(position_, size_, request.data(), request.size(), &error_);
    if (target < 0) {
      return -1;
    }
    position_ = static_cast<std::size_t>(target);
    if (input_ != nullptr) {
      input_->seek(position_);
    } else {
      output_->seek(position_);
    }
    return 0;
  }

  InputFile* input_ = nullptr;
  OutputFile* output_ = nullptr;
  std::size_t size_ = 0;
  std::size_t position_ = 0;
  zip_error_t error_{};
  std::exception_ptr failure_;
};

namespace {

zip_stat_t status_of(zip* archive, std::size_t index, const ZipChannel& channel) {
  zip_stat_t status{};
  if (libzip().stat_index(archive, index, 0, &status) != 0) {
    channel.fail_with(*libzip().get_error(archive));
  }
  return status;
}

}  // namespace

void ZipDeleter::operator()(zip* archive) const {
  libzip().discard(archive);
}

void ZipDeleter::operator()(zip_file* member) const {
  libzip().fclose(member);
}

ZipReader::ZipReader(InputFile& file) : channel_(std::make_unique<ZipChannel>(file)) {
  const std::optional<std::size_t> file_bytes = file.remaining();
  if (!file_bytes) {
    fail(ErrorKind::file, "a zip archive is read from its end, so it must be a regular file");
  }
  if (*file_bytes == 0) {
    fail(ErrorKind::file, "it is empty");
  }
  archive_.reset(channel_->open(ZIP_RDONLY));
  check_sizes(*file_bytes, file.stop());
}

ZipReader::~ZipReader() = default;

std::size_t ZipReader::count() const {
  return static_cast<std::size_t>(libzip().get_num_entries(archive_.get(), 0));
}

ZipMember ZipReader::member(std::size_t index) const {
  const zip_stat_t status = status_of(archive_.get(), index, *channel_);
  return {status.name, status.size};
}

void ZipReader::check_sizes(std::size_t file_bytes, const std::stop_token& stop) const {
  std::size_t unclaimed = file_bytes;
  for (std::size_t index = 0; index < count(); ++index) {
    throw_if_stopped(stop);
    const zip_stat_t status = status_of(archive_.get(), index, *channel_);
    naming_the_entry(status.name, [&] {
      if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
        fail(ErrorKind::file, "it is compressed by method {}, and only deflate is known", status.comp_method);
      }
      if (status.comp_size > unclaimed) {
        fail(ErrorKind::file, "it claims {} bytes, which overlap other entries or pass the end of the file",
             status.comp_size);
      }
      if (status.size > status.comp_size * (status.comp_method == ZIP_CM_STORE ? 1 : max_inflation)) {
        fail(ErrorKind::file, "it claims {} bytes, more than the {} stored could hold", status.size,
             status.comp_size);
      }
    });
    unclaimed -= status.comp_size;
  }
}

ZipStream::ZipStream(const ZipReader& reader, std::size_t index)
    : channel_(*reader.channel_),
      remaining_(reader.member(index).size),
      member_(libzip().fopen_index(reader.archive_.get(), index, 0)) {
  if (!member_) {
    channel_.fail_with(*libzip().get_error(reader.archive_.get()));
  }
}

std::size_t ZipStream::read(std::span<char> buffer) {
  const std::size_t count = inflate(buffer.first(std::min(buffer.size(), remaining_)));
  remaining_ -= count;
  return count;
}

void ZipStream::finish() {
  // libzip compares the checksum when a read meets the end.
  std::array<char, 1> beyond{};
  if (inflate(beyond) != 0 || remaining_ != 0) {
    fail(ErrorKind::file, "it is damaged: its length is not what its headers say");
  }
}

std::size_t ZipStream::inflate(std::span<char> buffer) {
  std::size_t filled = 0;
  // A read that meets an error gives the bytes before it, and leaves the error to the next.
  while (filled < buffer.size()) {
    const zip_int64_t count = libzip().fread(member_.get(), buffer.data() + filled, buffer.size() - filled);
    if (count < 0) {
      channel_.fail_with(*libzip().file_get_error(member_.get()));
    }
    if (count == 0) {
      break;
    }
    filled += static_cast<std::size_t>(count);
  }
  return filled;
}

ZipWriter::ZipWriter(OutputFile& file)
    : file_(file),
      channel_(std::make_unique<ZipChannel>(file)),
      archive_(channel_->open(ZIP_CREATE | ZIP_TRUNCATE)) {}

ZipWriter::~ZipWriter() = default;

void ZipWriter::add(const std::string& name, std::string_view head, std::string_view body) {
  constexpr zip_uint16_t first_of_january_1980 = 0x21;
  const auto is_control = [](char byte) {
    return static_cast<unsigned char>(byte) < ' ' && !is_blank(byte) && !is_line_end(byte);
  };
  if (name.size() > std::numeric_limits<zip_uint16_t>::max() || std::ranges::any_of(name, is_control)) {
    fail(ErrorKind::value,
         "a name in a zip archive has under 64 KiB and no control characters; change the key");
  }
  const auto fragment = [](std::string_view bytes) {
    return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())),
                                 bytes.size()};
  };
  const std::array fragments{fragment(head), fragment(body)};
  zip* archive = archive_.get();
  zip_source_t* source = libzip().source_buffer_fragment(archive, fragments.data(), body.empty() ? 1 : 2, 0);
  const zip_int64_t index =
      source != nullptr ? libzip().file_add(archive, name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
  if (index < 0) {
    libzip().source_free(source);
  }
  if (index < 0 || libzip().set_file_compression(archive, index, ZIP_CM_STORE, 0) != 0 ||
      libzip().file_set_dostime(archive, index, 0, first_of_january_1980, 0) != 0) {
    channel_->fail_with(*libzip().get_error(archive));
  }
}

void ZipWriter::finish() {
  if (libzip().get_num_entries(archive_.get(), 0) == 0) {
    // libzip writes nothing for an empty archive, which is the end record alone.
    constexpr std::array<char, 22> end_record{'P', 'K', 5, 6};
    file_.write({end_record.data(), end_record.size()});
    return;
  }
  if (libzip().close(archive_.get()) != 0) {
    channel_->fail_with(*libzip().get_error(archive_.get()));
  }
  static_cast<void>(archive_.release());  // Closing has freed it.
}

}  // namespace ricci::core
