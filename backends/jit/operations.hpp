#pragma once

#include <llvm/IR/IRBuilder.h>

#include <span>

#include "algebra/compiler.hpp"

namespace ricci::core::jit {

inline constexpr unsigned cache_line = 64;

using Builder = llvm::IRBuilder<>;
using Ir = llvm::Value*;

/// The lanes of a value: 1 unless it is a vector.
unsigned lanes_of(Ir value);

/// Writes the element-wise operations on real dtypes, for single values and vectors alike, with the results
/// of algebra/scalar_ops.hpp. In a register a bool is one bit, and a half is a 16-bit integer.
class Operations {
 public:
  Operations(Builder& builder, LoopFinder loops) : builder_(builder), loops_(loops) {}

  [[nodiscard]] llvm::Type* type(DType dtype, unsigned lanes = 1) const;

  /// Of adjacent elements.
  Ir load(DType dtype, Ir address, unsigned lanes = 1);
  void store(Ir value, Ir address);

  /// Past the cache, to an address that is aligned as the vector's size or a cache line is.
  void stream(Ir value, Ir address);

  /// The address `index` elements on.
  Ir element(DType dtype, Ir address, Ir index);

  /// The operands have equal lanes, and the last is of dtype `operand`.
  Ir map(Op op, DType operand, DType result, std::span<const Ir> operands);

  /// One step of a reduction. Where that is NaN, it may be any NaN.
  Ir combine(Op op, DType dtype, Ir total, Ir more);

  /// What `combine` leaves its other operand unchanged by.
  [[nodiscard]] Ir identity(Op op, DType dtype, unsigned lanes) const;

  /// Calls a function of this process's, which must not throw.
  Ir call(void* function, llvm::Type* result, llvm::ArrayRef<Ir> arguments);

 private:
  [[nodiscard]] llvm::Type* stored_type(llvm::Type* type) const;
  Ir cast(Ir value, DType from, DType to);
  Ir unary(Op op, DType dtype, Ir x);
  Ir binary(Op op, DType dtype, Ir x, Ir y);
  Ir compare(Op op, DType dtype, Ir x, Ir y);
  Ir shift(Op op, DType dtype, Ir x, Ir count);
  Ir call_loop(MapLoop loop, DType result, std::span<const Ir> operands);

  /// The stack memory for one operand of calls of that many bytes, or for their result.
  Ir slot(std::size_t position, unsigned bytes);

  Builder& builder_;
  LoopFinder loops_;
  llvm::DenseMap<std::pair<std::size_t, unsigned>, Ir> slots_;
};

}  // namespace ricci::core::jit
