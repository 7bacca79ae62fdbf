#pragma once

#include <fmt/core.h>

#include <stop_token>

#include "ricci/error.hpp"

namespace ricci::core {

using ErrorKind = Error::Kind;

[[noreturn]] void throw_error(ErrorKind kind, fmt::string_view format, fmt::format_args arguments);

/// Throws an Error without a position: the visitor adds that of the expression at hand.
template <class... Arguments>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw_error(kind, format, fmt::make_format_args(arguments...));
}

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) {
    throw Cancelled();
  }
}

}  // namespace ricci::core
