#pragma once

#include <optional>
#include <string>

#include "eval/value.hpp"

namespace ricci::core {

/// What `help` prints about a function, and docs/functions.md lists.
struct Help {
  std::string usage;  ///< Its name and parameters.
  std::string text;
  std::string example;  ///< As Builtin::example; empty if there is none.
};

/// Nothing unless the value can be called. For a closure it is the comment just above its definition.
std::optional<Help> help_on(const Value& function);

}  // namespace ricci::core
