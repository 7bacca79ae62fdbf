#include <boost/algorithm/string.hpp>
#include <regex>

#include "tests/repl/program.hpp"

namespace ricci::test {
namespace {

struct Drawing : Program {
  [[nodiscard]] std::string text_of(const std::string& source) const { return printed({"-e", source}); }

  [[nodiscard]] Words lines_of(const std::string& source) const {
    Words lines;
    boost::split(lines, boost::trim_right_copy(text_of(source)), boost::is_any_of("\n"));
    return lines;
  }

  /// The file that a call writes once `file=` is added to it.
  [[nodiscard]] std::string svg_of(std::string call) const {
    call.insert(call.size() - 1, ", file='p.svg'");
    BOOST_TEST(text_of(call).empty());
    return folder.read("p.svg");
  }

  /// What a terminal with colour shows.
  [[nodiscard]] std::string in_colour(const std::string& source, unsigned short columns) const {
    Terminal terminal;
    terminal.resize(columns, 24);
    Process process({"-e", source + "; 'done'"}, folder.path(), terminal.streams(), {"NO_COLOR="});
    std::string shown = terminal.read_through("done");
    BOOST_TEST(process.wait() == 0);
    return shown;
  }
};

/// The first group of each match.
Words matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

std::string texts_in(const std::string& svg) {
  return boost::join(matches(svg, "<text[^>]*>([^<]*)</text>"), " ");
}

/// The characters of a line, each of which takes one column.
Words cells_of(const std::string& line) {
  Words cells;
  for (const char byte : line) {
    if ((byte & 0xc0) != 0x80) {
      cells.emplace_back();
    }
    cells.back() += byte;
  }
  return cells;
}

std::string repeated(const std::string& piece, std::size_t times) {
  return boost::join(Words(times, piece), "");
}

std::string line_starting(const Words& lines, const std::string& start) {
  const auto found =
      std::ranges::find_if(lines, [&](const std::string& line) { return line.starts_with(start); });
  BOOST_REQUIRE_MESSAGE(found != lines.end(), "no line starts with " << start);
  return found->substr(start.size());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pictures, Drawing)

BOOST_AUTO_TEST_CASE(dots_lie_level_with_their_ticks) {
  const Words lines = lines_of("scatter([0, 1, 2], [0, 2, 1])");
  BOOST_TEST(line_starting(lines, "2 ┤") == repeated(" ", 48) + "⠂");
  BOOST_TEST(line_starting(lines, "1 ┤") == repeated(" ", 95) + "⠐");
  BOOST_TEST(line_starting(lines, "0 ┤") == "⠂");
  BOOST_TEST(line_starting(lines, "  └") == "┬" + repeated("─", 47) + "┬" + repeated("─", 46) + "┬");
  BOOST_TEST(lines.back() == "   0" + repeated(" ", 47) + "1" + repeated(" ", 46) + "2");
}

BOOST_AUTO_TEST_CASE(what_is_not_finite_leaves_a_gap) {
  for (const std::string hole : {"nan", "inf", "-inf"}) {
    const std::string call = "plot([1, 1, " + hole + ", 1, 1])";
    BOOST_TEST(line_starting(lines_of(call), "1 ┤") ==
               repeated("⠒", 24) + "⠂" + repeated(" ", 46) + "⠐" + repeated("⠒", 24));
    check_holds(svg_of(call), R"(d="M40.0 194.0L185.0 194.0M475.0 194.0L620.0 194.0")");
  }
  check_holds(svg_of("plot([nan, 1, nan])"), R"(d="M330.0 194.0h0")");
}

BOOST_AUTO_TEST_CASE(bars_reach_their_counts) {
  const Words lines = lines_of("hist([0, 1, 1, 1, 2, 2, nan], [0, 1, 2, 3])");
  const std::string bar = repeated("█", 31);
  BOOST_TEST(line_starting(lines, "3 ┤") == repeated(" ", 32) + bar);
  BOOST_TEST(line_starting(lines, "2 ┤") == repeated(" ", 32) + bar + " " + bar);
  BOOST_TEST(line_starting(lines, "1 ┤") == bar + " " + bar + " " + bar);
  check_holds(svg_of("hist([0, 1, 1], 2)"), R"(d="M40 374V199.0h289V374zM330 374V24.0h289V374z")");
}

BOOST_AUTO_TEST_CASE(the_ways_to_give_series_agree) {
  const std::string data = "x = [1, 2, 4]; a = [3, 1, 2]; b = [0, 5, 1]; ";
  const std::string expected = svg_of(data + "plot(x, a, b)");
  for (const char* call :
       {"plot(x, stack((a, b), 1))", "plot(x, (a, b))", "plot(x, a, x, b)", "plot((x, a), (x, b))",
        "plot(x, dict(y1=a, y2=b))", "plot((1, 2, 4), int8(a), float16(b))"}) {
    BOOST_TEST(svg_of(data + call) == expected, call);
  }
  BOOST_TEST(svg_of("plot([3, 1, 2])") == svg_of("plot(range(3), [3, 1, 2])"));
}

BOOST_AUTO_TEST_CASE(functions_and_formulas_are_sampled_alike) {
  const std::string expected = svg_of("t = linspace(-3, 3, 601); plot(t, abs(t), xlabel='x')");
  for (const char* call :
       {"plot(t -> if t < 0 { -t } else { t }, -3, 3, xlabel='x')", "plot(abs, (-3, 3), xlabel='x')",
        "sym x; plot(abs(x), -3, 3)", "sym x; plot(abs(x), x, -3, 3)", "sym x; plot(abs(x), (x, -3, 3))"}) {
    BOOST_TEST(svg_of(call) == expected, call);
  }
  BOOST_TEST(svg_of("sym x; plot(diff(2 * x, x), x, 0, 1)") == svg_of("plot(t -> 2, 0, 1, xlabel='x')"));
  BOOST_TEST(texts_in(svg_of("sym x; plot((sin, x^2, t -> t), 0, 1)")).ends_with(" sin x^2 y3"));
}

BOOST_AUTO_TEST_CASE(ticks_are_round_at_any_scale) {
  const auto y_ticks = [&](const std::string& y) {
    return boost::join(matches(svg_of("plot(" + y + ")"), "\"end\">([^<]*)<"), " ");
  };
  BOOST_TEST(y_ticks("[0.03, 0.97]") == "0.0 0.2 0.4 0.6 0.8 1.0");
  BOOST_TEST(y_ticks("[0, 0]") == "-1 0 1");
  BOOST_TEST(y_ticks("[-1.7e308, 1.7e308]") == "-2e308 -1.5e308 -1e308 -5e307 0 5e307 1e308 1.5e308 2e308");
  BOOST_TEST(y_ticks("[0, 5e-324]") == "0 1e-324 2e-324 3e-324 4e-324 5e-324");
  BOOST_TEST(y_ticks("[1e9, 1e9 + 2]") == "1000000000 1000000001 1000000002");
}

BOOST_AUTO_TEST_CASE(series_differ_by_colour_or_else_by_marker) {
  const std::string call = "plot([0, 1], [0, 0], [1, 1], labels=('low', 'high'))";
  const Words lines = lines_of(call);
  BOOST_TEST(line_starting(lines, "0 ┤") == repeated("o⠒⠒⠒⠒⠒", 16));
  BOOST_TEST(line_starting(lines, "1 ┤") == repeated("⠒⠒⠒x⠒⠒", 16));
  BOOST_TEST(lines.back() == "   o low   x high");
  const std::string shown = in_colour(call, 40);
  check_holds(shown, "1 ┤\33[0;38;5;208m" + repeated("⠒", 36) + "\33[0m\n");
  check_holds(shown, "\33[0;38;5;32m━\33[0m low   \33[0;38;5;208m━\33[0m high");
}

BOOST_AUTO_TEST_CASE(the_legend_lists_what_has_a_style) {
  BOOST_TEST(lines_of("hist(dict(a=[1, 2], b=[2]))").back() == "   █ a   ░ b");
  BOOST_TEST(texts_in(svg_of("plot(eye(12), labels=range(20, 32))")).ends_with(" 28 29 and 2 more"));
  BOOST_TEST(svg_of("plot(eye(12))") == svg_of("plot(eye(12), labels=())"));
  BOOST_TEST(texts_in(svg_of("plot((0, sin), 0, 1)")).ends_with(" 0 sin"));
}

BOOST_AUTO_TEST_CASE(an_image_has_its_first_row_on_top) {
  const Words lines = lines_of("imshow([[0, 4], [nan, 2]])");
  BOOST_TEST(line_starting(lines, "0 ┤") == repeated("·", 21) + repeated("█", 21));
  BOOST_TEST(line_starting(lines, "1 ┤") == repeated(" ", 21) + repeated("▒", 21));
  BOOST_TEST(matches(lines.back(), "(\\S+)") == (Words{"0", "1", "2", "3", "4"}));
  check_holds(in_colour("imshow([[[1.0, 0, 0]], [[0, 0, 1]]])", 80), "\33[0;38;2;255;0;0;48;2;0;0;255m▀");
}

BOOST_AUTO_TEST_CASE(an_svg_embeds_an_image_as_a_png) {
  const std::string svg = svg_of("imshow(uint8([[[255, 0, 0, 255], [1, 2, 3, 128]]]))");
  const std::size_t start = svg.find("base64,") + 7;
  const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string png;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : svg.substr(start, svg.find_first_of("=\"", start) - start)) {
    bits = bits << 6 | static_cast<unsigned>(digits.find(digit));
    count += 6;
    if (count >= 8) {
      count -= 8;
      png += static_cast<char>(bits >> count);
    }
  }
  folder.write("p.png", png);
  BOOST_TEST(text_of("p = load('p.png'); (p.shape, map(int, p[0, 299]), map(int, p[-1, 300]))") ==
             "((300, 600, 4), (255, 0, 0, 255), (1, 2, 3, 128))\n");
}

BOOST_AUTO_TEST_CASE(labels_are_text_without_controls) {
  const std::string call = R"(plot([1, 2], title="<b>&\x1b[1m\n\x9bθ", xlabel="]]>", labels="a\x00b"))";
  const std::string svg = svg_of(call);
  for (const char* text : {">&lt;b&gt;&amp;[1mθ</text>", ">]]&gt;</text>", ">ab</text>"}) {
    check_holds(svg, text);
  }
  BOOST_TEST(boost::trim_copy(lines_of(call).front()) == "<b>&[1mθ");
  for (const std::string& line :
       lines_of("plot([1, 2], title='t' * 500, ylabel='y' * 500, labels='l' * 500)")) {
    BOOST_TEST(cells_of(line).size() < 100U);
  }
}

