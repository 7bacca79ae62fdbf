// Strings and f-strings, with Python's escapes. Fields are read in place, so their spans point into the
// string.

#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/numeric/uint.hpp>
#include <boost/spirit/home/x3/string.hpp>
#include <utility>

#include "parser/characters.hpp"
#include "parser/rules.hpp"

namespace ricci::core::parsing {
namespace {

constexpr BracketKind field_braces{"{", "}", true};

struct FieldMatch : Match {
  std::string_view echo;  ///< The `x=` of `{x=}`.
  std::string_view conversion;
};

void append_text(State& state, std::string_view text) {
  state.string_text += text;
}

void append_first(State& state, std::string_view text) {
  state.string_text += text.front();
}

constexpr auto append_code = [](const auto& context) {
  x3::_pass(context) = append_utf8(state_of(context).string_text, x3::_attr(context));
};

constexpr Primitive named_escape([](Iterator& first, State& state) {
  static const x3::symbols<char> escapes{{"\\", '\\'}, {"'", '\''}, {"\"", '"'}, {"a", '\a'}, {"b", '\b'},
                                         {"f", '\f'},  {"n", '\n'}, {"r", '\r'}, {"t", '\t'}, {"v", '\v'}};
  const char* const character = escapes.prefix_find(first, state.reader.end());
  if (character != nullptr) {
    state.string_text += *character;
  }
  return character != nullptr;
});

void reject_code(State& state, std::string_view text) {
  state.reject(
      state.reader.span(text),
      "expected a character's number after the backslash, as in `\\xe9`, `\\u03b8` or `\\U0001d465`; "
      "for a backslash itself, write `\\\\`");
}

void reject_final_backslash(State& state, std::string_view text) {
  fail_at(state.reader.source(), state.reader.span(text),
          "expected the rest of the string, found the end of the text", ErrorKind::incomplete);
}

void reject_unclosed_string(State& state, const Match& match) {
  const char quote = state.reader.peek(state.reader.begin() + match.span.begin).text.back();
  state.reject(match.span,
               fmt::format("expected `{}` to close this string, found the end of the line", quote));
}

void reject_unclosed_field(State& state, const Match& match) {
  state.reject(match.span, "expected `}` to close this field, found the end of the line");
}

void reject_single_brace(State& state, std::string_view text) {
  state.reject(state.reader.span(text), "this `}` closes no field; for a brace itself, write `}}`");
}

void push_piece(State& state, std::string_view text) {
  state.tree.push_literal(std::exchange(state.string_text, {}), state.reader.span(text));
}

void push_string(State& state, const Match& match) {
  push_piece(state, state.reader.text(match.span));
}

void note_echo(State& state, FieldMatch& match) {
  match.echo = {state.reader.begin() + match.span.begin + 1, state.reader.after(match.span).text.data()};
}

void note_conversion(State& state, FieldMatch& match) {
  match.conversion = state.reader.text({match.span.end - 1, match.span.end});
}

void push_field(State& state, const FieldMatch& match) {
  SyntaxNode field = state.tree.gather(SyntaxKind::format_field, match);
  if (!match.conversion.empty()) {
    field.literal = std::string(match.conversion);
  } else if (!match.echo.empty() && field.children.size() == 1) {
    field.literal = std::string("r");
  }
  if (!match.echo.empty()) {
    state.tree.push_literal(std::string(match.echo), state.reader.span(match.echo));
  }
  state.tree.push(std::move(field));
}

template <unsigned base, unsigned min_digits, int max_digits = min_digits>
constexpr auto code = x3::uint_parser<std::uint32_t, base, min_digits, max_digits>()[append_code];

constexpr x3::rule<struct EscapeTag> escape = "an escape";
constexpr x3::rule<struct FieldTag> field = "a field";

constexpr auto backslash = x3::lit('\\');
constexpr auto line_break = -x3::lit('\r') >> '\n';
constexpr auto end_of_text = !x3::char_;

// As in Python, a backslash that starts no escape stands for itself.
constexpr auto escape_def = with_text<reject_final_backslash>(backslash >> -line_break >> end_of_text) |
                            (backslash >> (named_escape | line_break | code<8, 1, 3> | ('x' >> code<16, 2>) |
                                           ('u' >> code<16, 4>) | ('U' >> code<16, 8>))) |
                            with_text<reject_code>(backslash >> (x3::lit('x') | 'u' | 'U' | 'N')) |
                            with_text<append_text>(backslash);

/// A stretch of text on one line up to `stop`, or one escape.
constexpr auto text_until(const auto& stop) {
  return with_text<append_text>(+(x3::char_ - (stop | backslash | '\n'))) | escape;
}

constexpr auto closing(char quote) {
  return x3::lit(quote) | x3::eps[on_match<reject_unclosed_string>];
}

constexpr auto plain_in(char quote) {
  return quote >> *text_until(x3::lit(quote)) >> closing(quote);
}

constexpr auto brace = x3::lit('{') | '}';
constexpr auto doubled_brace = with_text<append_first>(x3::lit("{{") | "}}");

constexpr auto format_in(char quote) {
  const auto piece = with_text<push_piece>(+(text_until(brace | quote) | doubled_brace));
  return x3::lit('f') >> quote >> *(piece | field | with_text<reject_single_brace>(x3::lit('}'))) >>
         closing(quote);
}

// The colon is read as a character, since the token there may be `:=`.
constexpr auto specification = marked((
    blanks >> ':' >> *(with_text<push_piece>(+text_until(brace)) | field))[build<SyntaxKind::format_string>]);
constexpr auto conversion = token("!") >>
                            required(token("r") | token("s"), "`r` or `s`")[on_match<note_conversion>];
constexpr auto field_body = required(one_or_tuple(item), item.name) >> -token("=")[on_match<note_echo>] >>
                            -conversion >>
                            -(specification >> (&x3::lit('}') | x3::eps[on_match<reject_unclosed_field>]));
constexpr auto field_def = &x3::lit('{') >>
                           marked<FieldMatch>(enclosed(field_braces, field_body)[on_match<push_field>]);

constexpr auto plain_string_def = marked((blanks >> (plain_in('"') | plain_in('\'')))[on_match<push_string>]);
constexpr auto format_string_def =
    marked((blanks >> (format_in('"') | format_in('\'')))[build<SyntaxKind::format_string>]);

BOOST_SPIRIT_DEFINE(escape, field)

}  // namespace

BOOST_SPIRIT_DEFINE(plain_string, format_string)
BOOST_SPIRIT_INSTANTIATE(StringRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(FormatStringRule, Iterator, Context)

}  // namespace ricci::core::parsing
