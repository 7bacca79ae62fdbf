#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "algebra/op.hpp"
#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// A built-in's parameters, read at compile time from text such as "x, axis=None, *, keepdims=False".
/// `*name` takes further positional arguments, `**name` further keywords. Defaults are only documentation:
/// the function sees None.
struct Signature {
  static constexpr std::size_t max_parameters = 8;

  consteval Signature(const char* written) : text(written) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::size_t comma = rest.find(", ");
      add(rest.substr(0, comma));
      rest.remove_prefix(comma == std::string_view::npos ? rest.size() : comma + 2);
    }
  }

  std::string_view text;
  std::array<std::string_view, max_parameters> names{};  ///< Without the starred ones.
  std::size_t count = 0;
  std::size_t required = 0;
  std::size_t positional = 0;
  bool more_positional = false;
  bool more_keywords = false;
  bool starred = false;

 private:
  consteval void add(std::string_view parameter) {
    if (parameter.starts_with("**")) {
      more_keywords = true;
    } else if (parameter.starts_with('*')) {
      starred = true;
      more_positional = parameter.size() > 1;
    } else {
      const std::size_t equals = parameter.find('=');
      names.at(count++) = parameter.substr(0, equals);
      required += equals == std::string_view::npos ? 1 : 0;
      positional += starred ? 0 : 1;
    }
  }
};

/// A call's arguments, matched to a Signature. It borrows them.
class Arguments {
 public:
  /// Fails, naming the function, on a missing, repeated, surplus or unknown argument.
  Arguments(const Builtin& builtin, std::span<const Value> positional, std::span<const Keyword> keywords);

  /// The argument for the parameter at `index` of Signature::names; None if it was left out.
  const Value& operator[](std::size_t index) const {
    return bound_[index] != nullptr ? *bound_[index] : none_;
  }

  /// Whether that argument was given, and is not None.
  [[nodiscard]] bool has(std::size_t index) const { return !(*this)[index].is<None>(); }

  [[nodiscard]] std::span<const Value> more_positional() const { return more_positional_; }

  /// Every keyword of the call, for a signature with `**`.
  [[nodiscard]] std::span<const Keyword> keywords() const { return keywords_; }

 private:
  std::array<const Value*, Signature::max_parameters> bound_{};
  std::span<const Value> more_positional_;
  std::span<const Keyword> keywords_;
  Value none_;
};

/// A function written in C++. A name that starts with `_` is visible only to the prelude.
struct Builtin {
  std::string_view name;
  Signature signature;
  std::string_view help;
  Value (*run)(Context& context, const Arguments& arguments);

  /// One line of Ricci. A comment after two spaces gives its value, as Ricci too; the tests compare them.
  std::string_view example;

  std::optional<Op> op;  ///< The element-wise operation that it is, if any.
};

// One table for each subject.
std::span<const Builtin> general_builtins();
std::span<const Builtin> runtime_builtins();
std::span<const Builtin> elementwise_builtins();
std::span<const Builtin> creation_builtins();
std::span<const Builtin> shape_builtins();
std::span<const Builtin> reduction_builtins();
std::span<const Builtin> file_builtins();
std::span<const Builtin> indexing_builtins();
std::span<const Builtin> sorting_builtins();
std::span<const Builtin> contraction_builtins();
std::span<const Builtin> algebra_builtins();
std::span<const Builtin> real_builtins();
std::span<const Builtin> linalg_builtins();
std::span<const Builtin> random_builtins();
std::span<const Builtin> network_builtins();
std::span<const Builtin> symbol_builtins();
std::span<const Builtin> transform_builtins();
std::span<const Builtin> picture_builtins();

inline bool is_listed(const Builtin& builtin, std::span<const Builtin> table) {
  return !std::less()(&builtin, table.data()) && std::less()(&builtin, table.data() + table.size());
}

/// The built-ins of one subject.
struct BuiltinTable {
  std::string_view subject;  ///< A prelude file of this name holds the rest of them.
  std::span<const Builtin> (*builtins)();
};

std::span<const BuiltinTable> builtin_tables();

}  // namespace ricci::core
