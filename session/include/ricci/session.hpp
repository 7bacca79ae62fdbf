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

#include "ricci/display.hpp"
#include "ricci/error.hpp"
#include "ricci/expression.hpp"
#include "ricci/formula.hpp"
#include "ricci/function.hpp"
#include "ricci/jit.hpp"
#include "ricci/limits.hpp"
#include "ricci/progress.hpp"
#include "ricci/tensor.hpp"
#include "ricci/value.hpp"
#include "ricci/variables.hpp"

namespace ricci {

namespace core {
class Engine;
}

struct SessionOptions {
  /// Threads that a kernel may use, and that run asynchronous programs; 0 for one on each core. Results do
  /// not depend on it.
  unsigned threads = 0;

  /// Bytes that the session's values may hold; by default, the machine's memory.
  std::optional<std::size_t> max_memory{};

  /// Whether programs may use `import` and the functions that load and save files.
  bool allow_files = false;

  /// Receives what programs print, from one thread at a time; by default it goes to standard output.
  std::function<void(std::string_view)> print{};

  /// Where new tensors are made: `cpu`, `cuda` or `cuda:N`.
  std::string device = "cpu";

  /// Whether float32 products on a GPU may round their operands to TensorFloat-32, which is several times as
  /// fast.
  bool allow_tf32 = false;

  /// Asked, on any thread, whenever a tensor or a picture is laid out for `print` or `Value::str`.
  std::function<Display()> display{};

  Jit jit = Jit::automatic;
};

/// A variable or a dict's entry, described for people.
struct VariableInfo {
  std::string name;
  std::string type;          ///< A tensor's dtype, or `int`, `str`, `tuple`, `formula`, `function` and so on.
  std::string shape;         ///< As it prints. A container or string has its length, and anything else none.
  std::string device;        ///< Of a tensor.
  std::size_t bytes = 0;     ///< Of the tensors and strings in it, as if all were computed.
  bool is_deferred = false;  ///< Whether any of those is not.
};

/// A callable that takes a `std::string_view`, or by default none.
class PrintHandler {
 public:
  using Callable = std::function<void(std::string_view)>;

  PrintHandler() = default;

  template <std::convertible_to<Callable> Given>
  PrintHandler(Given callable) : callable_(std::move(callable)) {}

  [[nodiscard]] const Callable& get() const { return callable_; }

 private:
  Callable callable_;
};

struct EvalOptions {
  detail::Field<std::stop_token> stop{};

  /// Past it the evaluation throws DeadlineExceeded. Time spent waiting for its turn counts.
  std::optional<Deadline> deadline{};

  /// The caller's own variables, which hide the Session's from the program, though not from the Session's
  /// functions. With any, even an empty Vars, the evaluation is *isolated*: what it assigns, imports or seeds
  /// ends with it.
  detail::Field<SharedVars> variables{};

  /// Receives what this evaluation prints, in place of the Session's.
  detail::Field<PrintHandler> print{};

  /// Is kept up to date while the evaluation runs. It need not outlive the call that is given it.
  const Progress* progress = nullptr;
};

/// Variables, and the means to evaluate programs over them. Every failure is an Error, after which the
/// Session is usable and each variable wholly old or wholly new.
///
/// Any number of threads may use a Session. An evaluation sees the variables as all earlier calls left them.
/// Isolated ones run side by side, and so do asynchronous ones that assign nothing; any other has the Session
/// to itself, and later ones wait for it. So a callback of an evaluation must not wait for another evaluation
/// on the same Session; `eval` throws there.
class RICCI_API Session {
 public:
  /// Throws Error: of kind `value` if the options' device is no device's name, of kind `device` if it is
  /// missing.
  explicit Session(SessionOptions options = {});
  Session(Session&& other) noexcept;
  Session& operator=(Session&& other) noexcept;

  /// Cancels the asynchronous evaluations, and waits for them.
  ~Session();

  // These never wait. A Tensor is shared, as by Input.
  void set(std::string_view name, const Tensor& tensor);
  void set(std::string_view name, const Value& value);
  void set(std::string_view name, std::string_view text);
  void set(std::string_view name, const std::vector<std::string>& texts);  ///< As a tuple of strings.

