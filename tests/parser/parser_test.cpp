#include "parser/parser.hpp"

#include <bit>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <initializer_list>
#include <random>

#include "parser/large_stack.hpp"
#include "tree_text.hpp"

namespace ricci::core {
namespace {

struct Case {
  std::string source;
  std::string expected;
};

std::string repeat(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) {
    result += text;
  }
  return result;
}

struct Parsing {
  NameTable names;
  BudgetPtr budget = std::make_shared<MemoryBudget>();
  std::stop_source stop;

  ProgramPtr read(const std::string& source) {
    return parse("a.ric", source, names, budget, stop.get_token());
  }

  Error error_of(const std::string& source) {
    try {
      read(source);
    } catch (const Error& error) {
      BOOST_REQUIRE(error.position() != nullptr);
      return error;
    }
    throw std::logic_error("no error in " + source.substr(0, 80));
  }

  void check_trees(std::initializer_list<Case> cases) {
    for (const auto& [source, expected] : cases) {
      BOOST_TEST_INFO_SCOPE(source);
      BOOST_TEST(tree_text(read(source)->root()) == "(block " + expected + ")");
    }
  }

  /// Each case gives the start of `LINE:COLUMN MESSAGE`.
  void check_errors(ErrorKind kind, std::initializer_list<Case> cases) {
    for (const auto& [source, expected] : cases) {
      BOOST_TEST_INFO_SCOPE(source.substr(0, 80));
      const Error error = error_of(source);
      const auto found =
          fmt::format("{}:{} {}", error.position()->line, error.position()->column, error.what());
      BOOST_TEST((error.kind() == kind), found);
      BOOST_TEST(found.substr(0, expected.size()) == expected);
    }
  }

