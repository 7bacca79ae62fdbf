#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "algebra/op.hpp"
#include "algebra/scalar.hpp"
#include "algebra/shape.hpp"

namespace ricci::core {

// The primitives never broadcast or promote, and never fail on their data: whoever builds one has inserted
// views and casts, and checked divisors and indices.

class IElementFile;

/// Elements that come from outside the graph. A node that has them in a file is unfinished until they are all
/// needed at once.
struct Data {
  std::shared_ptr<const IElementFile> file;
  bool operator==(const Data&) const = default;
};

/// The same value everywhere.
struct Fill {
  Scalar value;
  bool operator==(const Fill&) const = default;
};

/// The int64 `start + sum(index * steps)`.
struct Count {
  std::int64_t start = 0;
  Strides steps;
  bool operator==(const Count&) const = default;
};

/// An element-wise operation on operands of the result's shape.
struct Map {
  Op op;
  bool operator==(const Map&) const = default;
};

/// The operand's elements in C order, under the result's shape.
struct Reshape {
  bool operator==(const Reshape&) const = default;
};

/// Combines along `axes`, none of them empty, and drops them. `op` is add, multiply, minimum or maximum.
struct Reduce {
  Op op;
  AxisSet axes;
  bool operator==(const Reduce&) const = default;
};

/// The floating-point product of (..., m, k) and (..., k, n), with equal leading axes and no empty one.
struct MatMul {
  bool operator==(const MatMul&) const = default;
};

/// `source[i, j, ...]` for int64 operands i, j, ... of one shape. Negative indices count from the end.
struct Gather {
  bool operator==(const Gather&) const = default;
};

/// The operands end to end along `axis`.
struct Concatenate {
  std::size_t axis = 0;
  bool operator==(const Concatenate&) const = default;
};

/// The operands are a target, values and int64 indices i, j, ... The result is the target with the values
/// stored where Gather would read `target[i, j, ...]`.
struct Scatter {
  /// add, minimum or maximum, of the old element and each value for it. Without it the last value wins.
  std::optional<Op> combine;
  bool operator==(const Scatter&) const = default;
};

/// The running sums or products along `axis`. `op` is add or multiply.
struct Scan {
  Op op;
  std::size_t axis = 0;
  bool operator==(const Scan&) const = default;
};

/// Real elements in ascending order along `axis`, stably and with NaN last.
struct Sort {
  std::size_t axis = 0;
  bool positions = false;  ///< Gives instead the int64 index that each came from.
  bool operator==(const Sort&) const = default;
};

/// Names for the axes of a tensor in a Contract.
using Labels = boost::container::small_vector<std::uint16_t, 4>;

/// Einstein's summation: the product of the operands, summed over the labels that the result lacks. No tensor
/// repeats a label, but for an operand of a formula, whose diagonal that takes. A label has one extent.
/// No algebra sees it: it is planned as other primitives.
struct Contract {
  std::vector<Labels> operands;
  Labels result;
  bool operator==(const Contract&) const = default;
};

/// A factorisation of each matrix in the last two axes. A node has one value, so the factors of each matrix,
/// and whether it had any, lie end to end along the result's last axis.
struct Factorise {
  enum class Kind : std::uint8_t { solve, determinant, cholesky, qr, eigh, svd };
  enum class Vectors : std::uint8_t { none, reduced, full };

  Kind kind = Kind::solve;
  Vectors vectors = Vectors::none;  ///< How much of the orthogonal factors is wanted.
  bool operator==(const Factorise&) const = default;
};

/// conv2d of float32 or float64 images (N, C, H, W), zero beyond their edges, with filters (O, C / groups,
/// kH, kW) and biases (O). It is a product with a view of the windows, for an algebra that has a quicker way.
struct Correlate {
  struct Side {
    std::int64_t start = 0;  ///< Of the first window; negative in the padding.
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    bool operator==(const Side&) const = default;
  };

  std::array<Side, 2> sides;  ///< Down, and across.
  bool operator==(const Correlate&) const = default;
};

// The rest stand only in traced graphs, which no planner or algebra sees.

/// Who traces a node. The level of a transform is above that of any that was already running.
using Level = std::uint64_t;
inline constexpr Level plain_level = 0;
inline constexpr Level formula_level = 1;

/// A real unknown. Those of one name and shape are one symbol.
struct Symbol {
  std::string name;
  bool operator==(const Symbol&) const = default;
};

/// The same number everywhere, unrounded: `pi`, `e`, or an integer's decimal digits after any minus sign.
struct Exact {
  std::string text;
  bool operator==(const Exact&) const = default;
};

class Extent;

/// A symbolic extent as a scalar.
struct Length {
  std::shared_ptr<const Extent> extent;
  bool operator==(const Length& other) const;
};

/// Kronecker's delta, as a square matrix.
struct Identity {
  bool operator==(const Identity&) const = default;
};

/// An argument of a transform, which only its address identifies. It has the value of its operand, or none.
struct Variable {
  Level level = 0;
  bool operator==(const Variable&) const = default;
};

/// The operand, with no derivative.
struct Detach {
  bool operator==(const Detach&) const = default;
};

/// The operand, on the node's device.
struct Transfer {
  bool operator==(const Transfer&) const = default;
};

/// The first operand, with the second in place of a view of it that repeats no element.
struct Write {
  View view;
  bool operator==(const Write&) const = default;
};

/// A function of each square matrix A in the last two axes, in A's dtype. `solve` has a second operand, with
/// A's leading axes and then a vector or a matrix. The sign and the logarithm are those of `slogdet`, and
/// `cholesky` is the lower factor.
struct MatrixFunction {
  enum class Kind : std::uint8_t { solve, inverse, determinant, sign, log_determinant, cholesky };

  Kind kind = Kind::solve;
  bool operator==(const MatrixFunction&) const = default;
};

/// One factor of a qr, eigh or svd. The operands are the matrices, and the Factorise of them that all the
/// factors share, which takes no part in a derivative.
struct FactorOf {
  enum class Part : std::uint8_t { left, values, right };

  Factorise how;
  Part part = Part::left;
  bool operator==(const FactorOf&) const = default;
};

using Primitive = std::variant<Data, Fill, Count, Map, View, Reshape, Reduce, MatMul, Gather, Concatenate,
                               Scatter, Scan, Sort, Contract, Factorise, Correlate, Symbol, Exact, Length,
                               Identity, Variable, Detach, Transfer, Write, MatrixFunction, FactorOf>;

template <class... Kinds>
bool is_one_of(const Primitive& primitive) {
  return (std::holds_alternative<Kinds>(primitive) || ...);
}

struct TensorType {
  DType dtype = DType::float64;
  Shape shape;
  bool operator==(const TensorType&) const = default;
};

/// `shape` without `axes`.
inline Shape drop_axes(const Shape& shape, const AxisSet& axes) {
  Shape kept;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!axes[axis]) {
      kept.push_back(shape[axis]);
    }
  }
  return kept;
}

/// Lets std::visit take one lambda for each alternative.
template <class... Lambdas>
struct Overloaded : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
Overloaded(Lambdas...) -> Overloaded<Lambdas...>;

}  // namespace ricci::core
