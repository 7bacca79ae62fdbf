#pragma once

#include <string>
#include <vector>

#include "ricci/session.hpp"

namespace ricci::repl {

/// What may stand in place of the end of some text.
struct Completions {
  /// The longest text that every word starts with.
  [[nodiscard]] std::string common_start() const;

  std::string typed;               ///< That end.
  std::vector<std::string> words;  ///< Sorted.
};

/// Commands, variables, built-ins, keywords, dicts' keys, attributes, paths in strings, and `\theta` for `θ`.
Completions complete(Session& session, std::string_view before_cursor);

}  // namespace ricci::repl
