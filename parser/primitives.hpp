#pragma once

#include <boost/spirit/home/x3/auxiliary/eps.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/omit.hpp>
#include <boost/spirit/home/x3/directive/raw.hpp>
#include <boost/spirit/home/x3/nonterminal/rule.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <string_view>

#include "parser/state.hpp"

// The X3 parsers that the grammar is made of. They have no attributes: actions build on the State's stacks.
// A rule may decline only before any of its actions has run. After that it must match or throw, so no
// expression is read twice and nothing needs undoing.

namespace ricci::core::parsing {

namespace x3 = boost::spirit::x3;

struct StateTag;
using Context = x3::context<StateTag, State>;

State& state_of(const auto& context) {
  return x3::get<StateTag>(context);
}

/// Makes an X3 parser of `bool step(Iterator& first, State&)`.
template <class Step>
struct Primitive : x3::parser<Primitive<Step>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr explicit Primitive(Step function) : step(function) {}

  bool parse(Iterator& first, Iterator /*last*/, const Context& context, x3::unused_type /*match*/,
             x3::unused_type /*attribute*/) const {
    return step(first, state_of(context));
  }

  Step step;
};

/// Makes an X3 directive of `bool wrap(Iterator& first, State&, auto& match, auto parse_subject)`, where
/// `parse_subject(match)` runs the subject and shows `match` to its actions.
template <class Subject, class Wrap>
struct Directive : x3::unary_parser<Subject, Directive<Subject, Wrap>> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  constexpr Directive(const Subject& inner, Wrap function)
      : x3::unary_parser<Subject, Directive>(inner), wrap(function) {}

  bool parse(Iterator& first, Iterator last, const Context& context, auto& match,
             x3::unused_type /*attribute*/) const {
    return wrap(first, state_of(context), match,
                [&](auto& shown) { return this->subject.parse(first, last, context, shown, x3::unused); });
  }

  Wrap wrap;
};

/// Consumes the next token if `accepts` it.
constexpr auto token_if(auto accepts) {
  return Primitive([accepts](Iterator& first, State& state) {
    const Token& next = state.reader.peek(first);
    if (!accepts(next, state)) {
      return false;
    }
    first = next.text.data() + next.text.size();
    return true;
  });
}

constexpr auto token(std::string_view text) {
  return token_if([text](const Token& next, State& /*state*/) {
    return next.text.size() == text.size() && next.text.front() == text.front() && next.text == text;
  });
}

constexpr auto token(TokenKind kind) {
  return token_if([kind](const Token& next, State& /*state*/) { return next.kind == kind; });
}

/// Moves to the start of the next token, for rules that read characters.
inline constexpr Primitive blanks([](Iterator& first, State& state) {
  first = state.reader.peek(first).text.data();
  return true;
});

/// Starts a Match, or a type derived from it, for the actions inside `subject`.
template <class MatchType = Match>
constexpr auto marked(const auto& subject) {
  return Directive(subject, [](Iterator& first, State& state, auto& /*outer*/, auto parse_subject) {
    MatchType match{state.tree.start_match(state.reader.offset(state.reader.peek(first).text.data()))};
    return parse_subject(match);
  });
}

/// Fails the whole parse, saying that `what` was expected, unless `subject` matches.
constexpr auto required(const auto& subject, std::string_view what) {
  return Directive(subject, [what](Iterator& first, State& state, auto& match, auto parse_subject) {
    if (!parse_subject(match)) {
      state.reader.fail_expecting(first, what);
    }
    return true;
  });
}

template <class Tag>
constexpr auto required(const x3::rule<Tag>& rule) {
  return required(rule, rule.name);
}

/// Lets `subject` start on a later line.
constexpr auto continued(const auto& subject) {
  return Directive(subject, [](Iterator& first, State& state, auto& match, auto parse_subject) {
    state.reader.continue_line_at(first);
    const bool matched = parse_subject(match);
    state.reader.continue_line_at(nullptr);
    return matched;
  });
}

/// `subject`, which always matches, between a pair of brackets.
constexpr auto enclosed(BracketKind kind, const auto& subject) {
  return Directive(subject, [kind](Iterator& first, State& state, auto& match, auto parse_subject) {
    if (!token(kind.open).step(first, state)) {
      return false;
    }
    Reader& reader = state.reader;
    const Nesting outer = reader.nesting();
    reader.enter_bracket(kind, first - kind.open.size());
    parse_subject(match);
    reader.continue_line_at(first);
    if (!token(kind.close).step(first, state)) {
      reader.fail_unclosed(first);
    }
    reader.leave_to(outer);
    return true;
  });
}

/// Counts `subject` as a level of nesting, though it stands in no brackets.
constexpr auto as_condition(const auto& subject) {
  return Directive(subject, [](Iterator& first, State& state, auto& match, auto parse_subject) {
    const Nesting outer = state.reader.nesting();
    state.reader.enter_condition(first);
    const bool matched = parse_subject(match);
    state.reader.leave_to(outer);
    return matched;
  });
}

/// The semantic action that calls `function(State&, Match&)` with the innermost match, as far as it has come.
template <auto function>
inline constexpr auto on_match = [](const auto& context) {
  State& state = state_of(context);
  auto& match = x3::_val(context);
  match.span.end = state.reader.offset(x3::_where(context).begin());
  function(state, match);
};

/// Calls `function(State&, std::string_view)` with the characters that `subject` matches.
template <auto function>
constexpr auto with_text(const auto& subject) {
  const auto action = [](const auto& context) {
    function(state_of(context), std::string_view(x3::_attr(context).begin(), x3::_attr(context).end()));
  };
  return x3::omit[x3::raw[subject][action]];
}

template <SyntaxKind kind>
void push_gathered(State& state, const Match& match) {
  state.tree.push(state.tree.gather(kind, match));
}

/// The semantic action that makes one node of everything in the innermost match.
template <SyntaxKind kind>
inline constexpr auto build = on_match<push_gathered<kind>>;

}  // namespace ricci::core::parsing
