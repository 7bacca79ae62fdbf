#include "repl/prompt/history.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>
#include <fstream>

#include "repl/streams.hpp"

namespace ricci::repl {
namespace {

namespace fs = std::filesystem;

/// Only this much of the file's end is read, so that the prompt never takes long to appear.
constexpr std::streamoff max_loaded_bytes = 512 << 10;

/// XDG has a relative path ignored.
fs::path absolute_path_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? value : "";
}

std::string escaped(std::string_view entry) {
  std::string line;
  for (const char character : entry) {
    line += character == '\n' || character == '\\' ? "\\" : "";
    line += character == '\n' ? 'n' : character;
  }
  return line + '\n';
}

std::string unescaped(std::string_view line) {
  std::string entry;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const bool is_escape = line[index] == '\\' && index + 1 < line.size();
    index += is_escape ? 1 : 0;
    entry += is_escape && line[index] == 'n' ? '\n' : line[index];
  }
  return entry;
}

}  // namespace

HistoryFile::HistoryFile() {
  if (const fs::path state = absolute_path_in("XDG_STATE_HOME"); !state.empty()) {
    path_ = state / "ricci/history";
  } else if (const fs::path home = absolute_path_in("HOME"); !home.empty()) {
    path_ = home / ".local/state/ricci/history";
  }
}

std::vector<std::string> HistoryFile::load() const {
  std::error_code failure;
  const auto size = static_cast<std::streamoff>(fs::file_size(path_, failure));
  if (failure) {
    return {};
  }
  std::ifstream file(path_);
  std::string line;
  if (size > max_loaded_bytes) {
    std::getline(file.seekg(size - max_loaded_bytes), line);
  }
  std::deque<std::string> entries;
  while (std::getline(file, line)) {
    entries.push_back(unescaped(line));
    if (entries.size() > max_entries) {
      entries.pop_front();
    }
  }
  return {std::move_iterator(entries.begin()), std::move_iterator(entries.end())};
}

void HistoryFile::append(std::string_view entry) {
  if (path_.empty()) {
    return;
  }
  std::error_code ignored;  // Opening the file gives the reason.
  fs::create_directories(path_.parent_path(), ignored);
  const std::string line = escaped(entry);
  const int file =
      open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, S_IRUSR | S_IWUSR);
  if (file < 0 || write(file, line.data(), line.size()) < 0) {
    write_message(fmt::format("ricci: history is not kept: cannot write {}: {}\n", path_.string(),
                              std::generic_category().message(errno)));
    path_.clear();
  }
  if (file >= 0) {
    close(file);
  }
}

}  // namespace ricci::repl
