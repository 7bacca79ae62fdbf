#include <sstream>

#include "tests/session/checks.hpp"

namespace ricci::test {

using namespace checks;

BOOST_AUTO_TEST_SUITE(public_values)

BOOST_AUTO_TEST_CASE(each_kind_is_told_apart_after_its_session_has_ended) {
  using enum Value::Kind;
  const std::vector<std::tuple<const char*, Value::Kind, const char*>> cases{
      {"None", none, "None"},
      {"1 < 2", boolean, "True"},
      {"2^70", integer, "1180591620717411303424"},
      {"0.5", real, "0.5"},
      {"2j", complex, "2j"},
      {"'a'", string, "a"},
      {"(1, 'a')", tuple, "(1, 'a')"},
      {"sym x; 2 * x", formula, "2 * x"},
      {"float32", other, "float32"},
      {"[1]", tensor, ""},
      {"dict(a=1)", dict, ""},
      {"sin", function, ""},
      {"x -> x", function, ""}};
  for (const auto& [source, kind, text] : cases) {
    const Value value = Session().eval(source);
    BOOST_TEST((value.kind() == kind && value.is_none() == (kind == none)), source);
    BOOST_TEST(mentions(value.str(), text), value.str());
  }
}

BOOST_AUTO_TEST_CASE(numbers_convert_only_where_they_fit) {
  BOOST_TEST(Value(-3).as<int>() == -3);
  BOOST_TEST(Value(-3).as<float>() == -3);
  BOOST_TEST(Value(UINT64_MAX).as<std::uint64_t>() == UINT64_MAX);
  BOOST_TEST(Value(true).as<bool>());
  BOOST_TEST(Value(2.5F).as<std::complex<double>>() == 2.5);
  BOOST_TEST(Value(Tensor::from_list({{7}})).as<short>() == 7);
  BOOST_TEST(Value(std::string("text")).as<std::string>() == "text");
  BOOST_TEST(Value(4).as<Tensor>().dim() == 0);
  RICCI_CHECK_FAILS(Value(2.0).as<int>(), type, "an integer");
  RICCI_CHECK_FAILS(Value(256).as<std::uint8_t>(), value, "uint8");
  RICCI_CHECK_FAILS(Value(-1).as<std::size_t>(), value, "uint64");
  RICCI_CHECK_FAILS(Value(2).as<bool>(), value, "bool");
  RICCI_CHECK_FAILS(Value(std::complex(0.0, 1.0)).as<double>(), type, "real");
  RICCI_CHECK_FAILS(Value("1").as<double>(), type, "a number");
  RICCI_CHECK_FAILS(Value().as<std::string>(), type, "a string");
  RICCI_CHECK_FAILS(Value(counting({2})).as<double>(), shape, "one element");
  RICCI_CHECK_FAILS(Session().eval("sym x; x").as<double>(), type, "'x'");
  RICCI_CHECK_FAILS(Session().eval("sym x; x").tensor(), type, "'x'");
}

BOOST_AUTO_TEST_CASE(a_tensor_is_copied_in_and_out) {
  Tensor x = counting({2});
  const Value value(x);
  x.fill(5);
  value.tensor().fill(6);
  BOOST_TEST(reals(value.tensor()) == (Reals{0, 1}));
  BOOST_TEST(reals(Value::tuple({1, 2.5}).tensor()) == (Reals{1, 2.5}));
  BOOST_TEST(Value(Tensor::zeros({0, 2})).tensor().shape() == (Extents{0, 2}));
}

BOOST_AUTO_TEST_CASE(tuples_and_dicts_are_built_and_taken_apart) {
  const Value value = Value::dict({{"b", Value::tuple({1, "two", Value()})}, {"a", counting({2})}});
  BOOST_TEST(value.keys() == (std::vector<std::string>{"b", "a"}));
  BOOST_TEST((value.size() == 2 && value["b"].size() == 3 && value[0][2].is_none()));
  BOOST_TEST(value["b"][1].repr() == "'two'");
  BOOST_TEST(value["a"].json() == Session().eval("[0.0, 1.0]").json());
  Session session;
  session.set("d", value);
  BOOST_TEST(session.eval("d.a[1] += d.b[0]; d.a[1]").as<double>() == 2);
  BOOST_TEST(reals(value["a"].tensor()) == (Reals{0, 1}));
  RICCI_CHECK_FAILS(value["c"], name, "'c'");
  RICCI_CHECK_FAILS(value[2], value, "no item 2");
  RICCI_CHECK_FAILS(value["b"].keys(), type, "a dict");
  RICCI_CHECK_FAILS(Value().size(), type, "a tuple or dict");
}

BOOST_AUTO_TEST_CASE(functions_in_parts_keep_their_variables_and_their_session) {
  Session session;
  const Value pair = session.eval("adder(n) = x -> x + n; (adder(1), adder(10))");
  session.set("fs", Value::tuple({pair[1], pair[0], 5}));
  BOOST_TEST(session.eval("fs[0](fs[1](fs[2]))").as<int>() == 16);
  RICCI_CHECK_FAILS(Value::tuple({pair[0], Session().eval("x -> x")}), type, "between sessions");
}

BOOST_AUTO_TEST_CASE(it_prints_on_any_thread) {
  const Value formula = Session().eval("sym x; sqrt(x)");
  std::ostringstream out;
  out << formula << ' ' << Value("a") << ' ' << Value();
  BOOST_TEST(out.str() == "sqrt(x) a None");
  BOOST_TEST(successes_on_threads(4, [&](int) { return formula.latex() == "\\sqrt{x}"; }) == 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
