#pragma once

#include "algebra/patch_loop.hpp"
#include "backends/jit/operations.hpp"

namespace ricci::core::jit {

/// The directions in which a value changes across a patch.
struct Variance {
  bool rows = false;
  bool columns = false;

  bool operator==(const Variance&) const = default;
};

/// Points of a patch that are computed together. A value there is a vector of them, row by row, without the
/// repeats in any direction in which it does not change.
struct Block {
  Ir row = nullptr;  ///< Of the first point, as is `column`. Null outside the loop that counts it.
  Ir column = nullptr;
  unsigned rows = 1;
  unsigned columns = 1;
};

/// Writes a kernel's body for blocks of points, each instruction in the outermost loop that can hold it.
class BodyEmitter {
 public:
  /// By instruction; null if it is not computed yet.
  using Values = std::vector<Ir>;

  /// Reads the function's arguments, where the builder stands.
  BodyEmitter(Builder& builder, Operations& operations, const PatchLoop& loop, Ir operands, Ir scalars);

  /// Adds to `known` all that can be computed from the indices that the block has.
  Values extend(Values known, const Block& block);

  /// The body's value at every point of a block that has both indices.
  Ir result(const Values& known, const Block& block);

 private:
  struct Operand {
    Ir first = nullptr;
    Ir start = nullptr;
    Ir row_stride = nullptr;
    Ir column_stride = nullptr;
  };

  Ir emit(std::size_t index, const Values& known, const Block& block);
  Ir offset_of(const Operand& operand, Variance variance, const Block& block);
  Ir read(const Instruction& input, Variance variance, const Block& block);
  Ir read_line(DType dtype, Ir address, Ir stride, unsigned count);
  Ir count(const Instruction& counter, Variance variance, const Block& block);
  Ir spread(Ir value, Variance from, Variance to, const Block& block);

  Builder& builder_;
  Operations& operations_;
  const PatchLoop& loop_;
  Ir scalars_;
  std::vector<Operand> operands_;
  std::vector<Variance> variances_;  // By instruction.
};

}  // namespace ricci::core::jit
