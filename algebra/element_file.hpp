#pragma once

#include <stop_token>

#include "algebra/array.hpp"

namespace ricci::core {

/// The elements, in C order, of a tensor that is too large to be kept in memory. Thread-safe.
class IElementFile {
 public:
  virtual ~IElementFile() = default;

  /// Fills a dense host array with those from number `first` on. Fails with a file error if they have
  /// changed.
  virtual void read(std::int64_t first, const Array& target, const std::stop_token& stop) const = 0;
};

}  // namespace ricci::core
