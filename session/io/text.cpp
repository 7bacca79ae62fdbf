#include "session/io/text.hpp"

#include <fmt/core.h>

#include "algebra/glyph.hpp"

namespace ricci::core {

bool is_utf8(std::string_view bytes) {
  return valid_utf8_size(bytes) == bytes.size();
}

std::string quote(std::string_view bytes, std::size_t longest) {
  return fmt::format("{:?}{}", bytes.substr(0, longest), bytes.size() > longest ? "..." : "");
}

}  // namespace ricci::core