BOOST_AUTO_TEST_CASE(a_title_is_centred_by_its_width) {
  const auto indent = [&](const std::string& title) {
    return lines_of("plot([1, 2], title='" + title + "')").front().find('a');
  };
  BOOST_TEST(indent("aa✅✅✅✅") == indent("aaxxxxxxxx"));
  BOOST_TEST(indent("aa中中中中") == indent("aaxxxxxxxx"));
  BOOST_TEST(indent("aa\u05B0\u05B1\u05B2\u05B3") == indent("aa"));
  BOOST_TEST(indent("aa") == indent("aaxxxxxxxx") + 4);
}

BOOST_AUTO_TEST_CASE(a_million_points_make_a_small_file_that_keeps_a_spike) {
  const std::string spike = svg_of("y = zeros(1_000_000); y[500_001] = 1; plot(y)");
  check_holds(spike, "L330.0 24.0");
  BOOST_TEST(spike.size() < 50'000U);
  for (const char* call : {"scatter(randn(n), randn(n))", "plot(randn(n), randn(n))", "hist(randn(n), n)"}) {
    BOOST_TEST(svg_of(std::string("seed(1); n = 1_000_000; ") + call).size() < 200'000U, call);
  }
}

BOOST_AUTO_TEST_CASE(bad_arguments_are_explained) {
  for (const auto& [call, part] : std::vector<std::pair<std::string, std::string>>{
           {"plot()", "needs something to draw"},
           {"plot([])", "the data is empty"},
           {"plot([nan, inf])", "no point is finite"},
           {"plot([1, 2], [1, 2, 3])", "x has 2 points but y has 3"},
           {"plot([1, 2], [1, 2], 'r--')", "no format strings"},
           {"plot([1j])", "complex"},
           {"plot([1, 2], labels=('a', 'b'))", "labels has 2 items for 1 series"},
           {"plot([1, 2], title=3)", "title"},
           {"plot(sin)", "needs a range"},
           {"plot(sin, 0, inf)", "not finite and increasing"},
           {"sym a, x; plot(a * x, x, 0, 1)", "also holds a"},
           {"plot([1, 2], file='p.png')", "must end in .svg"},
           {"sym x; plot(x, 2 * x, 0, 1)", "must be a scalar symbol"},
           {"hist(eye(11))", "ravel it"},
           {"hist([nan])", "no element is finite"},
           {"imshow([1, 2])", "the shape must be"},
           {"imshow(eye(2), vmin=1, vmax=0)", "in order"}}) {
    refuses({"-e", call}, 1, part);
  }
}

BOOST_AUTO_TEST_CASE(a_refused_picture_leaves_the_old_file) {
  folder.write("p.svg", "old");
  refuses({"--sandbox", "-e", "plot([1, 2], file='p.svg')"}, 1, "file");
  refuses({"-e", "plot([nan], file='p.svg')"}, 1, "nothing to draw");
  refuses({"--max-memory", "2M", "-e", "imshow(eye(4), file='p.svg')"}, 3, "memory");
  refuses({"-e", "plot([1, 2], file='missing/p.svg')"}, 1, "cannot save");
  BOOST_TEST(folder.read("p.svg") == "old");
  check_holds(printed({"--sandbox", "-e", "plot([1, 2])"}), "2 ┤");
}

BOOST_AUTO_TEST_CASE(a_mapped_function_draws_once_for_each_slice) {
  BOOST_TEST(matches(text_of("v = vmap(y -> { plot(y); sum(y) })(eye(3))"), "(└)").size() == 3U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
