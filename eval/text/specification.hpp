#pragma once

#include <optional>
#include <string_view>

namespace ricci::core {

/// Python's `[[fill]align][sign][z][#][0][width][grouping][.precision][type]`. A letter is 0 where absent.
struct FormatSpecification {
  std::string_view text;
  std::string_view fill;  ///< Empty where absent.
  char align = 0;
  char sign = 0;
  bool unsigned_zero = false;
  bool alternate = false;
  bool zero_padded = false;
  std::size_t width = 0;
  char grouping = 0;
  std::optional<std::size_t> precision;
  char type = 0;

  /// The result borrows `text`. Fails if it is no specification.
  static FormatSpecification parse(std::string_view text);

  /// Fails, quoting the specification and giving `reason`.
  [[noreturn]] void refuse(std::string_view reason) const;
};

}  // namespace ricci::core
