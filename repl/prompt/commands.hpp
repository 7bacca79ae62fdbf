#pragma once

#include <span>
#include <string_view>

#include "repl/runner.hpp"

namespace ricci::repl {

/// What an input at the prompt acts on.
struct Desk {
  /// Shows a value, unless it is None, and makes it `ans`.
  void show(const Value& value);

  Runner& runner;
  std::stop_token stop;
  bool leaves = false;
};

inline constexpr const char* input_name = "<input>";

struct Command {
  std::string_view name;
  std::string_view argument;  ///< For the help: empty, `FILE`, or `[NAME]` if it may be left out.
  std::string_view help;
  void (*run)(Desk& desk, const std::string& argument);
};

std::span<const Command> commands();

/// The only one that starts so, or null.
const Command* find_command(std::string_view start);

/// A path with the home folder for its `~/`, as a shell would have it.
std::string with_home(std::string_view path);

/// Runs an input that starts with a colon.
void run_command(Desk& desk, std::string_view input);

}  // namespace ricci::repl