  /// The text of each node of the first statement, parents first.
  std::string spans(const std::string& source) {
    const ProgramPtr program = read(source);
    std::string text;
    std::vector<const SyntaxNode*> pending{&program->root().child(0)};
    while (!pending.empty()) {
      const SyntaxNode& node = *pending.back();
      pending.pop_back();
      text += source.substr(node.span.begin, node.span.end - node.span.begin) + "|";
      pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
    }
    return text;
  }
};

BOOST_FIXTURE_TEST_SUITE(parser, Parsing)

BOOST_AUTO_TEST_CASE(operators_follow_their_precedence) {
  check_trees({
      {"a + b - c * d / e // f % g @ h", "(+,- a b (*,/,//,%,@ c d e f g h))"},
      {"(a + b) + c", "(+ (+ a b) c)"},
      {"-2^2", "(- (^ 2 2))"},
      {"a**b^c", "(^ a (^ b c))"},
      {"-a^-b^c*d", "(* (- (^ a (- (^ b c)))) d)"},
      {"~+-a", "(~ (+ (- a)))"},
      {"a | b & c << d + 1 >> e", "(| a (& b (<<,>> c (+ d 1) e)))"},
      {"a < b <= c > d >= e == f != g|h", "(<,<=,>,>=,==,!= a b c d e f (| g h))"},
      {"a in b not in c is d is not e", "(in,not in,is,is not a b c d e)"},
      {"not not a<-1 and b and c or d", "(or (and (not (not (< a (- 1)))) b c) d)"},
      {"notes or info", "(or notes info)"},
      {"θ * σ2 + _x + 变量", "(+,+ (* θ σ2) _x 变量)"},
  });
}

BOOST_AUTO_TEST_CASE(brackets_calls_and_indices) {
  check_trees({
      {"(); (a); (a,); (a, *b,)", "(tuple) a (tuple a) (tuple a (spread b))"},
      {"[]; [[1], *t,]", "(tensor) (tensor (tensor 1) (spread t))"},
      {"f()(a, k=1, *t,).x[0]", "(index (dot:x (call (call f) a (spread t) (keyword:k 1))) 0)"},
      {"x[:, 1:, :-1, ::2, a:b:c, ...]",
       "(index x (tuple (slice None None None) (slice 1 None None) (slice None (- 1) None) "
       "(slice None None 2) (slice a b c) ...))"},
      {"x[i,]", "(index x (tuple i))"},
      {"True, False, None", "(tuple True False None)"},
  });
}

BOOST_AUTO_TEST_CASE(functions) {
  check_trees({
      {"x -> y -> x or y", "(fn (param:x) (fn (param:y) (or x y)))"},
      {"() -> 1; (x) -> 1; (*r) -> 1", "(fn 1) (fn (param:x) 1) (fn (rest:r) 1)"},
      {"g((x, k=2) -> x, 1)", "(call g (fn (param:x) (param:k 2) x) 1)"},
      {"f(k=1, *r, j) = k, j", "(= f (fn:f (param:k 1) (rest:r) (param:j) (tuple k j)))"},
      {"let f(x) = x", "(let f (fn:f (param:x) x))"},
      {"fn f(x,) { return; return x, 1 }", "(= f (fn:f (param:x) (block (return) (return (tuple x 1)))))"},
      {"() -> { return 1 }", "(fn (block (return 1)))"},
  });
}

BOOST_AUTO_TEST_CASE(statements) {
  check_trees({
      {"a = b = 0", "(= a b 0)"},
      {"a, = t", "(= (tuple a) t)"},
      {"(a, b.c), d[0] = 1, *t", "(= (tuple (tuple a (dot:c b)) (index d 0)) (tuple 1 (spread t)))"},
      {"let a, b = t", "(let (tuple a b) t)"},
      {"for k, v in 1, 2 { continue }", "(for (tuple k v) (tuple 1 2) (block (continue)))"},
      {"while c { if d { break } }", "(while c (block (if d (block (break)))))"},
      {"y = if a { 1 } else if b { 2 } else {}", "(= y (if a (block 1) b (block 2) (block)))"},
      {"{ 1 } + 2", "(+ (block 1) 2)"},
      {"del a, d.w; import 'x.ric'", "(del a (dot:w d)) (import:x.ric)"},
      {"sym x, A[m, 3]", "(sym x (index A (tuple m 3)))"},
      {"H[i < 4] := sum[k](k)", "(:= (index H (< i 4)) (call (index sum k) k))"},
      {"x **= 2", "(update,^ x 2)"},
  });
  for (const char* op : {"+", "-", "*", "/", "//", "%", "@", "^", "<<", ">>", "&", "|"}) {
    check_trees({{fmt::format("x[0] {}= 1,", op), fmt::format("(update,{} (index x 0) (tuple 1))", op)}});
  }
}

BOOST_AUTO_TEST_CASE(line_breaks) {
  BOOST_TEST(read(" # nothing\n;")->root().children.empty());
  check_trees({
      {"\xEF\xBB\xBF#!ricci\r\na\r\n\r\nb;;c # d", "a b c"},
      {"a + # more\n\n b and\n c", "(and (+ a b) c)"},
      {"f =\n x ->\n x; y :=\n 1", "(= f (fn (param:x) x)) (:= y 1)"},
      {"[a\n- b, {c\n(d)}\n]", "(tensor (- a b) (block c d))"},
      {"if a {}\n# note\nelse {}\nif b {}\n(c)", "(if a (block) (block)) (if b (block)) c"},
      {"a,\nb", "(tuple a) b"},
      {"(-a)\nb = { -c }\nif d { -e }", "(- a) (= b (block (- c))) (if d (block (- e)))"},
  });
}

BOOST_AUTO_TEST_CASE(numbers) {
  check_trees({
      {"0; 00; 1_000; 0x1F; 0b1_01; 0o17", "0 0 1000 31 5 15"},
      {".5; 5.; 1e-3; 1.E+2; 007.5; 2j; 1.5e1J", "0.5f 5f 0.001f 100f 7.5f 2j 15j"},
      {"9223372036854775807; 9_223372036854775808", "9223372036854775807 10#9223372036854775808"},
      {"0xffff_ffff_ffff_ffff", "16#ffffffffffffffff"},
      {"1e400; 1e-400; 5e-324; 0e999", "inff 0f 5e-324f 0f"},
      {"1e+99999999999999999999; 1e-99999999999999999999", "inff 0f"},
      {"1" + repeat("0", 400) + ".e-1; ." + repeat("0", 400) + "1e1", "inff 0f"},
  });
}

BOOST_AUTO_TEST_CASE(floats_of_17_digits_keep_their_bits) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 5'000; ++i) {
    const auto value = std::bit_cast<double>(random() >> 1);
    if (std::isfinite(value)) {
      BOOST_REQUIRE_EQUAL(std::get<double>(read(fmt::format("{:.16e}", value))->root().child(0).literal),
                          value);
    }
  }
}

