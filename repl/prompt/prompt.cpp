#include "repl/prompt/prompt.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>

#include "repl/prompt/commands.hpp"
#include "repl/prompt/history.hpp"
#include "repl/prompt/line_editor.hpp"
#include "repl/prompt/outline.hpp"
#include "repl/prompt/pasting.hpp"
#include "repl/streams.hpp"

namespace ricci::repl {
namespace {

using End = LineEditor::Line::End;

/// What people type at other prompts, as this one's command.
constexpr std::array<std::array<std::string_view, 2>, 8> habits{{
    {"help", ":help"},
    {"help()", ":help"},
    {"?", ":help"},
    {"exit", ":quit"},
    {"exit()", ":quit"},
    {"quit", ":quit"},
    {"quit()", ":quit"},
    {"whos", ":vars"},
}};

class Prompt {
 public:
  explicit Prompt(Runner& runner)
      : runner_(runner),
        editor_([&runner](std::string_view before) { return complete(runner.session(), before); }) {
    for (const std::string& entry : history_.load()) {
      editor_.remember(entry);
      last_entry_ = entry;
    }
  }

  void run() {
    write_message(fmt::format("Ricci {}. Type :help for help; Ctrl-D leaves.\n", version()));
    Desk desk{runner_};
    while (!desk.leaves) {
      const std::optional<std::string> input = read_input();
      if (!input) {
        write_message("\n");
        return;
      }
      runner_.attempt([&](const std::stop_token& stop) {
        desk.stop = stop;
        for (const std::string& entry : entries_of(*input)) {
          if (!desk.leaves) {
            evaluate(desk, as_meant(entry));
            runner_.status_line().end_open_line();
          }
        }
      });
    }
  }

 private:
  /// The lines of one input, which is not blank. Nothing at the end of input.
  std::optional<std::string> read_input() {
    std::string text;
    Outline outline;
    while (true) {
      const LineEditor::Line line = editor_.read(!text.empty(), outline.open_brackets);
      if (line.end == End::end_of_input && text.empty() && line.text.empty()) {
        return std::nullopt;
      }
      if (line.end == End::cancelled && !text.empty()) {
        editor_.remember(boost::trim_right_copy(text));  // Up brings the finished lines back.
      }
      text += line.text + '\n';
      outline.add(line.text + '\n');
      // Parsing after each line of a long paste would take quadratic time.
      const bool goes_on = outline.open_brackets != 0 && !editor_.typed_ahead().empty();
      if (line.end == End::cancelled || text.find_first_not_of(" \t\n") == std::string::npos) {
        text.clear();
        outline = {};
      } else if (line.end == End::end_of_input) {
        write_message("\n");
        break;  // Running it says what it lacks.
      } else if (line.end == End::entered && !goes_on && !is_unfinished(text) && !else_follows()) {
        break;
      }
    }
    boost::trim_right(text);
    if (text != last_entry_) {
      editor_.remember(text);
      history_.append(text);
      last_entry_ = text;
    }
    return text;
  }

  bool is_unfinished(const std::string& input) {
    const std::vector<std::string> entries = entries_of(input);
    const std::string last = entries.empty() ? "" : boost::trim_left_copy(entries.back()) + '\n';
    std::string_view text = last;
    if (text.starts_with(':')) {
      const bool takes_source = text.starts_with(":t") || text.starts_with(":e");
      text = takes_source ? text.substr(text.find_first_of(" \t\n")) : "";
    }
    try {
      static_cast<void>(runner_.session().parse(text));
      return false;
    } catch (const Error& error) {
      return error.kind() == Error::Kind::incomplete;
    }
  }

  /// In a paste that the terminal did not mark.
  bool else_follows() {
    const std::string_view ahead = editor_.typed_ahead();
    const std::string_view next = ahead.substr(std::min(ahead.find_first_not_of(" \t\r\n"), ahead.size()));
    return next.starts_with("else ") || next.starts_with("else{");
  }

  std::string as_meant(const std::string& input) {
    std::string bare = boost::trim_copy(input);
    for (const auto& [typed, command] : habits) {
      if (bare == typed && !is_variable(bare.substr(0, bare.find('(')))) {
        return std::string(command);
      }
    }
    if (bare.starts_with("help ") && bare.find_first_of("=(") == std::string::npos && !is_variable("help")) {
      return ':' + bare;
    }
    const bool asks =
        (bare.starts_with('?') || bare.ends_with('?')) && bare.find_first_of(" \n#'\"") == std::string::npos;
    if (asks) {
      return ":help " + boost::trim_copy_if(bare, [](char character) { return character == '?'; });
    }
    return bare.starts_with(':') ? bare : input;
  }

  bool is_variable(const std::string& name) {
    return std::ranges::count(runner_.session().variables(), name, &VariableInfo::name) != 0;
  }

  void evaluate(Desk& desk, const std::string& input) {
    if (input.starts_with(':')) {
      run_command(desk, input);
    } else {
      const Value value = runner_.evaluate(Script{input_name, input}, desk.stop);
      runner_.status_line().end_open_line();
      desk.show(value);
    }
  }

  Runner& runner_;
  LineEditor editor_;
  HistoryFile history_;
  std::string last_entry_;
};

}  // namespace

void run_prompt(Runner& runner) {
  Prompt(runner).run();
}

}  // namespace ricci::repl
