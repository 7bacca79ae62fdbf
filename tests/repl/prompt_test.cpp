// The prompt, driven through a pseudo-terminal.
#include "tests/repl/user.hpp"

namespace ricci::test {
namespace {

const std::string control_c = "\3";
const std::string control_d = "\4";
const std::string control_r = "\22";
const std::string backspace = "\177";
const std::string up = "\33[A";
const std::string left = "\33[D";
const std::string endless_loop = "while True {}";

std::string pasted(const std::string& text) {
  return "\33[200~" + text + "\33[201~";
}

void check_lacks(const std::string& text, const std::string& part) {
  BOOST_TEST(text.find(part) == std::string::npos, '"' << text << "\" holds \"" << part << '"');
}

struct Prompt : Program, User {
  Prompt() : User(folder) {}
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(prompt, Prompt)

BOOST_AUTO_TEST_CASE(values_are_shown_and_errors_survived) {
  BOOST_TEST(enter("x = 20; None") == "");
  BOOST_TEST(enter("'a'") == "'a'\n");
  check_holds(enter("unknown_thing"), "<input>:1:1: error: ");
  folder.write("cut.ric", "(1 +");
  check_holds(enter("import 'cut.ric'"), "cut.ric:");
  BOOST_TEST(enter("print('open', end=''); x") == "open\n20\n");
  BOOST_TEST(enter("") == "");
  terminal.type(control_d);
  BOOST_TEST(process.wait() == 0);
}

BOOST_AUTO_TEST_CASE(ans_is_the_last_value) {
  enter("6 * 7");
  enter("y = 1");
  enter("error('no')");
  BOOST_TEST(enter("ans + 1") == "43\n");
  BOOST_TEST(enter("ans + 1") == "44\n");
}

BOOST_AUTO_TEST_CASE(a_line_can_be_edited) {
  BOOST_TEST(enter("12 + 5" + backspace + "4" + left + left + left + left + "0") == "124\n");
  BOOST_TEST(enter("2\1"
                   "1\5"
                   "3") == "123\n");  // Ctrl-A and Ctrl-E.
  BOOST_TEST(enter("wrong words\25"
                   "7 + wrong\27"
                   "1") == "8\n");  // Ctrl-U and Ctrl-W.
}

BOOST_AUTO_TEST_CASE(function_keys_insert_nothing) {
  BOOST_TEST(enter("1\33[5~\33[15~\33[1;2D\33OP2") == "12\n");
}

BOOST_AUTO_TEST_CASE(editrc_may_choose_the_keys_of_vi) {
  folder.write("editrc", "bind -v\n");
  User user(folder, {}, {"EDITRC=" + (folder / "editrc").string()});
  BOOST_TEST(user.enter("123\33"
                        "0x") == "23\n");
  BOOST_TEST(user.enter("1" + pasted("+ 2")) == "3\n");
}

BOOST_AUTO_TEST_CASE(arrows_move_among_the_lines_of_a_recalled_input) {
  enter("(10 +");
  enter("200)");
  BOOST_TEST(enter(up + up + left + left + "5") == "305\n");
}

BOOST_AUTO_TEST_CASE(control_d_ends_an_unfinished_input_with_what_it_lacks) {
  enter("(1 +");
  terminal.type(control_d);
  check_holds(await_prompt(), "error: expected");
  BOOST_TEST(prompt == ">>> ");
}

BOOST_AUTO_TEST_CASE(lines_are_read_plainly_if_errors_go_to_a_file) {
  Terminal plain;
  Process other({}, folder.path(), {plain.streams().input, plain.streams().output, "log"});
  plain.type("6 *\r7\r");
  plain.read_through("42\n");
  plain.type(control_d);
  BOOST_TEST(other.wait() == 0);
}

BOOST_AUTO_TEST_CASE(names_may_be_in_any_alphabet_whatever_the_locale) {
  User plain(folder, {}, {"LC_ALL=C"});
  plain.enter("θ = 2; été = 3; 長さ = 4");
  BOOST_TEST(plain.enter("θ * été * 長さξ" + backspace) == "24\n");
  BOOST_TEST(plain.enter("\\thet\t + 長\t") == "6\n");
}

BOOST_AUTO_TEST_CASE(an_input_may_take_several_lines) {
  for (const char* line : {"fn f(x) {", "if x > 0 {", "x +", "1", "} else { 0 }"}) {
    BOOST_TEST(enter(line) == "");
    BOOST_TEST(prompt == "... ");
  }
  enter("}");
  BOOST_TEST(prompt == ">>> ");
  BOOST_TEST(enter("f(20)") == "21\n");
  BOOST_TEST(folder.read(".local/state/ricci/history") ==
             "fn f(x) {\\n  if x > 0 {\\n    x +\\n    1\\n  } else { 0 }\\n}\nf(20)\n");
}

BOOST_AUTO_TEST_CASE(a_paste_is_one_input_which_waits_for_enter) {
  terminal.type(pasted("x = 0\rif x {\r\tprint('yes')\r}\r\relse { print('no') }\rx + "));
  check_lacks(await_prompt(), "\nno\n");
  BOOST_TEST(enter("5") == "no\n5\n");
  BOOST_TEST(enter("1" + pasted("\t+ 2")) == "3\n");

  terminal.type(pasted(">>> a = 2\r>>> (a +\r... 1)\r3\r>>> ans * 2\r6\r>>> :vars a"));
  await_prompt();
  BOOST_TEST(enter("").starts_with("3\n6\nThere is no dict a"));

  terminal.type(pasted("b = 1\r:memory\rerror('here')\r:quit\r"));
  await_prompt();
  const std::string shown = enter("");
  check_holds(shown, "at the peak");
  check_holds(shown, "error: here");

  std::string long_program = "n = 0\r";
  for (int line = 0; line < 3000; ++line) {
    long_program += "n += 1\r";
  }
  terminal.type(pasted(long_program));
  await_prompt();
  BOOST_TEST(enter("n") == "3000\n");
}

BOOST_AUTO_TEST_CASE(a_paste_that_is_not_marked_keeps_its_else) {
  terminal.type("if False { 1 }\relse {\r\t111 *\t2\r}\r");
  check_lacks(terminal.read_through("222\n"), "error");
}

BOOST_AUTO_TEST_CASE(tab_completes_names_keys_commands_and_paths) {
  enter("velocity = 3; model = dict(layer=dict(weights=5)); model['two words'] = 7");
  BOOST_TEST(enter("veloc\t + count_non\t([1])") == "4\n");
  BOOST_TEST(enter("model.la\t.w\t") == "5\n");
  BOOST_TEST(enter("model['tw\t]") == "7\n");
  BOOST_TEST(enter("[1, 2].sha\t") == "(2,)\n");
  check_holds(enter(":mem\t"), "at the peak");
  folder.write("folder/numbers é.csv", "1\n2\n");
  folder.write("script.ric", "loaded = 9");
  BOOST_TEST(enter("sum(load('fol\tnum\t))") == "3.0\n");
  enter(":l ~/scr\t");
  BOOST_TEST(enter("loade\t") == "9\n");

  terminal.type("arcs\t\t");
  check_holds(terminal.read_through("arcsinh"), "arcsin  ");
  BOOST_TEST(enter("(0)") == "0.0\n");
}

BOOST_AUTO_TEST_CASE(history_is_searched_and_kept_for_the_next_time) {
  enter("first = 11; first");
  enter("('a\\\\n',");
  enter("2)");
  enter("3 * 3");
  BOOST_TEST(enter(up + "0") == "90\n");
  BOOST_TEST(enter(control_r + "firs") == "11\n");

  User next(folder);
  BOOST_TEST(next.enter(up) == "11\n");
  BOOST_TEST(next.enter(control_r + "2)") == "('a\\\\n', 2)\n");

  User elsewhere(folder, {}, {"XDG_STATE_HOME=" + (folder / "state").string()});
  elsewhere.enter("1 + 1");
  BOOST_TEST(folder.read("state/ricci/history") == "1 + 1\n");
}

BOOST_AUTO_TEST_CASE(a_history_that_cannot_be_kept_is_mentioned_once) {
  folder.write("file", "");
  User user(folder, {}, {"XDG_STATE_HOME=" + (folder / "file").string()});
  check_holds(user.enter("1"), "history is not kept");
  BOOST_TEST(user.enter("2") == "2\n");
}

BOOST_AUTO_TEST_CASE(control_c_stops_the_work_or_clears_the_input) {
  begin("x = 7; print('ready'); " + endless_loop);
  terminal.read_through("ready\n");
  terminal.type(control_c);
  check_holds(await_prompt(), "interrupted");
  enter("(x +");
  terminal.type("half a line" + control_c);
  await_prompt();
  terminal.type(control_r + "x" + control_c);
  await_prompt();
  BOOST_TEST(prompt == ">>> ");
  BOOST_TEST(enter("x") == "7\n");
}

BOOST_AUTO_TEST_CASE(each_input_has_the_time_limit) {
  User user(folder, {"--timeout", "0.5", "-D", "x=7"});
  const std::string stopped = user.enter(endless_loop);
  check_holds(stopped, "<input>:1:");
  check_holds(stopped, "time limit");
  BOOST_TEST(user.enter("x") == "7\n");
}

BOOST_AUTO_TEST_CASE(long_work_shows_its_progress) {
  for (const auto& [source, sign] : {std::pair{"for i in range(10^15) {}", " of 1000000000000000"},
                                     std::pair{"x = arange(3e6); sum(sin(x[:, None] * x))", "░  0%"}}) {
    begin(source);
    check_holds(terminal.read_through(sign), " s  ░░");
    terminal.type(control_c);
    check_holds(await_prompt(), "\33[K<input>:1:");
  }
}

BOOST_AUTO_TEST_CASE(progress_is_not_written_to_a_file) {
  BOOST_TEST(printed({"-e", "start = clock(); while clock() < start + 1.3 {}; 1"}) == "1\n");
  BOOST_TEST(errors() == "");
}

BOOST_AUTO_TEST_CASE(tensors_fit_the_terminal_but_strings_do_not_depend_on_it) {
  const std::string length = enter("x = arange(20) + 100; len(str(x))");
  terminal.resize(30, 24);
  for (const char* source : {"x", "print(x)"}) {
    BOOST_TEST(enter(source) ==
               "[100, 101, 102, 103, 104, 105,\n 106, 107, 108, 109, 110, 111,\n"
               " 112, 113, 114, 115, 116, 117,\n 118, 119] int64 (20,)\n");
  }
  BOOST_TEST(enter("len(str(x))") == length);
}

BOOST_AUTO_TEST_CASE(colour_needs_a_terminal_and_no_objection) {
  check_lacks(enter("1 +* 2"), "\33[");
  check_holds(User(folder, {}, {"NO_COLOR="}).prompt, "\33[32m");
  BOOST_TEST(Process({"-e", "1 +* 2"}, folder.path(), {}, {"NO_COLOR="}).wait() == 1);
  check_lacks(errors(), "\33[");
}

BOOST_AUTO_TEST_CASE(vars_describes_without_computing) {
  BOOST_TEST(enter(":vars") == "There are no variables.\n");
  enter("A = realize(float32(arange(512))); n = 3; huge = sin(arange(2.0^40)); d = dict(w=A); f(x) = x");
  BOOST_TEST(enter(":vars") ==
             "name  type      shape             device  bytes\n"
             "A     float32   (512,)            cpu     2 KiB\n"
             "d     dict      (1,)                      2 KiB\n"
             "f     function\n"
             "huge  float64   (1099511627776,)  cpu     8 TiB (deferred)\n"
             "n     int\n");
  check_holds(enter(":vars d"), "w     float32");
}

BOOST_AUTO_TEST_CASE(time_and_explain_see_deferred_work) {
  const std::string timed = enter(":time y = sin(arange(1000.0)); 5");
  BOOST_TEST((timed.starts_with("5\n") && timed.ends_with("s\n")), timed);
  check_lacks(enter(":vars"), "deferred");
  BOOST_TEST(enter(":explain sum(y^2)") == enter("print(explain(sum(y^2)))"));
  check_holds(enter(":explain y + missing"), "<explain>:1:5: error");
  enter("f(x) = x[5000]");
  check_holds(enter(":explain f(y)"), "<explain>:1:1");
  enter(":time (1 +");
  check_holds(enter("2)"), "3\n");
}

BOOST_AUTO_TEST_CASE(help_covers_commands_functions_and_topics) {
  const std::string overview = enter(":help");
  check_holds(overview, ":explain EXPR");
  BOOST_TEST(enter("help") == overview);
  check_holds(enter(":help solve"), "solve(");
  check_holds(enter("solve?"), "solve(");
  check_holds(enter(":help solv"), "did you mean 'solve'");
  check_holds(enter(":help print('ran')"), "neither a function nor a topic");
  check_holds(enter(":help time"), ":time EXPR");
  enter("sum = 0");
  check_holds(enter(":help sum"), "sum(x");
  check_holds(enter(":frobnicate"), "there is no command :frobnicate");
  check_holds(enter(":load"), "usage: :load FILE");

  std::istringstream names(overview.substr(overview.find("Topics:\n") + 8));
  std::size_t topics = 0;
  for (std::string name; names >> name; ++topics) {
    std::istringstream page(enter(":help " + name));
    std::string program;
    for (std::string line; std::getline(page, line) && !line.starts_with(name + '(');) {
      program += line.starts_with("  ") ? line + '\n' : "";
    }
    folder.write("topic.ric", program);
    BOOST_TEST(run({"topic.ric"}) == 0, name << ": " << errors());
  }
  BOOST_TEST(topics == 9U);
}

BOOST_AUTO_TEST_CASE(load_reset_device_and_quit) {
  User user(folder, {"-D", "k=2"});
  folder.write("more.ric", "k += 1");
  user.enter(":load more.ric");
  user.enter(":load 'more.ric'");
  BOOST_TEST(user.enter("extra = k; extra") == "4\n");
  check_holds(user.enter(":load missing.ric"), "missing.ric");
  user.enter(":reset");
  BOOST_TEST(user.enter("k") == "2\n");
  check_holds(user.enter("extra"), "unknown name");
  check_holds(user.enter(":device cuda:200"), "error");
  check_holds(user.enter(":device"), "made on cpu");
  user.begin(":quit");
  BOOST_TEST(user.process.wait() == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
