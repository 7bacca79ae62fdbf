#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "algebra/primitive.hpp"

namespace ricci::core {

struct Instruction {
  /// The first three read the kernel argument numbered `operands[0]`.
  enum class Kind : std::uint8_t { input, scalar, counter, map };

  Kind kind = Kind::input;
  DType dtype = DType::float64;  ///< Of its result.
  Op op = Op::cast;
  std::array<std::uint16_t, max_arity> operands{};  ///< For a map, earlier instructions.

  bool operator==(const Instruction&) const = default;
};

/// The straight-line code run at each point of a kernel. It holds no extent, stride or number, so that one
/// body serves every turn of a loop. Its value is that of its last instruction.
struct KernelBody {
  std::vector<Instruction> instructions;
  std::optional<Op> reduction;

  [[nodiscard]] DType dtype() const { return instructions.back().dtype; }

  /// The dtype that the map at `index` computes in.
  [[nodiscard]] DType operand_dtype(std::size_t index) const;

  /// The size of its widest dtype.
  [[nodiscard]] std::size_t widest_element() const;

  /// The work for one point, in additions.
  [[nodiscard]] std::int64_t cost() const;

  /// `primitive`, a Map or Reduce, on one input for each of `operands`.
  static std::shared_ptr<const KernelBody> of(const Primitive& primitive, DType result,
                                              const std::vector<DType>& operands);

  /// The value of argument 0, of kind `kind`.
  static std::shared_ptr<const KernelBody> reading(Instruction::Kind kind, DType dtype);
};

/// The most inputs, scalars and counters that the planner gives one kernel, all told.
inline constexpr std::size_t max_kernel_arguments = 48;

/// A body run over every index of `extents`, its values stored or else reduced along `reduced`.
/// Its inputs come beside it, each of shape `extents`.
struct Kernel {
  std::shared_ptr<const KernelBody> body;
  Shape extents;
  AxisSet reduced;
  boost::container::small_vector<Scalar, 4> scalars;
  std::vector<Count> counters;

  [[nodiscard]] TensorType result() const { return {body->dtype(), drop_axes(extents, reduced)}; }
};

}  // namespace ricci::core
