#include "repl/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/nowide/convert.hpp>
#include <clocale>
#include <cstdlib>
#include <cwchar>

namespace ricci::repl {
namespace {

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool is_terminal(Stream stream) {
  return isatty(static_cast<int>(stream)) != 0;
}

bool has_cursor(Stream stream) {
  const std::string_view kind = environment_variable("TERM");
  return is_terminal(stream) && !kind.empty() && kind != "dumb";
}

Display display_of(Stream stream) {
  Display display;
  winsize size{};
  if (ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) != 0) {
    return display;
  }
  if (size.ws_col != 0 && size.ws_row != 0) {
    display = {size.ws_col, size.ws_row};
  }
  display.colour = has_cursor(stream) && environment_variable("NO_COLOR").empty();
  return display;
}

std::string styled(std::string_view text, Style style, const Display& display) {
  return display.colour ? fmt::format("\33[{}m{}\33[0m", static_cast<int>(style), text) : std::string(text);
}

void use_utf8() {
  std::setlocale(LC_CTYPE, "C.UTF-8");
}

std::wstring widened(std::string_view text) {
  return boost::nowide::widen(text.data(), text.size());
}

std::string narrowed(std::wstring_view text) {
  return boost::nowide::narrow(text.data(), text.size());
}

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  for (const wchar_t character : widened(text)) {
    columns += std::max(0, wcwidth(character));
  }
  return columns;
}

std::string printable(std::string_view text) {
  std::wstring wide = widened(text);
  std::ranges::replace_if(
      wide, [](wchar_t code) { return (code < L' ' && code != L'\t') || (code >= 0x7f && code < 0xa0); },
      L'?');
  return narrowed(wide);
}

}  // namespace ricci::repl
