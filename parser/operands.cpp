// What operators apply to: names, constants and brackets, with their calls, indices and attributes.

#include "parser/bindings.hpp"
#include "parser/rules.hpp"

namespace ricci::core::parsing {
namespace {

constexpr BracketKind parentheses{"(", ")", true};
constexpr BracketKind square_brackets{"[", "]", true};

struct GroupMatch : Match {
  bool has_comma = false;
};

void push_name(State& state, const Match& match) {
  SyntaxNode node = make_node(SyntaxKind::name, match.span);
  node.name = state.names.intern(state.reader.text(match.span));
  state.tree.push(std::move(node));
}

template <auto value>
void push_constant(State& state, const Match& match) {
  state.tree.push_literal(value, match.span);
}

void push_absent_bound(State& state, const Match& match) {
  state.tree.push_literal(None{}, {match.span.end, match.span.end});
}

void check_keyword_name(State& state, const Match& /*match*/) {
  if (state.tree.top().kind != SyntaxKind::name) {
    state.reject(state.tree.top().span, "expected a name before `=`; to compare, write `==`");
  }
}

void push_keyword(State& state, const Match& match) {
  SyntaxNode* const value = state.tree.pop();
  SyntaxNode keyword = make_node(SyntaxKind::keyword, match.span, {value});
  keyword.name = state.tree.pop()->name;
  state.tree.push(std::move(keyword));
}

void push_attribute(State& state, const Match& match) {
  const Name member = state.tree.pop()->name;
  SyntaxNode attribute = state.tree.gather(SyntaxKind::attribute, match);
  attribute.name = member;
  state.tree.push(std::move(attribute));
}

void push_call(State& state, const Match& match) {
  SyntaxNode call = state.tree.gather(SyntaxKind::call, match);
  // In `f(x) = …` these are parameters, which keep their order and have rules of their own.
  const bool defines =
      !state.reader.nesting().innermost.joins_lines && state.reader.after(match.span).text == "=";
  if (!defines) {
    arrange_arguments(state, std::span(call.children).subspan(1));
  }
  state.tree.push(std::move(call));
}

void note_comma(State& /*state*/, GroupMatch& match) {
  match.has_comma = true;
}

void reject_keyword(const State& state, const SyntaxNode& node) {
  if (node.kind == SyntaxKind::keyword) {
    state.reject(node.span, "an assignment cannot stand in parentheses; to compare, write `==`");
  }
}

/// Parentheses hold one value, a tuple, or a lambda's parameters, which are left as a tuple.
void finish_group(State& state, const GroupMatch& match) {
  const bool parameters = state.reader.after(match.span).text == "->";
  if (!parameters && !match.has_comma && state.tree.operand_count(match) == 1) {
    reject_keyword(state, state.tree.top());
    reject_lone_spread(state, match);
    state.tree.parenthesize(match.span.begin);
    return;
  }
  push_gathered<SyntaxKind::tuple>(state, match);
  if (!parameters) {
    for (const SyntaxNode* child : state.tree.top().children) {
      reject_keyword(state, *child);
    }
  }
}

constexpr x3::rule<struct PrimaryTag> primary = "an expression";
constexpr x3::rule<struct ArgumentTag> argument = "an argument";
constexpr x3::rule<struct SubscriptTag> subscript = "an index";

constexpr auto name_def = marked(token(TokenKind::name)[on_match<push_name>]);

constexpr auto spread = marked((token("*") >> required(expression))[build<SyntaxKind::spread>]);
constexpr auto item_def = expression | spread;

constexpr auto argument_def = marked(
    item >> -(token("=")[on_match<check_keyword_name>] >> required(expression))[on_match<push_keyword>]);
constexpr auto arguments_def = enclosed(parentheses, -comma_list(argument));

constexpr auto absent_bound = x3::eps[on_match<push_absent_bound>];
constexpr auto colon_and_bound = token(":") >> (expression | absent_bound);
constexpr auto rest_of_slice =
    (colon_and_bound >> (colon_and_bound | absent_bound))[build<SyntaxKind::slice>];
constexpr auto subscript_def =
    marked((&token(":") >> absent_bound >> rest_of_slice) | (expression >> -rest_of_slice)) | spread;

constexpr auto constant = marked(
    token("True")[on_match<push_constant<true>>] | token("False")[on_match<push_constant<false>>] |
    token("None")[on_match<push_constant<None{}>>] | token("...")[on_match<push_constant<Ellipsis{}>>]);
constexpr auto group = marked<GroupMatch>(
    enclosed(parentheses,
             -(argument >> -(comma[on_match<note_comma>] >> -comma_list(argument))))[on_match<finish_group>]);
constexpr auto tensor = marked(enclosed(square_brackets, -comma_list(item))[build<SyntaxKind::tensor>]);
constexpr auto primary_def =
    name | number | group | tensor | plain_string | format_string | constant | conditional | block;

constexpr auto call = arguments[on_match<push_call>];
constexpr auto index =
    enclosed(square_brackets, required(one_or_tuple(subscript), subscript.name))[build<SyntaxKind::index>];
constexpr auto attribute = (token(".") >> required(name))[on_match<push_attribute>];
constexpr auto postfix_def = marked(primary >> *(call | index | attribute));

BOOST_SPIRIT_DEFINE(primary, argument, subscript)

}  // namespace

void reject_lone_spread(State& state, const Match& /*match*/) {
  if (state.tree.top().kind == SyntaxKind::spread) {
    state.reject(
        state.tree.top().span,
        "expected an expression, found `*`, which spreads a tuple only in a call, a tuple or a tensor");
  }
}

BOOST_SPIRIT_DEFINE(postfix, name, item, arguments)
BOOST_SPIRIT_INSTANTIATE(PostfixRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(NameRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(ItemRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(ArgumentsRule, Iterator, Context)

}  // namespace ricci::core::parsing
