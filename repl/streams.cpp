#include "repl/streams.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "ricci/error.hpp"

namespace ricci::repl {
namespace {

constexpr int forever = -1;

[[noreturn]] void fail_with_errno(std::string_view action) {
  throw Error(Error::Kind::file,
              fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

bool wait_until_ready(int descriptor, short event, int milliseconds) {
  pollfd request{descriptor, event, 0};
  return poll(&request, 1, milliseconds) > 0;
}

/// Whether a failed read or write is worth another try. The parent may have made the stream non-blocking.
bool can_retry(int descriptor, short event) {
  return errno == EINTR || (errno == EAGAIN && wait_until_ready(descriptor, event, forever));
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    if (const ssize_t count = write(descriptor, text.data(), text.size()); count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
    } else if (!can_retry(descriptor, POLLOUT)) {
      return false;
    }
  }
  return true;
}

}  // namespace

void write_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) {
    fail_with_errno("write to standard output");
  }
}

void write_message(std::string_view text) noexcept {
  write_all(STDERR_FILENO, text);
}

bool read_more_input(std::string& text) {
  std::array<char, 16384> buffer{};
  while (true) {
    if (const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size()); count >= 0) {
      text.append(buffer.data(), static_cast<std::size_t>(count));
      return count > 0;
    }
    if (!can_retry(STDIN_FILENO, POLLIN)) {
      fail_with_errno("read standard input");
    }
  }
}

bool input_is_ready() {
  return wait_until_ready(STDIN_FILENO, POLLIN, 0);
}

std::string read_input() {
  constexpr std::size_t max_mebibytes = 64;
  std::string text;
  while (read_more_input(text)) {
    if (text.size() > max_mebibytes << 20) {
      throw Error(Error::Kind::limit,
                  fmt::format("standard input is larger than the limit of {} MiB of source", max_mebibytes));
    }
  }
  return text;
}

}  // namespace ricci::repl
