#pragma once

#include "backends/cpu/loops.hpp"
#include "session/compile/recording.hpp"

namespace ricci::core {

/// A Recording as instructions over registers on the stack. It gives the bits that the evaluator would.
class Tape {
 public:
  explicit Tape(const Recording& recording);

  /// Whether every branch has a result.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

  /// Nothing if the arguments lead to a branch that is not known, or if a function of the host's fails.
  [[nodiscard]] std::optional<double> run(const double* arguments) const;

 private:
  using Register = Recording::Id;

  enum class Code : std::uint8_t {
    add,  // These seven are of float64, and common enough to be done in place.
    subtract,
    multiply,
    divide,
    negate,
    less,
    greater,
    loop,
    power,
    plain_power,
    host_call,
    skip_unless,
    give,
    give_up,
  };

  struct Instruction {
    Code code = Code::give_up;
    Register result = 0;
    std::array<Register, max_arity> operands{};
    std::uint32_t index = 0;  // Of the instruction to skip to, or of the host call.
    cpu::MapLoop loop = nullptr;
  };

  struct HostCall {
    const HostFunction* function;
    std::vector<Register> arguments;
  };

  void emit_branch(const Recording& recording, const Recording::Branch& branch,
                   std::vector<bool> is_computed);
  void emit_operation(const Recording& recording, Recording::Id id);

  std::size_t parameter_count_ = 0;
  std::vector<std::uint64_t> constants_;  // In the registers after the parameters.
  std::vector<Register> registers_;       // By operation.
  std::vector<Instruction> instructions_;
  std::vector<HostCall> host_calls_;
  bool is_whole_ = true;
};

}  // namespace ricci::core
