#include "repl/prompt/pasting.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

namespace ricci::repl {

std::string cleaned_paste(std::string_view pasted) {
  constexpr std::size_t prompt_size = 4;
  std::string text = boost::replace_all_copy(std::string(pasted), "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  if (!text.starts_with(">>> ")) {
    return text;
  }
  std::string typed;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(">>> ") || line.starts_with("... ")) {
      typed += (typed.empty() ? "" : "\n") + line.substr(prompt_size);
    }
  }
  return typed;
}

}  // namespace ricci::repl
