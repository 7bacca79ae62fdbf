#include <set>
#include <sstream>

#include "tests/session/checks.hpp"

namespace ricci::test {

using namespace checks;
using Names = std::vector<std::string>;

BOOST_AUTO_TEST_SUITE(public_expressions)

BOOST_AUTO_TEST_CASE(it_prints_as_text_and_as_a_tree) {
  const NodeExpr program = Session().parse("y = a + sin(b) * 2  # why\ny -= f(k='s')[1:].T");
  std::ostringstream out;
  out << program;
  BOOST_TEST(out.str() == "y = a + sin(b) * 2  # why\ny -= f(k='s')[1:].T");
  BOOST_TEST(program.tree() ==
             "(block (assign y (+ a (* (call sin b) 2))) (-= y (attribute T (index (call f (keyword k 's')) "
             "(slice 1 None None)))))");
  BOOST_TEST(program.free_names() == (Names{"a", "b", "f", "sin"}));
  const NodeExpr sum = program.children()[0].children()[1];
  BOOST_CHECK(sum.kind() == NodeExpr::Kind::binary && sum.operators() == std::vector<std::string_view>{"+"});
  BOOST_TEST(sum.text() == "a + sin(b) * 2");
  BOOST_TEST(sum.children()[0].name() == "a");
  BOOST_TEST(sum.children()[1].children()[1].literal().as<int>() == 2);
  BOOST_TEST(sum.literal().is_none());
  const Position position = program.children()[1].children()[1].position();
  BOOST_TEST((position.file == "<expr>" && position.line == 2 && position.column == 6));
}

BOOST_AUTO_TEST_CASE(a_visitor_meets_every_kind) {
  const NodeExpr program = Session().parse(R"(
    import "other.ric"
    sym s, v[3]
    fn f(a, b=1, *rest) { if not a and b or 1 < a <= 2 { return (a, *rest) } else { let c = [a]; del c } }
    for i in range(3) { while True { break }; continue }
    C[i] := v[i]; x = f"{s:.2f}!"; x += f(b=v[1:].T * 2))");
  std::set<NodeExpr::Kind> kinds;
  program.visit([&](const NodeExpr& node) {
    kinds.insert(node.kind());
    BOOST_TEST(mentions(program.text(), node.text()));
    BOOST_TEST(node.position().line >= 1);
    return !node.tree().empty();
  });
  BOOST_TEST(kinds.size() == static_cast<std::size_t>(NodeExpr::Kind::define) + 1);
  BOOST_TEST(program.children()[0].literal().as<std::string>() == "other.ric");
}

BOOST_AUTO_TEST_CASE(a_visitor_goes_in_order_and_may_skip_children) {
  Names names;
  Session().parse("a + f(b) + c").visit([&](const NodeExpr& node) {
    if (node.kind() == NodeExpr::Kind::name) {
      names.emplace_back(node.name());
    }
    return node.kind() != NodeExpr::Kind::call;
  });
  BOOST_TEST(names == (Names{"a", "c"}));
}

BOOST_AUTO_TEST_CASE(any_depth_is_walked) {
  const NodeExpr deep = Session().parse(std::string(900, '[') + "x" + std::string(900, ']'));
  int count = 0;
  deep.visit([&](const NodeExpr&) { return ++count > 0; });
  BOOST_TEST(count == 902);
  BOOST_TEST(std::ranges::count(deep.tree(), ')') == 901);
}

BOOST_AUTO_TEST_CASE(it_is_evaluated_many_times_and_in_any_session) {
  Session session;
  const NodeExpr program = session.parse("n += 1; 10 * n");
  session.set("n", 0);
  BOOST_TEST(session.eval(program).as<int>() == 10);
  BOOST_TEST(session.eval(program).as<int>() == 20);
  BOOST_TEST(session.eval(program.children()[1]).as<int>() == 20);
  BOOST_TEST(Session().eval(program, {.variables = Vars{{"n", 4}}}).as<int>() == 50);
  RICCI_CHECK_FAILS(session.parse("1 +* 2"), syntax, "");
  RICCI_CHECK_FAILS(session.parse("(1 +"), incomplete, "");
}

BOOST_AUTO_TEST_CASE(an_inner_node_means_what_it_did_in_its_place) {
  Session session;
  const auto argument = [&](const char* source) { return session.parse(source).children()[0].children()[1]; };
  BOOST_TEST(session.eval(argument("f(1\n  + 2)")).as<int>() == 3);
  BOOST_TEST(session.eval(argument("f((1 + 2) * (3 + 4))")).as<int>() == 21);
  BOOST_TEST(session.eval(argument("f(abs  # why\n (-2))")).as<int>() == 2);
  BOOST_TEST(session.eval(argument("f({ let a = 1\n a + 1 })")).as<int>() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
