// Text that has failed has no tree, so habits are told by the characters around the place.

#include "parser/habits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "expr/spelling.hpp"
#include "parser/characters.hpp"

namespace ricci::core::parsing {
namespace {

constexpr std::string_view blanks = " \t\r\n";

constexpr auto annotation_hint = "names have no declared types; to convert, write `float32(x)` or `int(x)`";
constexpr auto block_hint =
    "a body stands in braces that open on the same line: `if x > 0 { ... } else { ... }`";
constexpr auto comment_hint = "a comment starts with `#`";
constexpr auto conditional_hint = "write `if c { a } else { b }`, or `where(c, a, b)` for each element";
constexpr auto else_if_hint = "write `else if`";
constexpr auto function_hint = "define a function with `f(x) = x^2` or `fn f(x) { ... }`";
constexpr auto import_hint =
    "functions such as `sin` and `solve` are built in; `import \"file.ric\"` runs a file";
constexpr auto keywords_hint = "a dict is not spread into keywords; pass it whole, as in `subs(e, d)`";
constexpr auto lambda_hint = "write a function without a name as `x -> x^2` or `(x, y) -> x + y`";
constexpr auto loop_hint = "write a counted loop as `for i in range(n) { ... }`, which runs from 0 to n - 1";
constexpr auto range_hint =
    "write a range as `range(a, b)`, or `arange(a, b, step)` for a tensor; both stop before b";
constexpr auto symbol_hint = "declare symbols in a statement of their own: `sym x, y`";
constexpr auto transpose_hint = "the transpose is `A.T`, and the conjugate transpose `conj(A).T`";
constexpr auto variable_hint = "write `x = 1`, or `let x = 1` for a variable of this block alone";

/// A word that starts a statement in another language.
struct ForeignWord {
  std::string_view word;
  std::string_view hint;
};

constexpr auto foreign_words = std::to_array<ForeignWord>({
    {"def", function_hint},
    {"function", function_hint},
    {"func", function_hint},
    {"fun", function_hint},
    {"elif", else_if_hint},
    {"elseif", else_if_hint},
    {"elsif", else_if_hint},
    {"from", import_hint},
    {"using", import_hint},
    {"syms", symbol_hint},
    {"var", variable_hint},
    {"const", variable_hint},
    {"local", variable_hint},
    {"auto", variable_hint},
    {"double", variable_hint},
    {"float", variable_hint},
    {"int", variable_hint},
    {"assert", "write `assert(condition, \"message\")`"},
    {"class", "there are no classes; keep fields and functions in a dict: `dict(w=1, f=x -> x)`"},
    {"clear", "remove a variable with `del x`"},
    {"disp", "write `print(x)`"},
    {"do", "write `while condition { ... }`"},
    {"global", "a function reads outer variables but never assigns them; return the new value"},
    {"nonlocal", "a function reads outer variables but never assigns them; return the new value"},
    {"match", "choose with `if a { ... } else if b { ... } else { ... }`"},
    {"switch", "choose with `if a { ... } else if b { ... } else { ... }`"},
    {"raise", "stop with `error(\"message\")`"},
    {"throw", "stop with `error(\"message\")`"},
    {"try", "errors cannot be caught; test the condition with `if` first"},
});

/// Signs from another language, which fail between `before` and `after`.
struct ForeignSign {
  std::string_view before;
  std::string_view after;
  std::string_view hint;
};

constexpr auto foreign_signs = std::to_array<ForeignSign>({
    {"&", "&", "write `and`, or `&` for each element"},
    {"|", "|", "write `or`, or `|` for each element"},
    {".", "*", "`*` already multiplies each element; the matrix product is `@`"},
    {".", "/", "`/` already divides each element"},
    {".", "^", "`^` already raises each element; the matrix power is `matrix_power(A, n)`"},
    {".", "'", transpose_hint},
    {"..", "", range_hint},
    {"==", "=", "write `==`"},
    {"!=", "=", "write `!=`"},
    {"<", ">", "write `!=`"},
    {"=", "<", "write `<=`"},
    {"=", ">", lambda_hint},
    {"\"\"", "\"", "there are no triple quotes; write `\\n` in a string, and `#` before a comment"},
    {"(", "**", keywords_hint},
    {", ", "**", keywords_hint},
    {"", "~=", "write `!=`"},
    {"", "@(", lambda_hint},
    {"", "?", conditional_hint},
    {"", "/*", comment_hint},
    {"/", "*", comment_hint},
});

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// The ASCII letters, digits and underscores, and any other characters, that `text` ends with.
std::string_view trailing_word(std::string_view text) {
  const auto is_in_word = [](char byte) {
    return is_digit(byte) || byte == '_' || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           static_cast<unsigned char>(byte) >= 0x80;
  };
  return {std::find_if_not(text.rbegin(), text.rend(), is_in_word).base(), text.end()};
}

/// What surrounds the place where the text failed.
struct Scene {
  std::string_view before;     ///< All the text up to the place.
  std::string_view after;      ///< The rest of the line, trimmed. Empty if that is a comment.
  std::string_view statement;  ///< Its part on this line before the place, trimmed.
  char bracket = 0;            ///< The innermost that was opened on this line and is still open.
  bool is_in_string = false;
  bool expects_block = false;

