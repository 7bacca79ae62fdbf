#pragma once

#include "eval/machine.hpp"
#include "session/compile/placeholders.hpp"

namespace ricci::core {

/// The conditions of one recorded run whose two ways are both followed, one after the other. What they give,
/// and the variables that they leave, are joined by `where`, so n such conditions are one path and not 2^n.
///
/// A fork that cannot be joined stays open, and refuses the run.
class Forks {
 public:
  using Id = Recording::Id;

  /// By the first node of their ways: whether a condition there is worth a fork.
  using Sites = std::map<const SyntaxNode*, bool>;

  /// Without sites it opens none.
  Forks(Placeholders& placeholders, Sites* sites) : placeholders_(placeholders), sites_(sites) {}

  // As ITracer's fork, turn and join.
  bool open(const Frame& frame, Id test, bool truth, std::span<SyntaxNode* const> ways);
  void turn(const Value& first);
  Value join(Context& context, const Value& second);

  [[nodiscard]] bool is_open() const { return !open_.empty(); }

  /// A bool that holds if a call would be where the run is. Nothing if it is sure to be.
  std::optional<Id> guard();

  /// Later runs decide the conditions of the forks that are open.
  void shun_open_sites();

 private:
  /// Of a scope whose variables the ways can change.
  struct Saved {
    AmbitoPtr scope;
    std::vector<std::optional<Value>> values;  ///< From before the first way, and then from after it.
  };

  struct Fork {
    const SyntaxNode* site;
    Id test;
    bool truth;  ///< Of the test, on the way that is being followed.
    std::vector<Saved> saved;
    Value first;
  };

  /// Of what the first way left, and what the second did.
  Value joined(Context& context, const Fork& fork, const Value& first, const Value& second);

  Placeholders& placeholders_;
  Sites* sites_;
  std::vector<Fork> open_;
};

}  // namespace ricci::core
