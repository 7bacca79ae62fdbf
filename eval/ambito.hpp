#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <optional>
#include <span>

#include "eval/ivars.hpp"

namespace ricci::core {

/// A scope: the variables of a program, call, loop turn or block, inside those where its text stands.
class Ambito final : public IVars {
 public:
  /// Without a value, it is a function's own name before its assignment, or a deleted one.
  struct Variable {
    Name name;
    std::optional<Value> value;
  };

  /// The outermost scope. Names that it lacks are looked up in `outside`, which must outlive every lookup.
  explicit Ambito(IVars& outside);
  explicit Ambito(std::shared_ptr<Ambito> parent);
  ~Ambito() override;

  const Value* find(Name name) override;
  const Value* find_callable(Name name) override;
  void list(std::vector<std::string_view>& names) override;

  /// Makes a changeable value from outside a variable of this scope, if it is the outermost. Else null.
  Variable* take_over(Name name);

  /// The nearest variable of that name, from this scope out to `last`.
  Variable* find_within(Name name, const Ambito& last);

  /// Whether a scope inside the outermost has that name, with or without a value.
  bool is_local(Name name);

  /// The variable of this very scope, added if need be.
  Variable& declare(Name name);

  [[nodiscard]] std::span<Variable> variables() { return {variables_.data(), variables_.size()}; }
  [[nodiscard]] const std::shared_ptr<Ambito>& parent() const { return parent_; }

  /// Moves a scope that no closure holds, so that it serves again. Without a parent it must not be searched.
  void set_parent(std::shared_ptr<Ambito> parent) { parent_ = std::move(parent); }

  /// Once its statements have run, only closures can keep a scope alive.
  [[nodiscard]] bool ended() const { return ended_; }
  void end() { ended_ = true; }

  /// Moves the values out, so that the caller decides when and how they are destroyed.
  void release_into(std::vector<Value>& out);

 private:
  struct Index;

  Variable* find_here(Name name);

  std::shared_ptr<Ambito> parent_;
  IVars* outside_ = nullptr;
  boost::container::small_vector<Variable, 4> variables_;
  std::unique_ptr<Index> index_;  // Only for a scope with many variables.
  bool ended_ = false;
};

using AmbitoPtr = std::shared_ptr<Ambito>;

}  // namespace ricci::core
