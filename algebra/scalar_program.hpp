#pragma once

#include <vector>

#include "algebra/compiler.hpp"

namespace ricci::core {

/// Straight-line work on single numbers, under forward branches: what a scalar formula is made into.
///
/// Its code is a function of three pointers, the first to the arguments, that returns a double. A step reads
/// only what an earlier one of its own block, or of a block around that, has computed.
struct ScalarProgram {
  using Id = std::uint16_t;

  /// A float64, int64 or bool.
  struct Number {
    enum class Kind : std::uint8_t { computed, argument, constant };

    Kind kind = Kind::computed;
    DType dtype = DType::float64;
    std::uint64_t bits = 0;  ///< Of a constant, or the position of an argument.
  };

  /// False if the function failed.
  using HostCaller = bool (*)(const void* function, const double* arguments, std::size_t count,
                              double* result) noexcept;

  static constexpr std::size_t max_host_arguments = 16;

  struct Step;
  using Block = std::vector<Step>;

  struct Step {
    enum class Kind : std::uint8_t {
      map,        ///< `op`, which `function` computes unless it is null.
      power,      ///< std::pow, as `function`, where the exponent is a constant that `is_short_exponent`.
      host_call,  ///< Gives up if that fails.
      choice,     ///< Of a bool: runs the first way and gives the second operand, or else the other two.
      branch,     ///< Of a bool: goes on in the first way, or else the second. It ends a block.
      give,       ///< Ends the program with its operand.
      give_up,    ///< Ends the program by way of `fallback`.
    };

    Kind kind = Kind::give_up;
    Op op = Op::cast;
    Id result = 0;
    std::vector<Id> operands;
    RealFunction function;
    const void* host_function = nullptr;
    std::vector<Block> ways;
  };

  /// Whether the step is a map that reads the sign of something computed. Were that NaN, its sign would
  /// depend on how the compiler had arranged the arithmetic.
  [[nodiscard]] bool reads_computed_sign(const Step& step) const {
    return step.kind == Step::Kind::map && (step.op == Op::signbit || step.op == Op::copysign) &&
           numbers[step.operands.back()].kind == Number::Kind::computed;
  }

  std::vector<Number> numbers;  ///< By Id.
  Block body;
  HostCaller call_host = nullptr;

  // Functions of the same three pointers. Compiled code jumps to them and leaves no frame, so they may throw.
  void* fallback = nullptr;
  void* on_sign_of_nan = nullptr;
};

}  // namespace ricci::core
