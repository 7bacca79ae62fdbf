#pragma once

#include <exception>
#include <string_view>
#include <vector>

#include "expr/source.hpp"

namespace ricci::core {

/// The calls that an error has left, innermost first. Adding one is cheap, since there may be thousands: only
/// the few that are shown get a line and a column.
class CallTrace {
 public:
  /// `function` must outlive the trace.
  void add(std::string_view function, SourcePtr source, Span call);
  void clear() { calls_.clear(); }
  [[nodiscard]] bool empty() const { return calls_.empty(); }

  /// Throws `failure`, with the calls in its diagnosis if it is an Error.
  [[noreturn]] void rethrow(const std::exception_ptr& failure) const;

 private:
  struct Call {
    std::string_view function;
    SourcePtr source;
    Span span;
  };

  /// How many of the innermost calls are shown, besides the outermost.
  [[nodiscard]] std::size_t inner_count() const;

  std::vector<Call> calls_;
};

}  // namespace ricci::core
