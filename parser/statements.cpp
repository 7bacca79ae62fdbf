// Statements, and the two expressions that hold them: blocks and `if`.

#include "parser/bindings.hpp"
#include "parser/rules.hpp"

namespace ricci::core::parsing {
namespace {

constexpr BracketKind braces{"{", "}", false};

template <TargetForm form>
void check_top(State& state, const Match& /*match*/) {
  check_target(state, state.tree.top(), form);
}

/// Makes `statement` bind a function. `head` is its name, then its parameters read as arguments.
void define_function(State& state, SyntaxNode& statement, std::span<SyntaxNode* const> head,
                     SyntaxNode* body) {
  SyntaxNode* const target = head.front();
  SyntaxNode function = make_function(state, statement.span, head.subspan(1), body);
  function.name = target->name;
  statement.children = {target, state.tree.add(std::move(function))};
}

bool is_function_head(const SyntaxNode& node) {
  return node.kind == SyntaxKind::call && node.child(0).kind == SyntaxKind::name;
}

template <SyntaxKind kind, TargetForm form>
void push_binding(State& state, const Match& match) {
  SyntaxNode statement = state.tree.gather(kind, match);
  const auto targets = std::span(statement.children).first(statement.children.size() - 1);
  if (targets.size() == 1 && is_function_head(*targets.front())) {
    define_function(state, statement, targets.front()->children, statement.children.back());
  } else {
    for (const SyntaxNode* target : targets) {
      check_target(state, *target, form);
    }
  }
  state.tree.push(std::move(statement));
}

void push_fn(State& state, const Match& match) {
  SyntaxNode* const body = state.tree.pop();
  SyntaxNode statement = state.tree.gather(SyntaxKind::assign, match);
  define_function(state, statement, statement.children, body);
  state.tree.push(std::move(statement));
}

void push_import(State& state, const Match& match) {
  SyntaxNode statement = make_node(SyntaxKind::import, match.span);
  statement.literal = std::move(state.tree.pop()->literal);
  state.tree.push(std::move(statement));
}

void note_if_signed(State& state, const Match& match) {
  const char first = state.reader.text(match.span).front();
  if (first == '+' || first == '-') {
    state.signed_statements.insert(&state.tree.top());
  }
}

constexpr auto update_operator = token_if([](const Token& next, State& state) {
  if (next.kind == TokenKind::update) {
    state.tree.push_operator(next.op);
  }
  return next.kind == TokenKind::update;
});

template <TargetForm form>
constexpr auto check = on_match<check_top<form>>;

constexpr x3::rule<struct StatementsTag> statements = "statements";
constexpr x3::rule<struct KeywordStatementTag> keyword_statement = "a statement";
constexpr x3::rule<struct PlainStatementTag> plain_statement = "a statement";
constexpr x3::rule<struct ValuesTag> values = "an expression";
constexpr x3::rule<struct TargetsTag> targets = "a name";

constexpr auto values_def = one_or_tuple(item);
constexpr auto right_side = continued(required(values));

// Without operators, so that the `in` of a `for` is left alone.
constexpr auto targets_def = one_or_tuple(postfix);

template <TargetForm form>
constexpr auto each_target = required(comma_list(postfix[check<form>]), "a name");

constexpr auto while_loop = token("while") >> required(expression) >> required(block);
constexpr auto for_loop = token("for") >> required(targets)[check<TargetForm::names>] >>
                          required(token("in"), "`in`") >> right_side >> required(block);
constexpr auto function = token("fn") >> required(name) >> required(arguments) >> required(block);
constexpr auto declaration = token("let") >> required(targets) >> required(token("="), "`=`") >> right_side;

constexpr auto keyword_statement_def = marked(
    while_loop[build<SyntaxKind::while_>] | for_loop[build<SyntaxKind::for_>] | function[on_match<push_fn>] |
    declaration[on_match<push_binding<SyntaxKind::let, TargetForm::names>>] |
    token("break")[build<SyntaxKind::break_>] | token("continue")[build<SyntaxKind::continue_>] |
    (token("return") >> -values)[build<SyntaxKind::return_>] |
    (token("del") >> each_target<TargetForm::single>)[build<SyntaxKind::del>] |
    (token("sym") >> each_target<TargetForm::indexed_name>)[build<SyntaxKind::sym>] |
    (token("import") >> required(plain_string, "a path in quotes"))[on_match<push_import>]);

constexpr auto assignment = +(token("=") >> right_side);
constexpr auto update = update_operator[check<TargetForm::single>] >> right_side;
constexpr auto definition = token(":=")[check<TargetForm::indexed_name>] >> continued(required(expression));

constexpr auto plain_statement_def =
    marked(values >> (assignment[on_match<push_binding<SyntaxKind::assign, TargetForm::any>>] |
                      update[build<SyntaxKind::update>] | definition[build<SyntaxKind::define>] |
                      x3::eps[on_match<note_if_signed>]));

constexpr auto separator = token(TokenKind::line_break) | token(";");
constexpr auto statement_end =
    required(+separator | &token("}") | &token(TokenKind::end), "an operator or the end of the statement");
constexpr auto statements_def = *separator >> *((keyword_statement | plain_statement) >> statement_end);

constexpr auto block_def = marked(enclosed(braces, statements)[build<SyntaxKind::block>]);

// Line breaks before an `else` are blanks.
constexpr auto branch = token("if") >> as_condition(required(expression)) >> required(block);
constexpr auto else_word = continued(token("else"));
constexpr auto conditional_def =
    marked((branch >> *(else_word >> branch) >>
            -(else_word >> required(block, "`{` or `if`")))[build<SyntaxKind::if_>]);

BOOST_SPIRIT_DEFINE(statements, keyword_statement, plain_statement, values, targets)

}  // namespace

BOOST_SPIRIT_DEFINE(block, conditional)
BOOST_SPIRIT_INSTANTIATE(BlockRule, Iterator, Context)
BOOST_SPIRIT_INSTANTIATE(ConditionalRule, Iterator, Context)

void read_statements(State& state) {
  constexpr auto program = statements >> required(token(TokenKind::end), "a statement");
  Iterator first = state.reader.begin();
  program.parse(first, state.reader.end(), Context(state), x3::unused, x3::unused);
}

}  // namespace ricci::core::parsing
