#include "repl/prompt/pasting.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "repl/prompt/outline.hpp"

namespace ricci::repl {

std::string cleaned_paste(std::string_view pasted) {
  constexpr std::string_view continuation = "... ";
  std::string text = boost::replace_all_copy(std::string(pasted), "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  if (!boost::trim_left_copy(text).starts_with(entry_mark)) {
    return text;
  }
  std::string typed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    boost::trim_left(line);
    if (line.starts_with(entry_mark)) {
      typed += line + '\n';
    } else if (line.starts_with(continuation)) {
      typed += line.substr(continuation.size()) + '\n';
    }
  }
  return typed;
}

std::vector<std::string> entries_of(const std::string& input) {
  std::vector<std::string> entries(1);
  Outline outline;
  std::istringstream lines(input);
  for (std::string line; std::getline(lines, line);) {
    const bool is_marked = line.starts_with(entry_mark);
    const bool meets_command = line.starts_with(':') || entries.back().starts_with(':');
    if (is_marked || (meets_command && outline.open_brackets == 0)) {
      entries.emplace_back();
      outline = {};
    }
    line = line.substr(is_marked ? entry_mark.size() : 0) + '\n';
    entries.back() += line;
    outline.add(line);
  }
  for (std::string& entry : entries) {
    boost::trim_right(entry);
  }
  std::erase(entries, "");
  return entries;
}

}  // namespace ricci::repl
