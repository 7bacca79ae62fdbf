#pragma once

#include <memory>

#include "algebra/loops.hpp"
#include "algebra/op.hpp"

// What the JIT module, which is loaded on first need, and the CPU back end know of each other.
namespace ricci::core {

struct PatchLoop;
struct ScalarProgram;

/// The precompiled loop of a Map that computes in `operand`.
using LoopFinder = MapLoop (*)(Op op, DType operand, DType result);

/// An operation on single doubles, with one operand or two; or none.
struct RealFunction {
  explicit operator bool() const { return unary != nullptr || binary != nullptr; }

  double (*unary)(double) = nullptr;
  double (*binary)(double, double) = nullptr;
};

/// Whether compiled code has instructions of its own for a Map on real operands. These are the operations
/// whose results IEEE 754 or two's complement fixes. For any other it calls the precompiled loop.
constexpr bool is_inlined(Op op, DType operand, DType result) {
  switch (op) {
    case Op::cast:
      return !is_half(operand) && !is_half(result);
    // clang-format off
    case Op::negative: case Op::abs: case Op::sign: case Op::sqrt:
    case Op::floor: case Op::ceil: case Op::trunc: case Op::rint:
    case Op::isnan: case Op::isinf: case Op::isfinite: case Op::signbit: case Op::copysign:
    case Op::add: case Op::subtract: case Op::multiply: case Op::divide: case Op::minimum: case Op::maximum:
    case Op::less: case Op::less_equal: case Op::greater: case Op::greater_equal: case Op::equal: case Op::not_equal:
    case Op::invert: case Op::bitwise_and: case Op::bitwise_or: case Op::bitwise_xor:
    case Op::left_shift: case Op::right_shift: case Op::where:
      // clang-format on
      return true;
    default:
      return false;
  }
}

/// A compiled function, which may be called for as long as this lives.
class NativeCode {
 public:
  virtual ~NativeCode() = default;

  [[nodiscard]] virtual void* address() const = 0;

  /// Of the memory that it takes.
  [[nodiscard]] virtual std::size_t bytes() const = 0;
};

/// Compiles for this CPU. Thread-safe; its code may outlive it. Its functions fail with device errors.
class ICompiler {
 public:
  virtual ~ICompiler() = default;

  /// Gives a PatchFunction.
  virtual std::unique_ptr<const NativeCode> compile(const PatchLoop& loop) = 0;

  virtual std::unique_ptr<const NativeCode> compile(const ScalarProgram& program) = 0;
};

struct JitModule {
  /// The name of the module's one symbol, a function that returns a pointer to this.
  static constexpr const char* entry_point = "ricci_jit_module";

  /// Ricci's own. Nothing after this field may be read unless it matches.
  const char* version;

  std::unique_ptr<ICompiler> (*open)(LoopFinder loops);
};

}  // namespace ricci::core
