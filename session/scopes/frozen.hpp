#pragma once

#include "eval/copier.hpp"
#include "session/boundary.hpp"

namespace ricci::core {

/// A value that no evaluation holds, and so that nothing writes to. Whoever needs to work on it takes a copy.
class Frozen {
 public:
  struct Options {
    const Ambito* inner = nullptr;  ///< As for a Copier.
    bool copies_borrowed = false;   ///< The host may see it before the evaluation has given back its loans.
  };

  /// Of a value in the context's evaluation, or under another Frozen.
  Frozen(Context& context, const Value& value, const Options& options);

  /// Of a number, string or dtype that the host has made.
  explicit Frozen(Value plain);

  /// Only to be read.
  [[nodiscard]] const Value& value() const { return value_; }

  [[nodiscard]] const std::shared_ptr<Environment>& trunk() const { return trunk_; }
  [[nodiscard]] bool holds_functions() const { return holds_functions_; }

  /// Fails if it holds functions of another session's.
  void require_usable_in(const Environment& trunk) const;

  /// A copy for the context's evaluation, in which `top` is the session's scope.
  Value thaw(Context& context, const AmbitoPtr& top) const;

 private:
  std::shared_ptr<Environment> trunk_;  // Declared first, so that it outlives the value.
  std::optional<OwnedScopes> scopes_;
  Value value_;
  bool holds_functions_ = false;
};

inline ricci::Value published(Context& context, const Value& value, const Frozen::Options& options = {}) {
  return Boundary::value(std::make_shared<const Frozen>(context, value, options));
}

/// Lends a copy of the value to `use`, outside any evaluation.
void inspect(const ricci::Value& value, const std::stop_token& stop,
             const std::function<void(Context&, const Value&)>& use);

Value plain_number(const Number& number);

}  // namespace ricci::core
