#pragma once

#include "session/compile/compiled.hpp"
#include "session/compile/tape.hpp"

namespace ricci::core {

/// A program over reals: a Tape for the branches that could be recorded, and the evaluator for the rest.
class CompiledScalar {
 public:
  CompiledScalar(Compiled compiled, const Limits& limits)
      : compiled_(std::move(compiled)), tape_(record(compiled_, limits)) {}

  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] double evaluate(const double* arguments, const Limits& limits) const;

 private:
  Compiled compiled_;  // Holds the host's functions that the tape calls.
  Tape tape_;
};

}  // namespace ricci::core
