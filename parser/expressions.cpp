// The operators, from the loosest to the tightest.

#include "parser/bindings.hpp"
#include "parser/rules.hpp"

namespace ricci::core::parsing {
namespace {

using enum Operator;

template <Operator op>
constexpr auto note = [](const auto& context) { state_of(context).tree.push_operator(op); };

/// Any of `ops`, which is pushed.
template <Operator... ops>
constexpr auto infix = token_if([](const Token& next, State& state) {
  const bool accepted = next.kind == TokenKind::infix && ((next.op == ops) || ...);
  if (accepted) {
    state.tree.push_operator(next.op);
  }
  return accepted;
});

void defer_prefix(State& state, const Match& match) {
  state.tree.defer(SyntaxKind::unary, match);
}

void defer_power(State& state, const Match& /*match*/) {
  Match from_base = state.tree.start_match_at_top();
  --from_base.first_operator;
  state.tree.defer(SyntaxKind::binary, from_base);
}

void defer_lambda(State& state, const Match& /*match*/) {
  const SyntaxNode& head = state.tree.top();
  if (head.kind != SyntaxKind::name && head.kind != SyntaxKind::tuple) {
    state.reject(head.span, "expected parameters before `->`, as in `x -> ...` or `(x, y) -> ...`");
  }
  state.tree.defer(SyntaxKind::function, state.tree.start_match_at_top());
}

SyntaxNode make_lambda(State& state, const SyntaxNode& head_and_body) {
  const std::span<SyntaxNode* const> parts = head_and_body.children;
  const SyntaxNode& head = *parts.front();
  return make_function(state, head_and_body.span,
                       head.kind == SyntaxKind::tuple ? std::span(head.children) : parts.first(1),
                       parts.back());
}

void complete_deferred(State& state, const Match& match) {
  while (state.tree.has_deferred(match)) {
    SyntaxNode node = state.tree.resume(match);
    state.tree.push(node.kind == SyntaxKind::function ? make_lambda(state, node) : std::move(node));
  }
}

/// One flat node for a run of operands, or the operand itself if it stands alone.
template <SyntaxKind kind>
constexpr auto run_of(const auto& operand, const auto& separator) {
  return marked(operand >> -(+(separator >> continued(required(operand))))[build<kind>]);
}

/// An operand after any number of prefixes, which are deferred.
constexpr auto prefixed(const auto& prefix, const auto& operand) {
  return operand | (+marked(prefix[on_match<defer_prefix>]) >> required(operand));
}

/// Completes the nodes that `chain` defers, from the right.
constexpr auto nested_right(const auto& chain) {
  return marked(chain >> x3::eps[on_match<complete_deferred>]);
}

constexpr const char* an_expression = expression.name;
constexpr x3::rule<struct DisjunctionTag> disjunction = an_expression;
constexpr x3::rule<struct ConjunctionTag> conjunction = an_expression;
constexpr x3::rule<struct NegationTag> negation = an_expression;
constexpr x3::rule<struct ComparisonTag> comparison = an_expression;
constexpr x3::rule<struct UnionTag> bit_union = an_expression;
constexpr x3::rule<struct IntersectionTag> bit_intersection = an_expression;
constexpr x3::rule<struct ShiftTag> shift = an_expression;
constexpr x3::rule<struct SumTag> sum = an_expression;
constexpr x3::rule<struct ProductTag> product = an_expression;
constexpr x3::rule<struct FactorTag> factor = an_expression;
constexpr x3::rule<struct SignedOperandTag> signed_operand = an_expression;

constexpr auto comparator = infix<less, less_equal, greater, greater_equal, equal, not_equal> |
                            token("in")[note<in>] |
                            (token("not") >> required(token("in"), "`in` after `not`"))[note<not_in>] |
                            (token("is") >> (continued(token("not"))[note<is_not>] | x3::eps[note<is>]));
constexpr auto sign = token("-")[note<negate>] | token("+")[note<identity>] | token("~")[note<invert>];

constexpr auto expression_def =
    nested_right(disjunction >> *(token("->")[on_match<defer_lambda>] >> continued(required(disjunction))));
constexpr auto disjunction_def = run_of<SyntaxKind::disjunction>(conjunction, token("or"));
constexpr auto conjunction_def = run_of<SyntaxKind::conjunction>(negation, token("and"));
constexpr auto negation_def = nested_right(prefixed(token("not")[note<logical_not>], comparison));
constexpr auto comparison_def = run_of<SyntaxKind::comparison>(bit_union, comparator);
constexpr auto bit_union_def = run_of<SyntaxKind::binary>(bit_intersection, infix<bit_or>);
constexpr auto bit_intersection_def = run_of<SyntaxKind::binary>(shift, infix<bit_and>);
constexpr auto shift_def = run_of<SyntaxKind::binary>(sum, infix<shift_left, shift_right>);
constexpr auto sum_def = run_of<SyntaxKind::binary>(product, infix<add, subtract>);
constexpr auto product_def =
    run_of<SyntaxKind::binary>(factor, infix<multiply, divide, floor_divide, modulo, matmul>);

// Signs and powers form one chain, since each takes all that follows it: `-a^-b^c` is `-(a^(-(b^c)))`.
constexpr auto factor_def = nested_right(
    signed_operand >> *(infix<power>[on_match<defer_power>] >> continued(required(signed_operand))));
constexpr auto signed_operand_def = prefixed(sign, postfix);

BOOST_SPIRIT_DEFINE(disjunction, conjunction, negation, comparison, bit_union, bit_intersection, shift, sum,
                    product, factor, signed_operand)

}  // namespace

BOOST_SPIRIT_DEFINE(expression)
BOOST_SPIRIT_INSTANTIATE(ExpressionRule, Iterator, Context)

}  // namespace ricci::core::parsing
