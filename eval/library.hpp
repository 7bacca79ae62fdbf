#pragma once

#include "eval/ambito.hpp"

namespace ricci::core {

class Environment;

/// The names that every program starts with: constants, dtypes, built-ins and the prelude.
/// Each is made when first asked for: a program parses only the part of the prelude that it uses.
/// Thread-safe.
class Library final : public IVars {
 public:
  explicit Library(Environment& environment);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() override;

  const Value* find(Name name) override;
  void list(std::vector<std::string_view>& names) override;

  /// NumPy's method of that name, which no variable can hide. It takes the tensor first.
  const Value* tensor_method(Name name);

 private:
  /// All of them, with the names that only the prelude may see.
  class Definitions;

  Environment& environment_;
  std::unique_ptr<Definitions> definitions_;
};

/// For a function's own name that has no value.
[[noreturn]] void refuse_unassigned_name(Name name);

}  // namespace ricci::core
