#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ricci::repl {

/// Standard input as characters, with what has been typed ahead in sight.
class Keyboard {
 public:
  /// Waits for one. Nothing at the end of input. Bytes that are not UTF-8 are passed over.
  std::optional<wchar_t> read();

  /// All up to `end`, which is taken too, or else up to the end of input.
  std::string read_through(std::string_view end);

  /// After an escape: the rest of a function key's sequence, as in `[1;5C`, or nothing. It stays unread.
  std::string_view sequence_ahead();

  void skip(std::size_t bytes) { next_ += bytes; }

  /// What can be read without waiting.
  std::string_view typed_ahead();

 private:
  std::string bytes_;
  std::size_t next_ = 0;
};

}  // namespace ricci::repl
