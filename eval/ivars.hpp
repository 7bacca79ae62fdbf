#pragma once

#include <string_view>
#include <vector>

#include "eval/value.hpp"

namespace ricci::core {

/// Variables, by name.
class IVars {
 public:
  virtual ~IVars() = default;

  /// Null if the name has no value here. The pointer is valid until a variable is next declared.
  virtual const Value* find(Name name) = 0;

  /// As `find`, but passes over values that cannot be called.
  virtual const Value* find_callable(Name name) {
    const Value* value = find(name);
    return value != nullptr && value->is_callable() ? value : nullptr;
  }

  /// As `find`, but only a value that a program may take for a variable of its own, and change.
  virtual const Value* find_changeable(Name /*name*/) { return nullptr; }

  /// Adds the names that `find` knows, for suggestions.
  virtual void list(std::vector<std::string_view>& names) = 0;
};

}  // namespace ricci::core
