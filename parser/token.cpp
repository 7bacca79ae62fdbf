#include "parser/token.hpp"

#include <algorithm>
#include <boost/spirit/home/x3/string/symbols.hpp>

#include "parser/characters.hpp"

namespace ricci::core::parsing {
namespace {

using Vocabulary = boost::spirit::x3::symbols<Token>;

Vocabulary make_reserved_words() {
  Vocabulary words;
  for (const char* word :
       {"and",      "or",     "not", "in",  "is",  "if",     "else", "for",  "while", "break",
        "continue", "return", "fn",  "let", "sym", "import", "del",  "True", "False", "None"}) {
    words.add(word, Token{TokenKind::reserved});
  }
  return words;
}

Vocabulary make_signs() {
  using enum Operator;
  Vocabulary signs;
  const auto add_arithmetic = [&](const std::string& text, Operator op) {
    signs.add(text, Token{TokenKind::infix, op})(text + "=", Token{TokenKind::update, op});
  };
  for (const Operator op : {power, multiply, divide, floor_divide, modulo, matmul, add, subtract, shift_left,
                            shift_right, bit_and, bit_or}) {
    add_arithmetic(std::string(spelling(op)), op);
  }
  add_arithmetic("**", power);
  for (const Operator op : {less, less_equal, greater, greater_equal, equal, not_equal}) {
    signs.add(std::string(spelling(op)), Token{TokenKind::infix, op});
  }
  for (const char* text :
       {"(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "...", "=", ":=", "->", "~", "!"}) {
    signs.add(text, Token{TokenKind::punctuation});
  }
  for (const char* text : {"\"", "'", "f\"", "f'"}) {
    signs.add(text, Token{TokenKind::string});
  }
  signs.add("\n", Token{TokenKind::line_break});
  return signs;
}

/// The longest entry that `text` starts with, or a token with no text.
Token longest_entry(const Vocabulary& vocabulary, std::string_view text) {
  const char* next = text.data();
  const Token* const entry = vocabulary.prefix_find(next, text.data() + text.size());
  return entry != nullptr ? Token{entry->kind, entry->op, {text.data(), next}} : Token{};
}

std::string_view skip_blanks(std::string_view text, bool skip_line_breaks) {
  while (!text.empty()) {
    const char next = text.front();
    const bool ends_line = next == '\r' && (text.size() == 1 || text[1] == '\n');
    if (next == '#') {
      // A lone CR ends it too, and is then refused: it must not hide the rest of such a file.
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    } else if (next == ' ' || next == '\t' || next == '\f' || ends_line ||
               (next == '\n' && skip_line_breaks)) {
      text.remove_prefix(1);
    } else {
      break;
    }
  }
  return text;
}

bool starts_number(std::string_view text) {
  const char first = text.size() > 1 && text.front() == '.' ? text[1] : text.front();
  return first >= '0' && first <= '9';
}

}  // namespace

Token scan_token(std::string_view text, bool skip_line_breaks) {
  static const Vocabulary signs = make_signs();
  static const Vocabulary reserved_words = make_reserved_words();

  text = skip_blanks(text, skip_line_breaks);
  if (text.empty()) {
    return {.kind = TokenKind::end, .text = text};
  }
  if (starts_number(text)) {
    return {.kind = TokenKind::number, .text = text.substr(0, 1)};
  }
  if (const Token sign = longest_entry(signs, text); !sign.text.empty()) {
    return sign;
  }
  if (!starts_name(text)) {
    return {.kind = TokenKind::stray, .text = first_character(text)};
  }
  const std::string_view word = leading_word(text);
  const bool reserved = longest_entry(reserved_words, word).text.size() == word.size();
  return {.kind = reserved ? TokenKind::reserved : TokenKind::name, .text = word};
}

std::string describe(const Token& token) {
  switch (token.kind) {
    case TokenKind::number:
      return "a number";
    case TokenKind::string:
      return "a string";
    case TokenKind::line_break:
      return "the end of the line";
    case TokenKind::end:
      return "the end of the text";
    case TokenKind::stray:
      return token.text == "\r" ? "a lone carriage return; end lines with LF or CRLF"
                                : describe_character(token.text);
    case TokenKind::reserved:
      return "the reserved word " + quoted(token.text);
    default:
      return quoted(token.text);
  }
}

}  // namespace ricci::core::parsing
