#pragma once

#include <memory>

#include "algebra/op.hpp"

// What the JIT module, which is loaded on first need, and the CPU back end know of each other.
namespace ricci::core {

struct PatchLoop;
struct ScalarProgram;

/// `out[i] = op(x[i], y[i], z[i])` for i below `count`. `out` is one of the operands or apart from them all.
using MapLoop = void (*)(const void* x, const void* y, const void* z, void* out, std::size_t count);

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
    case Op::imag:
    case Op::complex:
      return false;
    default:
      return info(op).cost <= info(Op::divide).cost;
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
