#include "session/io/file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

#include "algebra/error.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

namespace fs = std::filesystem;

/// How much is moved between two looks at the stop token.
constexpr std::size_t chunk_bytes = std::size_t{4} << 20;

/// And how long a pipe is waited for.
constexpr int patience_ms = 20;

/// Waits until the descriptor is ready for `event`, then gives the bytes that `transfer` moves.
template <class Transfer>
std::size_t when_ready(const Descriptor& descriptor, short event, const std::stop_token& stop,
                       Transfer transfer) {
  while (true) {
    throw_if_stopped(stop);
    pollfd request{descriptor.get(), event, 0};
    if (poll(&request, 1, patience_ms) <= 0) {
      continue;
    }
    if (const ssize_t count = transfer(); count >= 0) {
      return static_cast<std::size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) {
      fail_with_errno();
    }
  }
}

/// The end of a chain of symbolic links, which need not exist. The chain must not be a loop.
fs::path follow_links(fs::path path) {
  while (true) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) {
      return path;
    }
    path = path.parent_path() / next;
  }
}

}  // namespace

void fail_with_errno() {
  std::string cause = std::generic_category().message(errno);
  cause.front() = to_lower(cause.front());
  fail(ErrorKind::file, "{}", cause);
}

void check_name(const fs::path& path) {
  if (path.native().find('\0') != std::string::npos) {
    fail(ErrorKind::file, "a file's name cannot hold a zero byte");
  }
}

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    ::close(number_);
  }
}

bool Descriptor::open(const fs::path& path, int flags, mode_t mode) {
  // Without O_NONBLOCK a named pipe would wait for its other end, deaf to any stop request.
  number_ = ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, mode);
  return number_ >= 0;
}

void Descriptor::close() {
  if (::close(std::exchange(number_, -1)) != 0) {
    fail_with_errno();
  }
}

void Descriptor::seek(std::size_t position) const {
  if (lseek(number_, static_cast<off_t>(position), SEEK_SET) < 0) {
    fail_with_errno();
  }
}

std::string IByteSource::read_up_to(std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(read(bytes));
  return bytes;
}

InputFile::InputFile(const fs::path& path, std::stop_token stop) : stop_(std::move(stop)) {
  check_name(path);
  struct stat status {};
  if (!descriptor_.open(path, O_RDONLY) || fstat(descriptor_.get(), &status) != 0) {
    fail_with_errno();
  }
  if (S_ISREG(status.st_mode)) {
    size_ = static_cast<std::size_t>(status.st_size);
    modified_ = status.st_mtim;
  }
}

std::optional<std::size_t> InputFile::remaining() const {
  return size_ ? std::optional(*size_ - std::min(*size_, position_)) : std::nullopt;
}

std::size_t InputFile::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::size_t count = when_ready(descriptor_, POLLIN, stop_, [&] {
      return ::read(descriptor_.get(), buffer.data() + filled, std::min(chunk_bytes, buffer.size() - filled));
    });
    if (count == 0) {
      break;
    }
    filled += count;
  }
  position_ += filled;
  return filled;
}

void InputFile::read_unchanged(std::size_t position, std::span<char> buffer) const {
  const ssize_t count = pread(descriptor_.get(), buffer.data(), buffer.size(), static_cast<off_t>(position));
  struct stat status {};
  if (count < 0 || fstat(descriptor_.get(), &status) != 0) {
    fail_with_errno();
  }
  if (count != std::ssize(buffer) || status.st_mtim.tv_sec != modified_.tv_sec ||
      status.st_mtim.tv_nsec != modified_.tv_nsec) {
    fail(ErrorKind::file, "it has changed since it was loaded");
  }
}

void InputFile::seek(std::size_t position) {
  if (size_ || position < position_) {
    descriptor_.seek(position);
    position_ = position;
  }
  while (position_ < position && !read_up_to(std::min(chunk_bytes, position - position_)).empty()) {
  }
}

PaddedText InputFile::read_rest(Allocator& allocator, std::size_t max_bytes) {
  constexpr std::size_t first_guess = 4096;
  PaddedText read_so_far;
  while (read_so_far.text.size() + remaining().value_or(0) <= max_bytes) {
    const std::size_t filled = read_so_far.text.size();
    // One byte more than expected, so that the end shows as a short read.
    const std::size_t capacity =
        std::min(filled + std::max(remaining().value_or(first_guess), filled), max_bytes) + 1;
    Array memory =
        allocator.allocate(DType::uint8, {static_cast<std::int64_t>(capacity + PaddedText::padding)});
    char* bytes = memory.elements<char>();
    for (std::size_t copied = 0; copied < filled; copied += chunk_bytes) {
      throw_if_stopped(stop_);
      read_so_far.text.copy(bytes + copied, chunk_bytes, copied);
    }
    const std::size_t size = filled + read({bytes + filled, capacity - filled});
    std::fill_n(bytes + size, PaddedText::padding, '\0');
    read_so_far = {{bytes, size}, std::move(memory)};
    if (size < capacity) {
      return read_so_far;
    }
  }
  fail(ErrorKind::limit, "it is larger than the limit of {}", format_bytes(max_bytes));
}

OutputFile::OutputFile(const fs::path& path, std::stop_token stop) : stop_(std::move(stop)) {
  check_name(path);
  struct stat status {};
  const bool exists = stat(path.c_str(), &status) == 0;
  // A rename would replace even a file that is protected from writing.
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) {
    fail_with_errno();
  }
  if (exists && !S_ISREG(status.st_mode)) {
    while (!descriptor_.open(path, O_WRONLY)) {
      const bool lacks_reader = errno == ENXIO && S_ISFIFO(status.st_mode);
      if (!lacks_reader) {
        fail_with_errno();
      }
      throw_if_stopped(stop_);
      std::this_thread::sleep_for(std::chrono::milliseconds(patience_ms));
    }
    return;
  }
  if (exists) {
    old_mode_ = status.st_mode & ACCESSPERMS;
  }
  target_ = follow_links(path);
  create_temporary(old_mode_.value_or(DEFFILEMODE));
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) {
    unlink(temporary_.c_str());
  }
}

void OutputFile::create_temporary(mode_t mode) {
  for (unsigned attempt = 0;; ++attempt) {
    fs::path candidate = target_.parent_path() / fmt::format(".ricci-{}-{}.tmp", getpid(), attempt);
    if (descriptor_.open(candidate, O_WRONLY | O_CREAT | O_EXCL, mode)) {
      temporary_ = std::move(candidate);
      return;
    }
    if (errno != EEXIST) {
      fail_with_errno();
    }
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(when_ready(descriptor_, POLLOUT, stop_, [&] {
      return ::write(descriptor_.get(), bytes.data(), std::min(chunk_bytes, bytes.size()));
    }));
  }
}

void OutputFile::seek(std::size_t position) {
  descriptor_.seek(position);
}

void OutputFile::commit() {
  throw_if_stopped(stop_);
  if (old_mode_) {
    fchmod(descriptor_.get(), *old_mode_);  // Restores what the umask took, where the file system has modes.
  }
  descriptor_.close();
  if (!temporary_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_with_errno();
  }
  temporary_.clear();
}

}  // namespace ricci::core
