#include "session/io/text.hpp"

#include <fmt/core.h>

namespace ricci::core {

std::string quote(std::string_view bytes, std::size_t longest) {
  return fmt::format("{:?}{}", bytes.substr(0, longest), bytes.size() > longest ? "..." : "");
}

}  // namespace ricci::core
