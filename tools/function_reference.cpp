// Prints docs/functions.md from the built-ins' own help. Its argument is the folder of the prelude's files.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>

#include "algebra/allocator.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/help.hpp"
#include "eval/library.hpp"
#include "eval/prelude.hpp"
#include "session/host.hpp"

namespace {

using namespace ricci::core;

struct Section {
  std::string_view title;
  std::vector<std::string_view> subjects;  // Of built-in tables, and the stems of prelude files.
};

const std::vector<Section> sections{
    {"Element-wise", {"elementwise"}},
    {"Creating tensors", {"creation"}},
    {"Random numbers", {"random"}},
    {"Shapes and indexing", {"shape", "joins", "selections", "indexing"}},
    {"Reductions and statistics", {"reductions", "statistics"}},
    {"Scans and sorting", {"sorting"}},
    {"Products", {"contraction"}},
    {"Linear algebra", {"linalg"}},
    {"Other algebras", {"algebras"}},
    {"Networks", {"networks"}},
    {"Symbols", {"symbols"}},
    {"Derivatives of functions", {"transforms"}},
    {"Fitting", {"fitting", "fitting_derivatives", "fitting_lbfgs", "fitting_trust_region"}},
    {"Files", {"files"}},
    {"Pictures", {"pictures"}},
    {"General", {"general"}},
};

constexpr std::string_view introduction = R"(# Functions

`./dev docs` writes this page from the help beside each function's definition, which `help(f)` prints too. The tests
run every example, and compare it with the value in its comment. Parameters after `*` are given by name only.
[The language](language.md) has the dtypes, operators and constants.
)";

std::map<std::string, std::vector<std::string>, std::less<>> names_by_subject(
    IHost& host, const std::filesystem::path& prelude) {
  std::map<std::string, std::vector<std::string>, std::less<>> names;
  for (const BuiltinTable& table : builtin_tables()) {
    for (const Builtin& builtin : table.builtins()) {
      names[std::string(table.subject)].emplace_back(builtin.name);
    }
  }
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(prelude)) {
    const std::string text = host.read_source(file);
    for (const PreludeEntry& entry : split_prelude(text)) {
      names[file.stem().string()].emplace_back(entry.name);
    }
  }
  return names;
}

/// A line of a table cell, with nothing that Markdown would take for markup.
std::string escaped(std::string_view text, std::string_view special) {
  std::string cell;
  for (const char character : text) {
    cell += special.find(character) != std::string_view::npos ? "\\" : "";
    cell += character == '\n' ? ' ' : character;
  }
  return cell;
}

void print_section(Environment& environment, std::string_view title, std::vector<std::string> names) {
  fmt::print("\n## {}\n\n| Function | Gives | Example |\n|---|---|---|\n", title);
  std::ranges::sort(names);
  for (const std::string& name : names) {
    if (const Value* function = environment.library().find(environment.names().intern(name))) {
      Help help = help_on(*function).value();
      help.usage.replace(0, help.usage.find('('), name);
      fmt::print("| `{}` | {} | `{}` |\n", escaped(help.usage, "|"), escaped(help.text, "|*<"),
                 escaped(help.example, "|"));
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) {
    fmt::print(stderr, "usage: function_reference PRELUDE_FOLDER\n");
    return 2;
  }
  const auto environment =
      make_environment({.allow_files = true}, Allocator::for_host(std::make_shared<MemoryBudget>()));
  auto remaining = names_by_subject(environment->host(), arguments[1]);
  fmt::print("{}", introduction);
  for (const Section& section : sections) {
    std::vector<std::string> names;
    for (const std::string_view subject : section.subjects) {
      if (const auto found = remaining.extract(std::string(subject))) {
        names.insert(names.end(), found.mapped().begin(), found.mapped().end());
      }
    }
    print_section(*environment, section.title, std::move(names));
  }
  if (!remaining.empty()) {
    fmt::print(stderr, "no section has the subject '{}'\n", remaining.begin()->first);
    return 1;
  }
  return 0;
}
