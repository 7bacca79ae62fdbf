#pragma once

#include <boost/algorithm/string/erase.hpp>

#include "tests/repl/program.hpp"

namespace ricci::test {

// The editor turns the marking of pastes on when it begins a line, and off when it has one.
inline const std::string line_begins = "\33[?2004h";
inline const std::string line_ends = "\33[?2004l";

/// Someone at the prompt.
class User {
 public:
  explicit User(const TemporaryFolder& folder, const Words& arguments = {}, const Variables& variables = {})
      : process(arguments, folder.path(), terminal.streams(), variables) {
    await_prompt();
  }

  /// All that is shown between the end of the line and the next prompt.
  std::string enter(const std::string& keys) {
    begin(keys);
    return await_prompt();
  }

  /// Without waiting for it to end.
  void begin(const std::string& keys) {
    terminal.type(keys + '\r');
    terminal.read_through(line_ends);
  }

  std::string await_prompt() {
    std::string shown = boost::erase_last_copy(terminal.read_through(line_begins), line_begins);
    prompt = terminal.read_through(" ");
    return shown;
  }

  Terminal terminal;
  Process process;
  std::string prompt;
};

}  // namespace ricci::test
