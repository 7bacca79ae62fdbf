#include "session/io/text.hpp"

#include <fmt/core.h>

#include <boost/locale/utf.hpp>

namespace ricci::core {

bool is_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (const char* at = bytes.begin(); at != bytes.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, bytes.end()))) {
      return false;
    }
  }
  return true;
}

std::string quote(std::string_view bytes, std::size_t longest) {
  return fmt::format("{:?}{}", bytes.substr(0, longest), bytes.size() > longest ? "..." : "");
}

}  // namespace ricci::core