BOOST_AUTO_TEST_CASE(strings) {
  check_trees({
      {R"(""; 'a"#θ{'; "\"\'\\\n\t")", "'' 'a\"#θ{' '\"'\\\n\t'"},
      {R"("\101\x41\xe9\u03b8\U0001d465\d")", "'AAéθ𝑥\\d'"},
      {"'a\\\r\nb'", "'ab'"},
      {R"(f""; f" {{a}} {x}\n")", "(format) (format ' {a} ' (field x) '\n')"},
      {"f'{x!r:>{w}.{n}f}'", "(format (field:r x (format '>' (field w) '.' (field n) 'f')))"},
      {"f'{x:=5}{y:#x}{a != b}'",
       "(format (field x (format '=5')) (field y (format '#x')) (field (!= a b)))"},
      {"f'{x = }{y=:.1f}'", "(format 'x = ' (field:r x) 'y=' (field y (format '.1f')))"},
      {"f'{g(k=1, *t)=!s}'", "(format 'g(k=1, *t)=' (field:s (call g (spread t) (keyword:k 1))))"},
      {"f'{f'{d['k']}'}'", "(format (field (format (field (index d 'k')))))"},
  });
}

BOOST_AUTO_TEST_CASE(spans_are_exact) {
  BOOST_TEST(spans(" (a) * ( b + 1 ) # c") == "(a) * ( b + 1 )|a|b + 1|b|1|");
  BOOST_TEST(spans("- (a) ^ (b) ") == "- (a) ^ (b)|(a) ^ (b)|a|b|");
  BOOST_TEST(spans("(f)(k = 1).x ") == "(f)(k = 1).x|(f)(k = 1)|f|k = 1|1|");
  BOOST_TEST(spans("t = (x) -> (1, 's')") == "t = (x) -> (1, 's')|t|(x) -> (1, 's')|x|(1, 's')|1|'s'|");
  BOOST_TEST(spans("f'a{ b }'") == "f'a{ b }'|a|{ b }|b|");
  BOOST_TEST(spans("if a { b }\n\nc") == "if a { b }|a|{ b }|b|");
}

BOOST_AUTO_TEST_CASE(errors_say_what_was_expected) {
  check_errors(ErrorKind::syntax,
               {
                   {"1 +\n\n* 2", "3:1 expected an expression, found `*`"},
                   {"a\n* 2", "2:1 expected an expression, found `*`"},
                   {"θ σ", "1:3 expected an operator or the end of the statement, found `σ`"},
                   {"f(1\ny = 2", "2:1 expected `)` to close the `(` at line 1, column 2, found `y`"},
                   {"[1,,2]", "1:4 expected `]`"},
                   {"}", "1:1 expected a statement, found `}`"},
                   {"x[]", "1:3 expected an index, found `]`"},
                   {"x = while a {}", "1:5 expected an expression, found the reserved word `while`"},
                   {"if x\n{}", "1:5 expected `{`, found the end of the line"},
                   {"if x {} else 1", "1:14 expected `{` or `if`, found a number"},
                   {"a not b", "1:7 expected `in`"},
                   {"import x", "1:8 expected a path in quotes"},
                   {"x = -", "1:6 expected an expression, found the end of the text"},
                   {"{ x.", "1:5 expected a name"},
                   {"for x", "1:6 expected `in`"},
               });
}

BOOST_AUTO_TEST_CASE(bad_characters_and_literals) {
  check_errors(
      ErrorKind::syntax,
      {
          {"x = 1; 2x", "1:8 there is no implicit multiplication; write `2*x`"},
          {"2.5jump", "1:1 there is no implicit multiplication; write `2.5*jump`"},
          {"007", "1:1 an integer cannot have leading zeros"},
          {"0b12", "1:1 `0b12` is not a number"},
          {"1__0", "1:1 `1__0` is not a number"},
          {"x = −1", "1:5 expected an expression, found a minus sign, `−` (U+2212); write `-`"},
          {"a×b", "1:2 expected an operator or the end of the statement, found a multiplication sign"},
          {"“a”", "1:1 expected a statement, found a curly quote"},
          {"\u00A0a", "1:1 expected a statement, found a no-break space, U+00A0"},
          {std::string(1, '\0'), "1:1 expected a statement, found the character U+0000"},
          {"a\n'é\xE9'", "2:3 the byte 0xE9 is not valid UTF-8"},
          {"# \xED\xA0\x80", "1:3 the byte 0xED"},
          {"('a\n')", "1:2 expected `'` to close this string"},
          {"f\"a", "1:1 expected `\"` to close this string"},
          {R"('\x4')", "1:2 expected a character's number"},
          {R"('\ud800')", "1:2 expected a character's number"},
          {"f'a}'", "1:4 this `}` closes no field"},
          {"f'{}'", "1:4 expected an expression"},
          {"f'{x!a}'", "1:6 expected `r` or `s`"},
          {"f'{x:.3f'", "1:3 expected `}` to close this field"},
      });
}

BOOST_AUTO_TEST_CASE(bad_targets_and_parameters) {
  check_errors(ErrorKind::syntax, {
                                      {"a + b = 1", "1:1 expected a variable"},
                                      {"a, f(x)[0] = 1", "1:4 expected a variable"},
                                      {"a = f(x) = 1", "1:5 expected a variable"},
                                      {"a, b += 1", "1:1 expected a variable"},
                                      {"del (a, b)", "1:5 expected a variable"},
                                      {"let a[0] = 1", "1:5 expected a name to declare, found `a[0]`"},
                                      {"for a.b in c {}", "1:5 expected a name to declare"},
                                      {"sym 1", "1:5 expected a name"},
                                      {"a.b[i] := 1", "1:1 expected a name"},
                                      {"f(1) = 2", "1:3 expected a parameter name, found `1`"},
                                      {"((a, b)) -> a", "1:2 expected a parameter name"},
                                      {"1 + (k=1) -> k", "1:1 expected parameters before `->`"},
                                      {"fn f(x, *x) {}", "1:9 the parameter `x` is given twice"},
                                      {"(*a, *b) -> 1", "1:6 a function takes only one `*` parameter"},
                                      {"f(a=1, b) = 1", "1:8 the parameter `b` needs a default"},
                                      {"f(k=1, k=2)", "1:8 the keyword `k` is given twice"},
                                      {"f(k=1, 2)", "1:8 a positional argument cannot follow a keyword"},
                                      {"f(a.b=1)", "1:3 expected a name before `=`"},
                                      {"(a = 1)", "1:2 an assignment cannot stand in parentheses"},
                                      {"(b, a = 1)", "1:5 an assignment cannot stand in parentheses"},
                                      {"(*a)", "1:2 expected an expression, found `*`"},
                                  });
}

BOOST_AUTO_TEST_CASE(misplaced_statements) {
  check_errors(ErrorKind::syntax,
               {
                   {"break", "1:1 `break` is outside a loop"},
                   {"while a { f() = { continue } }", "1:19 `continue` is outside a loop of its function"},
                   {"while { break } {}", "1:9 `break` is outside a loop"},
                   {"{ return 1 }", "1:3 `return` is outside a function"},
                   {"L = 1\n- 2\nL", "2:1 this statement starts with `-`"},
                   {"for i in t { s = 1\n+ a * b }", "2:1 this statement starts with `+`"},
                   {"if a { 1 } else { { -b } }; c", "1:21 this statement starts with `-`"},
               });
}

BOOST_AUTO_TEST_CASE(text_that_more_lines_could_complete) {
  check_errors(
      ErrorKind::incomplete,
      {
          {"(1 + 2", "1:7 expected `)` to close the `(` at line 1, column 1, found the end of the text"},
          {"[1, -", "1:6 expected an expression and then `]` to close the `[` at line 1, column 1"},
          {"fn f() {\n  a\n", "2:4 expected `}` to close the `{` at line 1, column 8"},
          {"1 + # more\n", "1:4 expected an expression"},
          {"x =", "1:4"},
          {"x +=", "1:5"},
          {"x :=", "1:5"},
          {"x ->", "1:5"},
          {"a is not", "1:9"},
          {"a and", "1:6"},
          {"(if x", "1:6"},
          {"'a\\\n", "1:3"},
      });
}

BOOST_AUTO_TEST_CASE(nesting_is_limited_and_needs_no_stack_of_the_caller) {
  const auto check = [&] {
    for (const auto& [open, close] : {std::pair{"(", ")"},
                                      {"(", ",)"},
                                      {"[", "]"},
                                      {"f(k=", ")"},
                                      {"x[:", "]"},
                                      {"{", "}"},
                                      {"if (c) {", "}"},
                                      {"for i in t {", "}"},
                                      {"if ", " {}"},
                                      {"f'{", "}'"},
                                      {"(k=", ") -> k"}}) {
      const auto nest = [first = open, last = close](std::size_t levels) {
        return repeat(first, levels) + "1" + repeat(last, levels);
      };
      BOOST_TEST_INFO_SCOPE(open);
      BOOST_CHECK_NO_THROW(read(nest(max_nesting)));
      BOOST_TEST((error_of(nest(max_nesting + 1)).kind() == ErrorKind::limit));
    }
    BOOST_CHECK_NO_THROW(read(repeat("if f'{", max_nesting) + "1" + repeat("}' {}", max_nesting)));
  };
  parsing::run_on_large_stack(std::size_t{1} << 20, check);
  check_errors(ErrorKind::limit, {{repeat("(", 100'000), "1:1001 this passes the limit of 1000 levels"}});
}

BOOST_AUTO_TEST_CASE(chains_end_at_the_height_limit) {
  for (const auto& [before, after] :
       {std::pair{"-", ""}, {"not ", ""}, {"x^", ""}, {"x -> ", ""}, {"", ".a"}, {"", "()"}, {"", "[0]"}}) {
    const auto chain = [first = before, last = after](std::size_t links) {
      return repeat(first, links) + "x" + repeat(last, links);
    };
    BOOST_TEST(read(chain(Program::max_height - 1))->root().height == Program::max_height);
    BOOST_TEST((error_of(chain(Program::max_height + 1)).kind() == ErrorKind::limit));
  }
}

BOOST_AUTO_TEST_CASE(long_runs_stay_flat) {
  constexpr std::size_t count = 100'000;
  BOOST_TEST(read("1" + repeat("+1", count))->root().child(0).operators.size() == count);
  BOOST_TEST(read("[" + repeat("1,", count) + "]")->root().child(0).children.size() == count);
  BOOST_TEST(read(repeat("x += 1\n", count))->root().children.size() == count);
  BOOST_TEST(read(repeat("if a {} else ", count) + "{}")->root().child(0).children.size() == 2 * count + 1);
}

BOOST_AUTO_TEST_CASE(size_memory_and_cancellation) {
  check_errors(ErrorKind::limit,
               {{std::string(max_source_bytes + 1, ' '), "1:1 the source passes the limit of 64 MiB"}});

  budget = std::make_shared<MemoryBudget>(1 << 20);
  const ProgramPtr small = read("1 + 1");
  const std::size_t held = budget->live();
  BOOST_TEST(held > 0U);
  BOOST_TEST((error_of(repeat("1;", 100'000)).kind() == ErrorKind::limit));
  BOOST_TEST(budget->live() == held);

  stop.request_stop();
  BOOST_CHECK_THROW(read("1"), Cancelled);
}

BOOST_AUTO_TEST_CASE(random_text_gives_a_tree_or_a_placed_error) {
  constexpr std::array pieces{"x",  "1",  "(", ")",   "[",      "]",    "{",    "}",  ",", ":",
                              "=",  "->", "*", "-",   "^",      ".",    "\n",   ";",  " ", "'",
                              "f'", "\\", "!", "if ", " else ", "not ", "let ", "+=", "é"};
  std::mt19937 random(1);
  for (int i = 0; i < 20'000; ++i) {
    std::string source;
    for (std::size_t length = 1 + random() % 8; length > 0; --length) {
      source += pieces.at(random() % pieces.size());
    }
    try {
      read(source);
    } catch (const Error& error) {
      const bool syntax = error.kind() == ErrorKind::syntax || error.kind() == ErrorKind::incomplete;
      BOOST_REQUIRE_MESSAGE(syntax && error.position() != nullptr, source);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::core