  template <class T>
  requires Numeric<T> || Text<T>
  void set(std::string_view name, const T& plain) {
    if constexpr (Text<T>) {
      set(name, std::string_view(plain));
    } else {
      set(name, Value(plain));
    }
  }

  /// Binds a function of the host's. `signature` is its name, or that with its parameters as a program would
  /// write them, so that calls can name them or leave them out: `price(symbol, days=0)`.
  void define(std::string_view signature, const Function& function);

  /// Throws Error if it is no program. Runs nothing, and resolves no name.
  [[nodiscard]] NodeExpr parse(const Code& code, const std::stop_token& stop = {}) const;

  /// Runs a program and gives its last value. Throws Cancelled soon after a stop is requested.
  Value eval(std::string_view source, const std::stop_token& stop = {});
  Value eval(Script script, const std::stop_token& stop = {});
  Value eval(const NodeExpr& node, const std::stop_token& stop = {});

  /// A template only so that `eval(source, {})` means the overloads above.
  template <class = void>
  Value eval(const Code& code, const EvalOptions& options) {
    return eval_with(code, options);
  }

  /// Evaluates on the Session's own threads, and returns at once. `done` is called once, on one of those: it
  /// must be quick, throw nothing, and not destroy the Session. <ricci/async.hpp> has this for Asio.
  void start(Code code, const EvalOptions& options, Completion<Value> done);

  /// A function of the named inputs. It keeps the Session's variables as they are now, and each call is
  /// isolated. Throws Error if the program uses an unknown name.
  [[nodiscard]] Formula compile(const Code& code, std::vector<std::string> names, const Limits& limits = {});

  /// Likewise for numbers: `compile<double(double, double)>("a * sin(b)", {"a", "b"})`.
  template <class Signature>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved from.
  [[nodiscard]] ScalarFormula<Signature> compile(const Code& code, std::vector<std::string> names,
                                                 const Limits& limits = {}) {
    return ScalarFormula<Signature>(
        compile_reals(code, std::move(names), ScalarFormula<Signature>::arity, limits));
  }

  /// Parses a program and those it imports, and resolves their names. Runs nothing.
  void check(Script script, const std::stop_token& stop = {});

  /// The language's `load` and `save` for the host, whatever `allow_files` says.
  Value load(const std::filesystem::path& path, const std::stop_token& stop = {});
  void save(const std::filesystem::path& path, const Value& value, const std::stop_token& stop = {});

  /// Binds a variable to each entry of an .npz or .safetensors file. Keys with dots make dicts, so that a
  /// program reads the entry `layer.w` by that name. Binds none if a key starts with no valid name.
  void load_variables(const std::filesystem::path& path, const std::stop_token& stop = {});

  /// The variables, by name; or the entries of the dict at a path such as `model.layer`, and none if there is
  /// no such dict. Nothing is computed.
  [[nodiscard]] std::vector<VariableInfo> variables(std::string_view dict = {},
                                                    const std::stop_token& stop = {});

  /// The functions, constants and dtypes that every program starts with, sorted.
  [[nodiscard]] std::vector<std::string> builtin_names() const;

  /// Where new tensors are made. A change waits for its turn, and moves no tensor; make compiled formulas and
  /// Workers after it. Throws Error as the constructor does.
  [[nodiscard]] std::string device() const;
  void set_device(std::string_view device);

  /// What the Session's values hold, with its Workers and the Values and Tensors that came from it.
  [[nodiscard]] MemoryUsage memory() const;

 private:
  friend struct core::Boundary;

  Value eval_with(const Code& code, const EvalOptions& options);
  detail::RealFormula compile_reals(const Code& code, std::vector<std::string> names, std::size_t arity,
                                    const Limits& limits);

  std::unique_ptr<core::Engine> engine_;
};

/// The library's version, as `MAJOR.MINOR.PATCH`.
RICCI_API std::string_view version();

}  // namespace ricci
