// error_reports.txt holds programs and their whole reports. To write today's reports into it, run
//   RICCI_UPDATE_REPORTS=1 build/release/bin/program_tests --run_test=error_reports
// and read the difference.

#include <fstream>

#include "tests/repl/program.hpp"

namespace ricci::test {
namespace {

constexpr auto snapshot_file = RICCI_ROOT "/tests/repl/error_reports.txt";

struct Snapshot {
  std::string title;
  std::string source;
  std::string report;
};

/// Each is `=== TITLE`, the program, `---` and the report. Empty lines only part them.
std::vector<Snapshot> read_snapshots() {
  std::ifstream file(snapshot_file);
  std::vector<Snapshot> snapshots;
  bool in_report = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("=== ")) {
      snapshots.push_back({.title = line});
      in_report = false;
    } else if (line == "---") {
      in_report = true;
    } else if (!line.empty()) {
      BOOST_REQUIRE(!snapshots.empty());
      (in_report ? snapshots.back().report : snapshots.back().source) += line + '\n';
    }
  }
  BOOST_REQUIRE(!snapshots.empty());
  return snapshots;
}

void write_snapshots(const std::vector<Snapshot>& snapshots) {
  std::ofstream file(snapshot_file);
  for (const Snapshot& snapshot : snapshots) {
    file << (&snapshot == &snapshots.front() ? "" : "\n") << snapshot.title << '\n'
         << snapshot.source << "---\n"
         << snapshot.report;
  }
}

BOOST_FIXTURE_TEST_SUITE(error_reports, Program)

BOOST_AUTO_TEST_CASE(match_the_snapshots) {
  const bool updates = std::getenv("RICCI_UPDATE_REPORTS") != nullptr;
  std::vector<Snapshot> snapshots = read_snapshots();
  for (Snapshot& snapshot : snapshots) {
    folder.write("main.ric", snapshot.source);
    const int status = Process({"main.ric"}, folder.path(), {}, {"LC_ALL=C"}).wait();
    BOOST_TEST((status == 1 || status == 3), snapshot.title << " ended with status " << status);
    if (updates) {
      snapshot.report = errors();
    }
    BOOST_TEST(errors() == snapshot.report, snapshot.title << " gave\n"
                                                           << errors() << "instead of\n"
                                                           << snapshot.report);
  }
  if (updates) {
    write_snapshots(snapshots);
  }
}

BOOST_AUTO_TEST_CASE(check_gives_the_same_hints) {
  for (const char* source : {"np.sin(1)", "ln(2)", "def f(x): x", "fn f() { retrun 1 }"}) {
    BOOST_TEST(run({"-e", source}) == 1);
    const std::string report = errors();
    check_holds(report, "\nhint: ");
    BOOST_TEST(run({"--check", "-e", source}) == 1);
    BOOST_TEST(errors() == report);
  }
}

BOOST_AUTO_TEST_CASE(json_holds_the_diagnosis) {
  BOOST_TEST(run({"--json", "-e", "f(n) = 'a' + n\nf(1)"}) == 1);
  check_holds(output(), R"("hint": "put a value in a string with )");
  check_holds(output(), R"("operands": [{"label": "a string", "file": "<expr>", "line": 1, "column": 8}, )"
                        R"({"label": "an integer", "file": "<expr>", "line": 1, "column": 14}], )"
                        R"("calls": [{"function": "f", "file": "<expr>", "line": 2, "column": 1}], )"
                        R"("calls_left_out": 0})");
  BOOST_TEST(run({"--json", "-e", "error('stop')"}) == 1);
  check_holds(output(), R"("hint": null, "operands": [], "calls": [], "calls_left_out": 0})");
}

BOOST_AUTO_TEST_CASE(a_timeout_shows_the_calls) {
  refuses({"--timeout", "0.5", "-e", "fn spin() { while True {} }\nwork() = spin()\nwork()"}, 3,
          "\n  in spin, called at <expr>:2:10\n  in work, called at <expr>:3:1\n");
}

BOOST_AUTO_TEST_CASE(an_import_keeps_its_hint_and_file) {
  folder.write("cut.ric", "i = 0\ni++");
  refuses({"-e", "import 'cut.ric'"}, 1, "\nhint: write `x += 1`\n");
  folder.write("parts.ric", "inner(x) = x[3]\nouter(x) = inner(x)\n");
  refuses({"-e", "import 'parts.ric'; outer([1])"}, 1,
          "\n  in inner, called at parts.ric:2:12\n  in outer, called at <expr>:1:21\n");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ricci::test
