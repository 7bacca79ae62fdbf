#pragma once

#include <variant>

#include "algebra/op.hpp"
#include "algebra/scalar.hpp"
#include "algebra/shape.hpp"

namespace ricci::core {

// The primitives never broadcast or promote, and never fail on their data: whoever builds one has inserted
// views and casts, and checked divisors and indices.

/// Elements that come from outside the graph.
struct Data {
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

using Primitive = std::variant<Data, Fill, Count, Map, View, Reshape, Reduce, MatMul, Gather, Concatenate>;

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
