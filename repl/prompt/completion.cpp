#include "repl/prompt/completion.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "repl/prompt/commands.hpp"
#include "repl/prompt/outline.hpp"
#include "repl/prompt/topics.hpp"
#include "repl/terminal.hpp"

namespace ricci::repl {
namespace {

using Words = std::vector<std::string>;

constexpr auto keywords = std::to_array<std::string_view>(
    {"and", "break", "continue", "del",  "else", "False", "fn",     "for", "if",   "import",
     "in",  "is",    "let",      "None", "not",  "or",    "return", "sym", "True", "while"});

constexpr auto attributes =
    std::to_array<std::string_view>({"shape", "ndim", "size", "dtype", "device", "T", "mT", "real", "imag"});

// In the order of Unicode, in which each capital is 32 places before its small letter.
constexpr auto greek_letters = std::to_array<std::string_view>(
    {"alpha", "beta",   "gamma",   "delta", "epsilon", "zeta",    "eta",  "theta", "iota",
     "kappa", "lambda", "mu",      "nu",    "xi",      "omicron", "pi",   "rho",   "varsigma",
     "sigma", "tau",    "upsilon", "phi",   "chi",     "psi",     "omega"});

bool is_name_byte(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80 || byte == '_' || std::isalnum(byte) != 0;
}

/// The name that the text ends with; with `dotted`, the whole of `a.b.c`.
std::string_view name_at_end(std::string_view text, bool dotted = false) {
  std::size_t start = text.size();
  while (start > 0 && (is_name_byte(text[start - 1]) || (dotted && text[start - 1] == '.'))) {
    --start;
  }
  return text.substr(start);
}

std::string_view without_end(std::string_view text, std::size_t count) {
  return text.substr(0, text.size() - count);
}

Completions among(Words words, std::string_view typed) {
  std::erase_if(words, [&](const std::string& word) { return !word.starts_with(typed); });
  std::ranges::sort(words);
  words.erase(std::unique(words.begin(), words.end()), words.end());
  return {std::string(typed), std::move(words)};
}

void append(Words& words, std::span<const std::string_view> more) {
  words.insert(words.end(), more.begin(), more.end());
}

Words names_in(Session& session, std::string_view dict = {}) {
  Words names;
  for (const VariableInfo& variable : session.variables(dict)) {
    names.push_back(variable.name);
  }
  return names;
}

Words all_names(Session& session) {
  Words names = names_in(session);
  std::ranges::move(session.builtin_names(), std::back_inserter(names));
  return names;
}

Completions paths(std::string_view path) {
  namespace fs = std::filesystem;
  const std::size_t start = path.rfind('/') + 1;
  const std::string_view typed = path.substr(start);
  Words names;
  std::error_code failure;
  for (fs::directory_iterator entry(start == 0 ? "." : path.substr(0, start), failure), end;
       !failure && entry != end; entry.increment(failure)) {
    std::error_code ignored;
    if (const std::string name = entry->path().filename(); typed.starts_with('.') || !name.starts_with('.')) {
      names.push_back(name + (entry->is_directory(ignored) ? "/" : ""));
    }
  }
  return among(std::move(names), typed);
}

/// A key if it is a subscript, else a path. The only completion closes the string.
Completions in_string(Session& session, std::string_view text, std::size_t quote) {
  const std::string_view before = text.substr(0, quote);
  const std::string_view typed = text.substr(quote + 1);
  const std::string_view dict = before.ends_with('[') ? name_at_end(without_end(before, 1), true) : "";
  Completions found = dict.empty() ? paths(typed) : among(names_in(session, dict), typed);
  for (std::string& word : found.words) {
    for (std::size_t place = word.size(); place-- > found.typed.size();) {
      word.insert(place, word[place] == text[quote] || word[place] == '\\' ? "\\" : "");
    }
  }
  if (found.words.size() == 1 && (!dict.empty() || !found.words.front().ends_with('/'))) {
    found.words.front() += text[quote];
  }
  return found;
}

Completions greek(std::string_view name) {
  const bool is_capital = !name.empty() && name.front() >= 'A' && name.front() <= 'Z';
  Words names;
  for (std::size_t index = 0; index < greek_letters.size(); ++index) {
    std::string spelt(greek_letters[index]);
    spelt.front() = static_cast<char>(is_capital ? std::toupper(spelt.front()) : spelt.front());
    if (spelt.starts_with(name) && spelt != "Varsigma") {
      const auto letter = static_cast<wchar_t>((is_capital ? L'Α' : L'α') + index);
      names.insert(names.end(), {'\\' + spelt, narrowed({&letter, 1})});
    }
  }
  if (names.size() == 2) {
    return {'\\' + std::string(name), {names.back()}};
  }
  return among(std::move(names), '\\' + std::string(name));
}

/// After a dot: a dict's keys, or else attributes, and once something is typed any function, as a method.
Completions members(Session& session, std::string_view object, std::string_view typed) {
  Words names = object.empty() ? Words() : names_in(session, object);
  if (!names.empty()) {
    std::erase_if(names, [](const std::string& key) { return !std::ranges::all_of(key, is_name_byte); });
    return among(std::move(names), typed);
  }
  append(names, attributes);
  Completions found = among(std::move(names), typed);
  return found.words.empty() ? among(all_names(session), typed) : found;
}

Completions in_source(Session& session, std::string_view text) {
  Outline outline;
  outline.add(text);
  if (outline.open_quote) {
    return in_string(session, text, *outline.open_quote);
  }
  const std::string_view typed = name_at_end(text);
  const std::string_view before = without_end(text, typed.size());
  if (outline.in_comment || (typed.empty() && !before.ends_with('.') && !before.ends_with('\\'))) {
    return {};
  }
  if (before.ends_with('\\')) {
    return greek(typed);
  }
  if (before.ends_with('.')) {
    return members(session, name_at_end(without_end(before, 1), true), typed);
  }
  Words names = all_names(session);
  append(names, keywords);
  return among(std::move(names), typed);
}

Completions in_command(Session& session, std::string_view text) {
  const std::size_t space = text.find(' ');
  if (space == std::string_view::npos) {
    Words names;
    for (const Command& command : commands()) {
      names.push_back(std::string(command.name) + (command.argument.empty() ? "" : " "));
    }
    return among(std::move(names), text);
  }
  const Command* command = find_command(text.substr(0, space));
  const std::string_view name = command != nullptr ? command->name : "";
  const std::string_view rest = text.substr(std::min(text.find_first_not_of(' ', space), text.size()));
  if (name == ":load") {
    const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
    return paths(with_home(rest.substr(is_quoted ? 1 : 0)));
  }
  if (name == ":device") {
    return among({"cpu", "cuda"}, rest);
  }
  if (name == ":help") {
    Words names = rest.empty() ? Words() : all_names(session);
    for (const Topic& topic : topics()) {
      names.emplace_back(topic.name);
    }
    return among(std::move(names), rest);
  }
  return in_source(session, rest);
}

}  // namespace

std::string Completions::common_start() const {
  std::wstring common = widened(words.front());
  const std::wstring last = widened(words.back());
  common.erase(std::ranges::mismatch(common, last).in1, common.end());
  return narrowed(common);
}

Completions complete(Session& session, std::string_view before_cursor) {
  return before_cursor.starts_with(':') ? in_command(session, before_cursor)
                                        : in_source(session, before_cursor);
}

}  // namespace ricci::repl
