#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ricci::repl {

/// Past inputs, one to a line of a file, with `\n` for a line break and `\\` for a backslash. Each is
/// appended as it is entered, so prompts that run side by side lose none of one another's.
class HistoryFile {
 public:
  static constexpr std::size_t max_entries = 5'000;

  /// `ricci/history` under XDG's state folder.
  HistoryFile();

  /// The newest entries, oldest first.
  [[nodiscard]] std::vector<std::string> load() const;

  /// If the file cannot be written, it says so once and keeps no more.
  void append(std::string_view entry);

 private:
  std::filesystem::path path_;  // Empty if there is none.
};

}  // namespace ricci::repl
