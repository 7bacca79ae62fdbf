#pragma once

#include <optional>
#include <span>

#include "eval/context.hpp"
#include "eval/value.hpp"
#include "expr/syntax.hpp"

namespace ricci::core {

struct Frame;

/// Answers for the placeholders on which a program is run in order to record it. Each method fails with a
/// type error on what it cannot record.
class ITracer {
 public:
  virtual ~ITracer() = default;

  /// Which way a condition that lacks a value goes, this time.
  virtual bool decide(Context& context, const NodePtr& condition) = 0;

  /// Begins the way on which a condition has that truth, in order to follow the other after it. `ways` are
  /// the text of both. False if the condition is to be decided in the usual manner.
  virtual bool fork(Context& context, const Frame& frame, const Value& condition, bool truth,
                    std::span<SyntaxNode* const> ways) = 0;

  /// Takes the value of the last fork's first way, and puts the variables back for its second.
  virtual void turn(const Value& first) = 0;

  /// Ends that fork. The result, and each variable, then stands for what either way left.
  virtual Value join(Context& context, const Value& second) = 0;

  /// A placeholder for the result of a function that has a form for reals.
  virtual Value call(Context& context, const HostFunction& function, std::span<const Value> arguments) = 0;

  // The result where a placeholder stands for a plain number, or nothing if the usual rule holds.
  virtual std::optional<Value> binary(Context& context, Operator op, const Value& left,
                                      const Value& right) = 0;
  virtual std::optional<Value> combine(Context& context, const SyntaxNode& node,
                                       std::span<const Value> operands) = 0;

  /// Likewise, where the callee is a built-in or a dtype.
  virtual std::optional<Value> call_native(Context& context, const Value& callee,
                                           std::span<const Value> positional,
                                           std::span<const Keyword> keywords) = 0;
};

}  // namespace ricci::core