  [[nodiscard]] std::string_view first_word() const { return leading_word(statement); }
  [[nodiscard]] std::string_view last_word() const { return trailing_word(statement); }
  [[nodiscard]] std::string_view next_word() const { return leading_word(after); }
  [[nodiscard]] bool is_at(char sign) const { return after.starts_with(sign); }
  [[nodiscard]] bool is_at_quote() const { return is_at('"') || is_at('\''); }
  [[nodiscard]] bool is_at_operand() const { return is_at_quote() || !next_word().empty(); }
  [[nodiscard]] bool follows_lone_word() const { return !statement.empty() && statement == first_word(); }

  [[nodiscard]] bool follows_operand() const {
    const bool is_reserved =
        is_one_of(last_word(), {"and", "or", "not", "in", "is", "if", "else", "while", "return"});
    return statement.ends_with(')') || statement.ends_with(']') || (!last_word().empty() && !is_reserved);
  }

  [[nodiscard]] bool touches_operand() const {
    return follows_operand() && blanks.find(before.back()) == std::string_view::npos;
  }
};

Scene scene_at(std::string_view text, std::size_t place, bool expects_block) {
  struct Level {
    char bracket;
    std::size_t statement_begin;
  };
  const std::string_view before = text.substr(0, place);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  std::vector<Level> levels{{0, 0}};
  char quote = 0;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char byte = line[index];
    if (quote != 0) {
      index += byte == '\\' ? 1 : 0;
      quote = byte == quote ? '\0' : quote;
    } else if (byte == '"' || byte == '\'') {
      quote = byte;
    } else if (byte == '(' || byte == '[' || byte == '{') {
      levels.push_back({byte, byte == '{' ? index + 1 : levels.back().statement_begin});
    } else if ((byte == ')' || byte == ']' || byte == '}') && levels.size() > 1) {
      levels.pop_back();
    } else if (byte == ';') {
      levels.back().statement_begin = index + 1;
    }
  }
  const std::string_view after = trimmed(text.substr(place, text.find_first_of("\r\n", place) - place));
  return {.before = before,
          .after = after.starts_with('#') ? "" : after,
          .statement = trimmed(line.substr(levels.back().statement_begin)),
          .bracket = levels.back().bracket,
          .is_in_string = quote != 0,
          .expects_block = expects_block};
}

std::string_view foreign_word_hint(std::string_view word) {
  const auto* const known = std::ranges::find(foreign_words, word, &ForeignWord::word);
  return known != foreign_words.end() ? known->hint : "";
}

std::string misspelling_hint(std::string_view word) {
  constexpr auto words = std::to_array<std::string_view>(
      {"if", "else", "for", "while", "return", "fn", "let", "sym", "import", "del", "def", "function"});
  const std::string_view meant = likely_meant(word, words);
  // One wrong letter in three would make `sum` a slip for `sym`.
  const auto same_letter = [](char one, char other) { return (one | ' ') == (other | ' '); };
  if (meant.empty() ||
      (word.size() <= 3 && meant.size() <= 3 && !std::ranges::is_permutation(word, meant, same_letter))) {
    return {};
  }
  if (const std::string_view hint = foreign_word_hint(meant); !hint.empty()) {
    return std::string(hint);
  }
  return fmt::format("`{}` may be a slip for `{}`", word, meant);
}

/// For a word that was read as a name, where a reserved one was meant.
std::string keyword_hint(const Scene& scene) {
  std::string_view word;
  if (scene.statement.ends_with('}')) {
    word = scene.next_word();
  } else if (scene.follows_lone_word() && (scene.is_at_operand() || scene.is_at(':') || scene.is_at('{'))) {
    word = scene.first_word();
  } else if (scene.is_at('{') || (scene.is_at(':') && scene.bracket == 0)) {
    // As in `whlie (x) {`, which starts like a call.
    const bool is_call = trimmed(scene.statement.substr(scene.first_word().size())).starts_with('(');
    word = is_call ? scene.first_word() : "";
  }
  if (word.empty() || scene.expects_block ||
      is_one_of(word, {"if", "for", "while", "fn", "let", "del", "sym", "else"})) {
    return {};
  }
  const std::string_view foreign = foreign_word_hint(word);
  return foreign.empty() ? misspelling_hint(word) : std::string(foreign);
}

std::string_view word_hint(const Scene& scene) {
  const std::string_view next = scene.next_word();
  constexpr std::array<std::string_view, 1> lambda{"lambda"};
  const bool follows_lambda =
      scene.last_word() == lambda[0] || !likely_meant(scene.last_word(), lambda).empty();
  if (follows_lambda && scene.after.find(':') != std::string_view::npos &&
      (scene.is_at_operand() || scene.is_at(':'))) {
    return lambda_hint;
  }
  if (scene.statement == "import" && !next.empty()) {
    return import_hint;
  }
  if (next == "sym" || (scene.first_word() == "sym" && scene.is_at_operand())) {
    return symbol_hint;
  }
  if (scene.expects_block || scene.statement.ends_with('}')) {
    return {};
  }
  if (next == "if" &&
      (scene.follows_operand() || scene.statement.ends_with('"') || scene.statement.ends_with('\''))) {
    return conditional_hint;
  }
  if (next == "for" && (scene.follows_operand() || scene.statement.empty())) {
    return "there are no comprehensions; write `map(x -> x^2, xs)` for a tuple, or `v[i < n] := i^2` for a "
           "tensor";
  }
  return {};
}

std::string_view colon_hint(const Scene& scene) {
  const bool ends_header = scene.after.size() == 1 || blanks.find(scene.after[1]) != std::string_view::npos;
  const bool follows_string = scene.statement.ends_with('"') || scene.statement.ends_with('\'');
  if (scene.expects_block) {
    return scene.first_word() == "for" && !ends_header ? range_hint : block_hint;
  }
  if (follows_string || (scene.bracket == '{' && scene.follows_lone_word())) {
    return "write a dict as `dict(k=v)`; braces hold statements";
  }
  if (scene.bracket == '(' && !scene.follows_operand()) {
    return "index with square brackets, from 0: `A[:, 0]`";
  }
  if (scene.bracket == '[' || !scene.follows_operand()) {
    return {};
  }
  if (ends_header && scene.statement.ends_with(')')) {
    return function_hint;
  }
  return ends_header && !scene.last_word().empty() && !is_digit(scene.last_word().front()) ? annotation_hint
                                                                                           : range_hint;
}

std::string_view quote_hint(const Scene& scene) {
  const bool is_prime = scene.is_at('\'') && scene.touches_operand();
  if (scene.touches_operand() && is_one_of(scene.last_word(), {"r", "u"}) &&
      scene.after.find(scene.after.front(), 1) != std::string_view::npos) {
    return "the only prefix of a string is `f`; write a backslash as `\\\\`";
  }
  if (scene.after.starts_with("f'(") || (is_prime && scene.after.starts_with("'("))) {
    return "the derivative of a function is `grad(f)(x)`, and that of a formula `diff(y, x)`";
  }
  return is_prime ? transpose_hint : "";
}

std::string_view sign_hint(const Scene& scene) {
  for (const ForeignSign& sign : foreign_signs) {
    if (scene.before.ends_with(sign.before) && scene.after.starts_with(sign.after)) {
      return sign.hint;
    }
  }
  if (const std::string_view written = trimmed(scene.before);
      written.ends_with("++") || written.ends_with("--")) {
    return written.ends_with('+') ? "write `x += 1`" : "write `x -= 1`";
  }
  if (scene.is_at('!') && !scene.after.starts_with("!=")) {
    return scene.touches_operand() ? "write `factorial(n)`" : "write `not x`, or `~x` for each element";
  }
  if (scene.is_at('\\')) {
    return scene.after.size() == 1 ? "a line goes on by itself after an operator, or inside `(` or `[`"
                                   : "write `solve(A, b)`, or `lstsq(A, b)` if A is not square";
  }
  if (scene.statement.empty() && (scene.is_at('%') || scene.after.starts_with("//"))) {
    return comment_hint;
  }
  if (scene.statement.empty() && scene.is_at('@')) {
    return "there are no decorators; write `g = vmap(f)` after defining f";
  }
  if (scene.is_at('|') && !scene.follows_operand() && scene.after.find('|', 1) != std::string_view::npos) {
    return "write `abs(x)`, or `norm(v)` for a vector's length";
  }
  if (scene.is_at(':') && !scene.after.starts_with(":=")) {
    return colon_hint(scene);
  }
  return scene.is_at_quote() || scene.after.starts_with("f'") ? quote_hint(scene) : "";
}

/// For the head of an `if`, a loop or a function.
std::string_view header_hint(const Scene& scene) {
  const std::string_view first = scene.first_word();
  const bool is_at_assignment = scene.is_at('=') && !scene.after.starts_with("==");
  if (first == "for" && (is_at_assignment || (scene.is_at(';') && scene.bracket == '('))) {
    return loop_hint;
  }
  if (scene.expects_block && first == "fn") {
    return function_hint;
  }
  if (scene.expects_block) {
    // A character that is no part of the language is a fault of its own.
    const bool is_body = scene.after.empty() || scene.is_at_operand() || scene.is_at(',') || scene.is_at(';');
    return is_at_assignment ? "to compare, write `==`" : is_body ? block_hint : "";
  }
  if (scene.is_at('{') && scene.statement.ends_with(')')) {
    return scene.statement.find("function") != std::string_view::npos ? lambda_hint : function_hint;
  }
  return {};
}

/// For two operands with nothing between them.
std::string_view gap_hint(const Scene& scene) {
  if (!scene.follows_operand()) {
    return {};
  }
  if (scene.bracket == '[' && (scene.is_at(';') || scene.is_at_operand())) {
    return "put commas between items, and brackets around each row: `[[1, 2], [3, 4]]`";
  }
  if (!scene.is_at_operand() || scene.last_word().empty()) {
    return {};
  }
  if (scene.statement.find("// ") != std::string_view::npos ||
      scene.statement.find("% ") != std::string_view::npos) {
    return comment_hint;
  }
  if (is_digit(scene.last_word().front())) {
    const bool is_name =
        !scene.is_at_quote() && starts_name(scene.after) &&
        !is_one_of(scene.next_word(), {"else", "while", "return", "fn", "let", "then", "end"});
    return is_name ? "there is no implicit multiplication; write `2 * x`" : "";
  }
  return scene.follows_lone_word() ? "a call puts its arguments in parentheses, as in `print(x)`" : "";
}

}  // namespace

std::string habit_hint(std::string_view text, std::size_t place, bool expects_block) {
  const Scene scene = scene_at(text, place, expects_block);
  if (scene.is_in_string) {
    return {};
  }
  if (const std::string_view hint = word_hint(scene); !hint.empty()) {
    return std::string(hint);
  }
  if (std::string hint = keyword_hint(scene); !hint.empty()) {
    return hint;
  }
  for (const auto rule : {sign_hint, header_hint, gap_hint}) {
    if (const std::string_view hint = rule(scene); !hint.empty()) {
      return std::string(hint);
    }
  }
  return {};
}

}  // namespace ricci::core::parsing
