#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <stop_token>
#include <string>
#include <string_view>

#include "expr/source.hpp"
#include "parser/token.hpp"

namespace ricci::core::parsing {

using Iterator = const char*;

[[noreturn]] void fail_at(const Source& source, Span span, const std::string& message,
                          ErrorKind kind = ErrorKind::syntax);

/// Thrown when the text nests deeper than the stack at hand is known to hold.
struct StackTooSmall : std::exception {};

struct BracketKind {
  std::string_view open;
  std::string_view close;
  bool joins_lines = false;  ///< Line breaks directly inside it are blanks.
};

/// What surrounds a place in the text. Brackets and the conditions of `if` are the only ways in which the
/// grammar recurses. They are counted apart, so that a condition takes nothing from the brackets allowed.
struct Nesting {
  BracketKind innermost;
  Iterator opening = nullptr;
  std::size_t brackets = 0;
  std::size_t conditions = 0;
};

/// Shows the grammar the token at a place, knowing where a line break counts, and words its errors.
class Reader {
 public:
  /// `stack_levels` is how many levels of nesting the current stack holds.
  Reader(const Source& source, std::stop_token stop, std::size_t stack_levels);

  /// Many rules ask about one place in turn, so the last answer is kept.
  const Token& peek(Iterator place) {
    if (place != peeked_place_ || joins_lines(place) != peeked_joining_) {
      scan(place);
    }
    return token_;
  }

  /// Lets the token at `place` stand on a later line. Null takes that back.
  void continue_line_at(Iterator place) { continuation_ = place; }

  [[nodiscard]] const Nesting& nesting() const { return nesting_; }
  void enter_bracket(const BracketKind& kind, Iterator opening);
  void enter_condition(Iterator place);
  void leave_to(const Nesting& outer) { nesting_ = outer; }

  [[noreturn]] void fail_expecting(Iterator place, std::string_view what);
  [[noreturn]] void fail_unclosed(Iterator place);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] Iterator begin() const { return source_.text.data(); }
  [[nodiscard]] Iterator end() const { return begin() + source_.text.size(); }
  [[nodiscard]] std::uint32_t offset(Iterator place) const {
    return static_cast<std::uint32_t>(place - begin());
  }
  [[nodiscard]] std::string_view text(Span span) const { return {begin() + span.begin, begin() + span.end}; }
  [[nodiscard]] Span span(std::string_view text) const {
    return {offset(text.data()), offset(text.data() + text.size())};
  }

  /// The token after `span`.
  const Token& after(Span span) { return peek(begin() + span.end); }

  /// How far the grammar has come.
  [[nodiscard]] Span progress() const { return span(token_.text); }

 private:
  [[nodiscard]] bool joins_lines(Iterator place) const {
    return nesting_.innermost.joins_lines || place == continuation_;
  }

  void scan(Iterator place);
  void check_depth(Iterator place) const;
  [[nodiscard]] std::string describe_missing_bracket() const;
  [[noreturn]] void fail_on_token(Iterator place, const std::string& message);

  const Source& source_;
  std::stop_token stop_;
  std::size_t stack_levels_;
  Nesting nesting_;
  Iterator continuation_ = nullptr;
  Iterator peeked_place_ = nullptr;
  bool peeked_joining_ = false;
  Token token_;
};

}  // namespace ricci::core::parsing
