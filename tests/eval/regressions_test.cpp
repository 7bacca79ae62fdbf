#include "tests/eval/tables.hpp"
#include "tests/support/temporary_folder.hpp"

namespace ricci::test {
namespace {

bool is_limit(const Error& error) {
  return error.kind() == Error::Kind::limit;
}

std::string shown_within(std::size_t bytes, std::string_view source) {
  return Session({.max_memory = bytes}).eval(source).str();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(regressions)

BOOST_AUTO_TEST_CASE(corners_follow_numpy) {
  check_shown({
      {"(round(2.5), round(2.665, 2), round(7), round(1.5 + 2.5j))", "(2.0, 2.66, 7, (2+2j))"},
      {"round(2.665, 2) == round([2.665], 2)[0]", "True"},
      {"x = array(2.5); (sum(x, axis=0), max(x, axis=-1), argmin(x, axis=0), any(x, 0))",
       "(2.5, 2.5, 0, True)"},
      {"x = array(2^63 - 1); (x < 2^63, x == 2^63, 2^63 > x, -x - 1 > -2^63 - 1)",
       "(True, False, True, True)"},
      {"(([-inf, 4] ^ full(2, 0.5))[0], ([-inf, 4] ^ 0.5)[0])", "(inf, nan)"},
      {"dot(ones(2, dtype=float32), 2.0).dtype", "float64"},
      {"array(2.0^63) == 2^63", "True"},
      {"(clip(5, a_min=0, a_max=3), clip(5, max=4), clip(-1, min=0), clip(5, None, 2))", "(3, 4, 0, 2)"},
  });
  check_refused({
      {"sum(2.5, axis=1)", "axis 1 is out of range for a tensor of rank 0"},
      {"argmax(ones((2, 2)), axis=(0, 1))", "an axis must be an integer"},
      {"clip(1, 2, 3, 4)", "at most 3"},
  });
}

BOOST_AUTO_TEST_CASE(keywords_name_only_parameters) {
  check_shown({{"f(a, *rest, b=1, c=2) = (a, rest, b, c); f(0, 5, c=7)", "(0, (5,), 1, 7)"}});
  check_refused({
      {"fn f(a) { local = a }; f(1, local=2)", "no parameter 'local'"},
      {"f(*rest) = 0; f(rest=2)", "no parameter 'rest'"},
      {"f(alpha) = 0; f(alpah=2)", "did you mean 'alpha'"},
      {"f(a) = 0; f(1, a=2)", "two values for 'a'"},
  });
}

BOOST_AUTO_TEST_CASE(a_tuple_of_functions_may_have_the_name_of_a_reduction) {
  check_shown({{"sum = (abs,); sum[0](-2)", "2"}});
}

BOOST_AUTO_TEST_CASE(a_comment_does_not_hide_lines_that_end_in_cr) {
  check_refused({{"# title\rx = 1\rx", "carriage return"}});
  check_shown({{"# title\r\nx = 1 # one\r\nx # last\r", "1"}});
}

BOOST_AUTO_TEST_CASE(imports) {
  TemporaryFolder folder;
  const auto run = [&](const char* main, const char* library) {
    folder.write("library.ric", library);
    return Session({.allow_files = true}).eval(Script::read(folder.write("main.ric", main))).str();
  };
  BOOST_TEST(run("n = 0; import 'library.ric'; n += 1; n", "import 'main.ric'") == "1");
  BOOST_CHECK_EXCEPTION(run("import 'library.ric'; n", "n = 1\n  - 2\n"), Error,
                        [](const Error& error) { return error.position()->line == 2; });
}

// Were a turn to cost as much as the container is long, these would take many minutes.
BOOST_AUTO_TEST_CASE(changing_distant_items_stays_linear) {
  check_shown({
      {"n = 200_000; t = (*range(n),); for i in range(n // 2) { t[i], t[-1-i] = t[-1-i], t[i] }; t[0]",
       "199999"},
      {"d = dict(n=0); for i in range(200_000) { d[str(i)] = i; d.n += 1 }; d.n", "200000"},
  });
}

BOOST_AUTO_TEST_CASE(a_loop_finishes_the_items_that_it_stores) {
  const std::string prefix = "x = arange(3.0); t = (0,) * 40; finished = explain(realize(x + 1)); ";
  for (const char* turn : {"t[i] = x + i; t[-1-i] = x - i", "t[9] = x + i; del t[0]",
                           "t += (x + i,); t[0] = x * i", "t[i] = dict(); t[i].w = x + i"}) {
    const std::string source = prefix + "for i in range(4) { " + turn +
                               " }; tree_map(v -> assert(v.ndim == 0 or explain(v) == finished), t); 1";
    BOOST_TEST(shown(source) == "1");
  }
}

BOOST_AUTO_TEST_CASE(tensors_kept_in_containers_count_as_memory) {
  constexpr std::size_t limit = std::size_t{8} << 20;
  BOOST_CHECK_EXCEPTION(shown_within(limit, "x = [1, 2]; t = (); for i in range(50_000) { t += (x[1],) }"),
                        Error, is_limit);
  BOOST_TEST(shown_within(limit, "x = [1, 2]; t = (); for i in range(50_000) { t += (x,) }; len(t)") ==
             "50000");
}

BOOST_AUTO_TEST_CASE(deferred_sums_do_not_hoard_their_terms) {
  constexpr std::size_t limit = std::size_t{24} << 20;
  const std::string term = "term() = realize(arange(250_000) * 2); ";
  for (const char* sum : {"for i in range(40) { if i == 0 { s = term() } else { s = s + term() } }",
                          "for i in range(40) { if i == 0 { s = term() } else { s += term() } }",
                          "f(n) = if n == 1 { term() } else { f(n - 1) + term() }; s = f(40)"}) {
    BOOST_TEST(shown_within(limit, term + sum + "; s[1]") == "80");
  }
}

BOOST_AUTO_TEST_CASE(deferred_work_gives_up_an_input_that_nothing_else_needs) {
  const std::string dropped = "x = realize(arange(2e6)); y = max(x); del x; ";
  BOOST_TEST(shown(dropped + "memory().live < 1e6") == "True");
  BOOST_TEST(shown_within(std::size_t{24} << 20, dropped + "z = zeros(2_000_000); z[0] = 1; y") ==
             "1999999.0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
