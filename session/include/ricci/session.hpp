#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "ricci/error.hpp"
#include "ricci/tensor.hpp"
#include "ricci/value.hpp"

namespace ricci {

struct SessionOptions {
  /// Threads that kernels may use; 0 for one on each core. Results do not depend on it.
  unsigned threads = 0;

  /// Bytes that the session's values may hold; by default, the machine's memory.
  std::optional<std::size_t> max_memory;

  /// Whether programs may use `import` and the functions that load and save files.
  bool allow_files = false;

  /// Receives what programs print; by default it goes to standard output.
  std::function<void(std::string_view)> print;

  /// Where new tensors are made: `cpu`, `cuda` or `cuda:N`.
  std::string device = "cpu";

  /// Whether float32 products on a GPU may round their operands to TensorFloat-32, which is several times as
  /// fast.
  bool allow_tf32 = false;
};

/// Source text, and what errors call it.
struct Script {
  std::string name;
  std::string text;
  std::filesystem::path folder;  ///< Where its imports are looked for; empty for the working directory.

  /// Whether the caller throws the last value away. A last line that starts with a sign is then an error, as
  /// any other such line is, since it was meant to continue the one before.
  bool value_unused = false;

  /// Throws Error if the file cannot be read or is past the limit on source size.
  static Script read(const std::filesystem::path& path);
};

/// Variables, and the means to evaluate programs over them. Use a Session from one thread at a time.
/// Every failure is an Error, after which the Session is usable and each variable wholly old or wholly new.
class Session {
 public:
  /// Throws Error: of kind `value` if the options' device is no device's name, of kind `device` if it is
  /// missing.
  explicit Session(SessionOptions options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;
  ~Session();

  void set(std::string_view name, const Tensor& tensor);
  void set(std::string_view name, const Value& value);
  void set(std::string_view name, std::string_view text);
  void set(std::string_view name, const std::vector<std::string>& texts);  ///< As a tuple of strings.

  /// Binds a plain number.
  template <class Number>
  requires std::is_arithmetic_v<Number>
  void set(std::string_view name, Number number) {
    if constexpr (std::same_as<Number, bool>) {
      set_bool(name, number);
    } else if constexpr (std::floating_point<Number>) {
      set_real(name, static_cast<double>(number));
    } else {
      set_integer(name, std::to_string(number));
    }
  }

  /// Runs a program and gives its last value. Throws Cancelled soon after a stop is requested.
  Value eval(std::string_view source, const std::stop_token& stop = {});
  Value eval(Script script, const std::stop_token& stop = {});

  /// Parses a program and those it imports, and resolves their names. Runs nothing.
  void check(Script script, const std::stop_token& stop = {});

  /// The language's `load` and `save` for the host, whatever `allow_files` says.
  Value load(const std::filesystem::path& path, const std::stop_token& stop = {});
  void save(const std::filesystem::path& path, const Value& value, const std::stop_token& stop = {});

  /// Binds a variable to each entry of an .npz or .safetensors file. Keys with dots make dicts, so that a
  /// program reads the entry `layer.w` by that name. Binds none if a key starts with no valid name.
  void load_variables(const std::filesystem::path& path, const std::stop_token& stop = {});

 private:
  void set_bool(std::string_view name, bool truth);
  void set_real(std::string_view name, double number);
  void set_integer(std::string_view name, const std::string& decimal);

  class State;
  std::unique_ptr<State> state_;
};

/// The library's version, as `MAJOR.MINOR.PATCH`.
std::string_view version();

}  // namespace ricci
