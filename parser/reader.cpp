#include "parser/reader.hpp"

#include <utility>

#include "algebra/diagnosis.hpp"
#include "parser/habits.hpp"
#include "parser/parser.hpp"

namespace ricci::core::parsing {

void fail_at(const Source& source, Span span, const std::string& message, ErrorKind kind) {
  Error error(kind, message);
  source.locate(error, span);
  // The other messages know the fault, and say what to write.
  if (message.starts_with("expected ")) {
    add_hint(error, habit_hint(source.text, span.begin, message.starts_with("expected `{`")));
  }
  throw Error(error);
}

Reader::Reader(const Source& source, std::stop_token stop, std::size_t stack_levels)
    : source_(source),
      stop_(std::move(stop)),
      stack_levels_(stack_levels),
      token_{.text = {begin(), begin()}} {}

void Reader::scan(Iterator place) {
  throw_if_stopped(stop_);
  peeked_place_ = place;
  peeked_joining_ = joins_lines(place);
  token_ = scan_token({place, end()}, peeked_joining_);
}

void Reader::enter_bracket(const BracketKind& kind, Iterator opening) {
  nesting_.innermost = kind;
  nesting_.opening = opening;
  ++nesting_.brackets;
  check_depth(opening);
}

void Reader::enter_condition(Iterator place) {
  ++nesting_.conditions;
  check_depth(place);
}

void Reader::check_depth(Iterator place) const {
  if (nesting_.brackets > max_nesting || nesting_.conditions > max_nesting) {
    fail_at(source_, {offset(place), offset(place)},
            fmt::format("this passes the limit of {} levels of nesting; move inner parts into variables",
                        max_nesting),
            ErrorKind::limit);
  }
  if (nesting_.brackets + nesting_.conditions > stack_levels_) {
    throw StackTooSmall();
  }
}

std::string Reader::describe_missing_bracket() const {
  const Position opened = source_.position({offset(nesting_.opening), offset(nesting_.opening)});
  return fmt::format("`{}` to close the `{}` at line {}, column {}", nesting_.innermost.close,
                     nesting_.innermost.open, opened.line, opened.column);
}

void Reader::fail_expecting(Iterator place, std::string_view what) {
  const Token& found = peek(place);
  const bool unclosed = found.kind == TokenKind::end && nesting_.brackets > 0;
  fail_on_token(place,
                fmt::format("expected {}{}, found {}", what,
                            unclosed ? " and then " + describe_missing_bracket() : "", describe(found)));
}

void Reader::fail_unclosed(Iterator place) {
  fail_on_token(place,
                fmt::format("expected {}, found {}", describe_missing_bracket(), describe(peek(place))));
}

void Reader::fail_on_token(Iterator place, const std::string& message) {
  const Token& found = peek(place);
  if (found.kind != TokenKind::end && found.kind != TokenKind::line_break) {
    fail_at(source_, span(found.text), message);
  }
  // Point just after what was written, not at blanks beyond it.
  const std::size_t last_written = std::string_view(begin(), place).find_last_not_of(" \t\r\n");
  const auto gap = static_cast<std::uint32_t>(last_written + 1);
  const bool may_go_on = found.kind == TokenKind::end && joins_lines(place);
  fail_at(source_, {gap, gap}, message, may_go_on ? ErrorKind::incomplete : ErrorKind::syntax);
}

}  // namespace ricci::core::parsing
