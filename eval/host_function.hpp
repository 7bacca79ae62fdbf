#pragma once

#include <exception>
#include <functional>
#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// A function of the host application's.
struct HostFunction {
  /// Gives the result in the evaluation's own terms, or throws the call's failure. It may be run again.
  using Outcome = std::function<Value(Context&)>;
  using Finish = std::function<void(Outcome)>;

  /// Makes the call, and never throws. Then or later, on any thread, it calls `finish`.
  using Call = std::function<void(const std::stop_token& stop, Finish finish)>;

  std::string name;
  std::optional<std::size_t> arity;

  /// Puts finished, untraced arguments in the host's terms. It may be run again.
  std::function<Call(Context&, std::span<const Value> arguments)> prepare;

  /// The same function, if it takes and gives only real numbers.
  std::function<double(std::span<const double>)> on_reals;

  /// None, or one for each argument.
  std::vector<std::shared_ptr<const HostFunction>> derivatives;
};

}  // namespace ricci::core
