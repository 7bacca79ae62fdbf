#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ricci/jit.hpp"

namespace ricci::repl {

using Seconds = std::chrono::duration<double>;

/// `NAME=TEXT`.
struct Binding {
  std::string name;
  std::string text;
};

/// What the command line asks for.
struct Options {
  std::optional<std::string> reply;  ///< The text of --help or --version, which is then all there is to do.
  std::optional<std::string> source;
  std::optional<std::string> script;  ///< A path, or `-` for standard input.
  std::vector<std::string> arguments;
  std::vector<Binding> inputs;  ///< One without a name stands for every entry of its file.
  std::vector<Binding> definitions;
  std::optional<std::string> output;
  bool json = false;
  bool check = false;
  bool sandbox = false;
  std::string device = "cpu";
  bool tf32 = false;
  unsigned threads = 0;
  Jit jit = Jit::automatic;
  std::optional<Seconds> timeout;
  std::optional<std::size_t> max_memory;
};

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws UsageError.
Options parse_options(int argc, const char* const* argv);

}  // namespace ricci::repl
