#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace ricci::test {

/// Polls `condition`. The limit only keeps a faulty program from hanging the tests.
template <class Condition>
void wait_until(Condition condition, const std::string& what) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting for " + what);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

/// The files that become the standard streams, relative to the working folder.
struct Streams {
  std::string input = "/dev/null";
  std::string output = "stdout";
  std::string errors = "stderr";
};

/// Environment variables, each as `NAME=VALUE`.
using Variables = std::vector<std::string>;

/// The `ricci` program, running in a session of its own. A terminal among its streams controls it.
class Process {
 public:
  Process(std::vector<std::string> arguments, const std::filesystem::path& folder, const Streams& streams,
          const Variables& variables = {}) {
    arguments.insert(arguments.begin(), RICCI_PROGRAM);
    std::vector<char*> words(arguments.size() + 1);
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      words[index] = arguments[index].data();
    }
    // The first of a name counts. The user's own history and settings stay out of it.
    Variables settings = variables;
    settings.insert(settings.end(),
                    {"HOME=" + folder.string(), "XDG_STATE_HOME=", "EDITRC=", "TERM=xterm", "NO_COLOR=1"});
    std::vector<char*> environment;
    std::ranges::transform(settings, std::back_inserter(environment),
                           [](std::string& text) { return text.data(); });
    for (char** inherited = environ; *inherited != nullptr; ++inherited) {
      environment.push_back(*inherited);
    }
    environment.push_back(nullptr);
    id_ = fork();
    if (id_ < 0) {
      throw std::runtime_error("cannot start a process");
    }
    if (id_ == 0) {
      constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC;
      if (setsid() >= 0 && chdir(folder.c_str()) == 0 && redirect(STDIN_FILENO, streams.input, O_RDONLY) &&
          redirect(STDOUT_FILENO, streams.output, writing) &&
          redirect(STDERR_FILENO, streams.errors, writing)) {
        execve(words.front(), words.data(), environment.data());
      }
      _exit(127);
    }
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (id_ > 0) {
      kill(id_, SIGKILL);
      waitpid(id_, nullptr, 0);
    }
  }

  void interrupt() const { kill(id_, SIGINT); }

  /// The exit status, or minus the signal that ended the program.
  int wait() {
    int status = 0;
    wait_until([&] { return waitpid(id_, &status, WNOHANG) == id_; }, "the program to end");
    id_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

 private:
  static bool redirect(int stream, const std::string& path, int flags) {
    return dup2(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR), stream) == stream;
  }

  pid_t id_ = 0;
};

/// The user's end of a pseudo-terminal.
class Terminal {
 public:
  Terminal() : descriptor_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) {
    if (descriptor_ < 0 || unlockpt(descriptor_) != 0) {
      throw std::runtime_error("cannot open a pseudo-terminal");
    }
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { close(descriptor_); }

  [[nodiscard]] Streams streams() const {
    const std::string device = ptsname(descriptor_);
    return {device, device, device};
  }

  void resize(unsigned short columns, unsigned short rows) const {
    const winsize size{rows, columns};
    ioctl(descriptor_, TIOCSWINSZ, &size);
  }

  void type(std::string_view keys) {
    wait_until(
        [&] {
          keys.remove_prefix(std::max<ssize_t>(0, write(descriptor_, keys.data(), keys.size())));
          read_more();
          return keys.empty();
        },
        "the keys to be taken");
  }

  /// What the screen shows, echo included, from the last call up to and with `text`.
  std::string read_through(const std::string& text) {
    try {
      wait_until([&] { return read_more().find(text) != std::string::npos; }, text);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(error.what() + (" after: " + unread_));
    }
    std::string shown = unread_.substr(0, unread_.find(text) + text.size());
    unread_.erase(0, shown.size());
    return shown;
  }

 private:
  const std::string& read_more() {
    std::array<char, 4096> buffer{};
    if (const ssize_t count = read(descriptor_, buffer.data(), buffer.size()); count > 0) {
      unread_.append(buffer.data(), count);
      std::erase(unread_, '\r');
    }
    return unread_;
  }

  int descriptor_;
  std::string unread_;
};

}  // namespace ricci::test
