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

  /// Adds the names that `find` knows, for suggestions.
  virtual void list(std::vector<std::string_view>& names) = 0;
};

}  // namespace ricci::core
