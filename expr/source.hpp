#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "algebra/error.hpp"

namespace ricci::core {

/// A range of bytes in a Source.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Source {
  std::string name;  ///< What errors call it: a path, or `<expr>`.
  std::string text;  ///< UTF-8, without a byte order mark.

  [[nodiscard]] Position position(Span span) const;

  /// Gives `error` the position of `span`, unless it has one.
  void locate(Error& error, Span span) const;
};

using SourcePtr = std::shared_ptr<const Source>;

}  // namespace ricci::core
