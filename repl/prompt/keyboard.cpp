#include "repl/prompt/keyboard.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <utility>

#include "repl/streams.hpp"

namespace ricci::repl {

namespace utf = boost::nowide::utf;

std::optional<wchar_t> Keyboard::read() {
  while (true) {
    const char* first = bytes_.data() + next_;
    const char* rest = first;
    const utf::code_point code =
        utf::utf_traits<char>::decode(rest, std::as_const(bytes_).data() + bytes_.size());
    if (code == utf::incomplete) {
      bytes_.erase(0, std::exchange(next_, 0));
      if (!read_more_input(bytes_)) {
        return std::nullopt;
      }
    } else if (code == utf::illegal) {
      ++next_;
    } else {
      next_ += rest - first;
      return static_cast<wchar_t>(code);
    }
  }
}

std::string Keyboard::read_through(std::string_view end) {
  std::size_t found = bytes_.find(end, next_);
  for (std::size_t searched = bytes_.size(); found == std::string::npos && read_more_input(bytes_);
       searched = bytes_.size()) {
    found = bytes_.find(end, std::max(next_ + end.size(), searched) - end.size());
  }
  std::string text = bytes_.substr(next_, std::min(found, bytes_.size()) - next_);
  next_ = found == std::string::npos ? bytes_.size() : found + end.size();
  return text;
}

std::string_view Keyboard::sequence_ahead() {
  const std::string_view ahead = typed_ahead();
  const std::size_t last = ahead.find_first_not_of("0123456789;", 1);
  const bool is_whole = (ahead.starts_with('[') || ahead.starts_with('O')) && last != std::string_view::npos;
  return is_whole && ahead[last] >= '@' ? ahead.substr(0, last + 1) : "";
}

std::string_view Keyboard::typed_ahead() {
  if (input_is_ready()) {
    read_more_input(bytes_);
  }
  return std::string_view(bytes_).substr(next_);
}

}  // namespace ricci::repl
