#include "expr/source.hpp"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>
#include <string_view>

#include "expr/excerpt.hpp"

namespace ricci::core {

using Utf8 = boost::nowide::utf::utf_traits<char>;

Position Source::position(Span span) const {
  const std::string_view before = std::string_view(text).substr(0, span.begin);
  const std::size_t last_break = before.rfind('\n');
  const std::size_t line_begin = last_break == std::string_view::npos ? 0 : last_break + 1;
  const auto breaks = std::ranges::count(before.substr(0, line_begin), '\n');
  const auto characters =
      std::ranges::count_if(before.substr(line_begin), [](char byte) { return Utf8::is_lead(byte); });
  return {.file = name,
          .line = static_cast<std::size_t>(breaks) + 1,
          .column = static_cast<std::size_t>(characters) + 1,
          .excerpt = excerpt(text, span)};
}

void Source::locate(Error& error, Span span) const {
  if (error.position() == nullptr) {
    error.set_position(position(span));
  }
}

}  // namespace ricci::core
