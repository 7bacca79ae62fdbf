#pragma once

#include <optional>

#include "algebra/scalar_program.hpp"

namespace ricci::core {

/// A ScalarProgram as instructions over registers on the stack, for where there is no native code. Choosing
/// the next instruction costs more than most do, so each handler runs two and jumps to the one after.
class Tape {
 public:
  /// The most numbers that a program may have.
  static constexpr std::size_t max_registers = 4096;

  /// A number of any dtype is held as a double, whose first bytes are the element.
  struct Frame {
    std::array<const double*, 3> banks;  ///< By the kind of number.
    bool has_given_up;
    std::array<double, max_registers> registers;
  };

  struct Instruction;

  /// `last` is the result of the instruction before.
  using Handler = double (*)(const Instruction* at, Frame& frame, double last);

  explicit Tape(const ScalarProgram& program);
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;
  ~Tape();

  /// Nothing where the program gives up.
  [[nodiscard, gnu::always_inline]] std::optional<double> run(const double* arguments) const {
    Frame frame;  // Each register is written before it is read.
    frame.banks = {frame.registers.data(), arguments, constants_.data()};
    frame.has_given_up = false;
    const double result = first_handler_(instructions_.data(), frame, 0);
    return frame.has_given_up ? std::nullopt : std::optional(result);
  }

 private:
  class Assembler;

  std::vector<Instruction> instructions_;
  std::vector<double> constants_;
  Handler first_handler_ = nullptr;
};

}  // namespace ricci::core
