#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"

namespace ricci::core {

/// Answers for the placeholders on which a program is run in order to record it. Each method fails with a
/// type error on what it cannot record.
class ITracer {
 public:
  virtual ~ITracer() = default;

  /// Which way a condition that lacks a value goes, this time.
  virtual bool decide(Context& context, const NodePtr& condition) = 0;

  /// A placeholder for the result of a function that has a form for reals.
  virtual Value call(Context& context, const HostFunction& function, std::span<const Value> arguments) = 0;
};

}  // namespace ricci::core
