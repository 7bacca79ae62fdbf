#pragma once

#include "ricci/formula.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/recording.hpp"
#include "session/compile/tape.hpp"

namespace ricci::core {

/// A program over reals: native code or a Tape for the branches that could be recorded, and the evaluator for
/// the rest.
class CompiledScalar {
 public:
  CompiledScalar(Compiled compiled, const Limits& limits);

  /// What a call runs, with this as its second argument.
  [[nodiscard]] detail::RealEntry entry() const;

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  [[nodiscard]] bool is_native() const { return code_ != nullptr; }

 private:
  static double interpret(const double* arguments, const CompiledScalar* self, const Limits* limits);
  static double evaluate(const double* arguments, const CompiledScalar* self, const Limits* limits);

  Compiled compiled_;  // Holds the host's functions that the others call.
  bool is_whole_ = false;
  std::optional<Tape> tape_;
  std::unique_ptr<const NativeCode> code_;
};

}  // namespace ricci::core
