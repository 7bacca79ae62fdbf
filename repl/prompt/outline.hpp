#pragma once

#include <optional>
#include <string_view>

namespace ricci::repl {

/// What is still open at the end of some source text, which need not parse.
struct Outline {
  /// Goes on over more text, from the start of a line.
  void add(std::string_view text);

  std::size_t open_brackets = 0;
  std::optional<std::size_t> open_quote;  ///< The offset of an unfinished string's quote, in the last text.
  bool in_comment = false;
};

}  // namespace ricci::repl
