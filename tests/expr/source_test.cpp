#include "expr/source.hpp"

#include <boost/test/unit_test.hpp>

#include "expr/excerpt.hpp"

namespace ricci::core {
namespace {

Position position(std::string text, std::uint32_t begin, std::uint32_t end) {
  return Source{"a.ric", std::move(text)}.position({begin, end});
}

BOOST_AUTO_TEST_SUITE(source_positions)

BOOST_AUTO_TEST_CASE(counts_lines_and_code_points) {
  const Position place = position("a\r\nθ = σσ + 1\r\nb", 8, 12);
  BOOST_TEST(place.file == "a.ric");
  BOOST_TEST(place.line == 2U);
  BOOST_TEST(place.column == 5U);
  BOOST_TEST(place.excerpt == "θ = σσ + 1\n    ^~");
}

BOOST_AUTO_TEST_CASE(marks_the_edges_of_lines) {
  BOOST_TEST(position("", 0, 0).excerpt == "\n^");
  BOOST_TEST(position("ab", 2, 2).excerpt == "ab\n  ^");
  BOOST_TEST(position("ab\r\nc", 3, 4).excerpt == "ab\n  ^");
  BOOST_TEST(position("ab\n", 3, 3).line == 2U);
  BOOST_TEST(position("f(1,\n2)", 0, 7).excerpt == "f(1,\n^~~~");
}

BOOST_AUTO_TEST_CASE(keeps_tabs_and_replaces_what_cannot_be_shown) {
  BOOST_TEST(position("\ta\tbc", 3, 5).excerpt == "\ta\tbc\n\t \t^~");
  BOOST_TEST(position("\x1b \xff \xc3 x", 6, 7).excerpt == "\uFFFD \uFFFD \uFFFD x\n      ^");
}

BOOST_AUTO_TEST_CASE(clips_a_long_line_around_the_place) {
  const std::string side(100'000, 'a');
  const std::string line = side + "X" + side;
  const Position middle = position(line, 100'000, 100'001);
  BOOST_TEST(middle.column == 100'001U);
  BOOST_TEST(middle.excerpt ==
             "..." + side.substr(0, 60) + "X" + side.substr(0, 59) + "...\n" + std::string(63, ' ') + "^");
  BOOST_TEST(position(line, 0, 200'001).excerpt == side.substr(0, 120) + "...\n^" + std::string(119, '~'));
  BOOST_TEST(position(line, 200'001, 200'001).excerpt ==
             "..." + side.substr(0, 120) + "\n" + std::string(123, ' ') + "^");
}

BOOST_AUTO_TEST_CASE(counts_the_columns_of_wide_and_combining_characters) {
  BOOST_TEST(position("数🙂 据x", 8, 12).excerpt == "数🙂 据x\n     ^~~");
  BOOST_TEST(position("e\u0301 x\u0302y", 4, 8).excerpt == "e\u0301 x\u0302y\n  ^~");
  std::string wide;
  for (int count = 0; count < 1000; ++count) {
    wide += "数";
  }
  BOOST_TEST(position(wide, 1500, 1503).excerpt ==
             "..." + wide.substr(0, 180) + "...\n" + std::string(63, ' ') + "^~");
}

BOOST_AUTO_TEST_CASE(fits_a_report_to_a_narrow_display) {
  const std::string side(40, 'a');
  Error error(ErrorKind::name, "unknown");
  Source{"a.ric", '\t' + side + "数" + side}.locate(error, {41, 44});
  BOOST_TEST(error.report({.columns = 27}) ==
             "a.ric:1:42: error: unknown\n...aaaaaaaaaa数aaaaaaaa...\n             ^~");
}

BOOST_AUTO_TEST_CASE(shows_operands_apart_if_their_labels_would_be_cut) {
  const Source source{"a.ric", "left + right_operand"};
  Error error(ErrorKind::shape, "misfit");
  source.locate(error, {0, 20});
  const std::vector<Label> labels{{{7, 20}, "float64 (100, 100)"}};
  error.set_diagnosis({.operands = {{source.position(labels[0].span), labels[0].text}},
                       .excerpt = labelled_excerpt(source.text, {0, 20}, labels)});
  const std::string head = "a.ric:1:1: error: misfit\nleft + right_operand\n";
  BOOST_TEST(error.report() == head + "^      ~~~~~~~~~~~~~\n       float64 (100, 100)");
  BOOST_TEST(error.report({.columns = 22}) ==
             head +
                 "^~~~~~~~~~~~~~~~~~~~\na.ric:1:8: note: float64 (100, 100)\n"
                 "left + right_operand\n       ^~~~~~~~~~~~~");
}

BOOST_AUTO_TEST_CASE(colours_a_report_only_on_request) {
  Error error(ErrorKind::name, "unknown");
  Source{"a.ric", "b"}.locate(error, {0, 1});
  BOOST_TEST(error.report({.colour = true}) ==
             "\x1b[1ma.ric:1:1:\x1b[0m \x1b[1;31merror:\x1b[0m \x1b[1munknown\x1b[0m\nb\n\x1b[1;31m^\x1b[0m");
}

BOOST_AUTO_TEST_CASE(keeps_the_first_position_of_an_error) {
  const Source source{"a.ric", "a + b"};
  Error error(ErrorKind::name, "unknown");
  source.locate(error, {4, 5});
  source.locate(error, {0, 5});
  BOOST_TEST(error.report() == "a.ric:1:5: error: unknown\na + b\n    ^");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::core
