#include "eval/prelude.hpp"

#include <algorithm>

namespace ricci::core {

std::vector<PreludeEntry> split_prelude(std::string_view prelude) {
  std::vector<PreludeEntry> entries;
  std::size_t comment_start = 0;
  for (std::size_t start = 0, end = 0; start < prelude.size(); start = end) {
    end = std::min(prelude.find('\n', start), prelude.size() - 1) + 1;
    std::string_view line = prelude.substr(start, end - start);
    if (line.starts_with('#')) {
      continue;
    }
    if (line.starts_with(' ') || line.starts_with('}')) {
      entries.back().text = {entries.back().text.data(), line.data() + line.size()};
    } else if (line != "\n") {
      line.remove_prefix(line.starts_with("fn ") ? 3 : 0);
      entries.push_back(
          {line.substr(0, line.find_first_of("( =")), prelude.substr(comment_start, end - comment_start)});
    }
    comment_start = end;
  }
  return entries;
}

}  // namespace ricci::core
