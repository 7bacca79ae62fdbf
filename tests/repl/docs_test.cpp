// Runs the examples in the README and the documentation's pages.
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <optional>
#include <regex>
#include <set>

#include "tests/repl/user.hpp"

namespace ricci::test {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string language;
  Words lines;
  std::size_t first_line = 0;
};

std::string text_of(const fs::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator(file), {}};
}

std::vector<Block> blocks_in(const fs::path& page) {
  std::vector<Block> blocks;
  std::ifstream file(page);
  bool is_inside = false;
  std::size_t number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) {
        blocks.push_back({line.substr(3), {}, number + 1});
      }
    } else if (is_inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

/// Editors trim the ends of a page's lines.
std::string trimmed(const std::string& text) {
  return boost::trim_right_copy(std::regex_replace(text, std::regex(" +\n"), "\n"));
}

/// One page's examples, in one folder. Each goes on from those before it.
class Reader : Program {
 public:
  void run_script(const Block& block) {
    constexpr std::string_view mark = "# → ";
    std::string expected;
    for (const std::string& line : block.lines) {
      script_ += line + '\n';
      if (const std::size_t place = line.find(mark); place != std::string::npos) {
        expected += line.substr(place + mark.size()) + '\n';
      }
    }
    folder.write("page.ric", script_);
    const std::string shown = printed({"page.ric"});
    BOOST_TEST(shown.substr(std::min(shown_before_, shown.size())) == expected);
    shown_before_ = shown.size();
  }

  void run_transcript(const Block& block) {
    const auto is_typed = [](const std::string& line) {
      return line.starts_with("$ ") || line.starts_with(">>> ") || line.starts_with("... ");
    };
    for (auto line = block.lines.begin(); line != block.lines.end();) {
      BOOST_REQUIRE_MESSAGE(is_typed(*line), *line);
      const std::string& typed = *line++;
      std::string expected;
      for (; line != block.lines.end() && !is_typed(*line); ++line) {
        expected += *line + '\n';
      }
      const std::string shown = typed.starts_with('$') ? in_shell(typed.substr(2)) : at_prompt(typed);
      BOOST_TEST(trimmed(shown) == trimmed(expected), typed << " shows:\n" << shown);
    }
  }

 private:
  std::string in_shell(const std::string& command) {
    folder.write("command.sh", "exec >stdout 2>&1 </dev/null\n" + command + '\n');
    const std::string line = "cd '" + folder.path().string() + "' && PATH='" +
                             fs::path(RICCI_PROGRAM).parent_path().string() + "':$PATH sh command.sh";
    BOOST_REQUIRE(std::system(line.c_str()) != -1);
    return output();
  }

  std::string at_prompt(const std::string& line) {
    if (!user_) {
      user_.emplace(folder);
      user_->terminal.resize(80, 24);
    }
    BOOST_TEST(user_->prompt == line.substr(0, 4));
    // The progress line shows on a slow or busy machine.
    const std::regex progress("\r?\33\\[K[^\33\n]*(?=\33)|\r?\33\\[K");
    return std::regex_replace(user_->enter(boost::trim_left_copy(line.substr(4))), progress, "");
  }

  std::string script_;
  std::size_t shown_before_ = 0;
  std::optional<User> user_;
};

void check_mentions(const std::string& listing, const std::string& pattern, const fs::path& page) {
  const std::string manual = boost::replace_all_copy(text_of(RICCI_ROOT "/repl/ricci.1"), "\\-", "-");
  const std::string text = text_of(page);
  const std::regex word(pattern);
  std::size_t count = 0;
  for (std::sregex_iterator match(listing.begin(), listing.end(), word), end; match != end;
       ++match, ++count) {
    BOOST_TEST(boost::contains(manual, match->str(1)), "the manual page lacks " << match->str(1));
    BOOST_TEST(boost::contains(text, '`' + match->str(1)), page << " lacks " << match->str(1));
  }
  BOOST_TEST(count >= 9U);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(documentation, Program)

BOOST_AUTO_TEST_CASE(every_example_does_what_its_page_says) {
  const std::set<std::string> not_run_here{"sh", "text", "cpp", "cmake", "json", "python"};
  std::set<fs::path> pages(fs::directory_iterator(RICCI_ROOT "/docs"), {});
  pages.emplace(RICCI_ROOT "/README.md");
  std::size_t examples = 0;
  for (const fs::path& page : pages) {
    Reader reader;
    for (const Block& block : blocks_in(page)) {
      BOOST_TEST_CONTEXT(page.filename().string() << ':' << block.first_line) {
        if (block.language.empty()) {
          reader.run_script(block);
        } else if (block.language == "console") {
          reader.run_transcript(block);
        } else {
          BOOST_TEST(not_run_here.contains(block.language));
        }
        examples += not_run_here.contains(block.language) ? 0 : 1;
      }
    }
  }
  BOOST_TEST(examples > 30U);
}

BOOST_AUTO_TEST_CASE(every_option_and_command_is_described) {
  check_mentions(printed({"--help"}), "\n  (-[-a-zA-Z0-9]+)", RICCI_ROOT "/docs/command-line.md");
  check_mentions(User(folder).enter(":help"), "\n(:[a-z]+)", RICCI_ROOT "/docs/prompt.md");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace ricci::test
