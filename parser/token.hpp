#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "expr/syntax.hpp"

namespace ricci::core::parsing {

enum class TokenKind : std::uint8_t {
  name,
  reserved,
  number,  ///< Only its first character: the grammar reads the rest.
  string,  ///< Only its opening, `"` or `f"`: the grammar reads the rest.
  infix,   ///< An operator that is not a word.
  update,  ///< An operator with its `=`, as in `+=`.
  punctuation,
  line_break,
  end,
  stray,  ///< A character that is no part of the language.
};

struct Token {
  TokenKind kind = TokenKind::end;
  Operator op = Operator::add;  ///< Of an infix or update token.
  std::string_view text;
};

/// The longest token after the blanks and comments that `text` starts with.
Token scan_token(std::string_view text, bool skip_line_breaks);

/// What a message says was found.
std::string describe(const Token& token);

}  // namespace ricci::core::parsing
