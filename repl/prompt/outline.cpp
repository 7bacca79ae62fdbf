#include "repl/prompt/outline.hpp"

namespace ricci::repl {

void Outline::add(std::string_view text) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const char character = text[offset];
    const auto is_among = [&](std::string_view set) { return set.find(character) != std::string_view::npos; };
    if (character == '\n') {
      in_comment = false;
      open_quote.reset();
    } else if (open_quote) {
      offset += character == '\\' ? 1 : 0;
      open_quote = character == text[*open_quote] ? std::nullopt : open_quote;
    } else if (in_comment || character == '#') {
      in_comment = true;
    } else if (is_among("'\"")) {
      open_quote = offset;
    } else if (is_among("([{")) {
      ++open_brackets;
    } else if (is_among(")]}") && open_brackets > 0) {
      --open_brackets;
    }
  }
}

}  // namespace ricci::repl
