#pragma once

#include <stop_token>

namespace ricci::core {

/// As a std::stop_callback, it passes one token's stop on to another source.
struct RequestStop {
  std::stop_source source;
  void operator()() const { source.request_stop(); }
};

}  // namespace ricci::core
