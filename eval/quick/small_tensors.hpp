#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/quick/elements.hpp"
#include "eval/quick/spare_nodes.hpp"

namespace ricci::core::quick {

/// The sign of a NaN depends on what a kernel fuses, so work that makes one is left to a kernel.
bool holds_nan(DType dtype, const void* elements, std::int64_t count);

/// Computes tensors of few elements at once, by the loops that a kernel would call, and so with its bits.
/// Each method declines, with null or false, what is not small, ordinary and at hand, or would be an error.
class SmallTensors {
 public:
  explicit SmallTensors(Context& context);

  [[nodiscard]] SpareNodes& spares() { return spares_; }

  /// An element-wise operation of one or two operands, without broadcasting other than of a scalar.
  NodePtr map(Op op, const Value& first, const Value* second = nullptr);

  /// `@` of vectors and matrices.
  NodePtr product(const Value& left, const Value& right);

  /// A reduction of all the elements of a float tensor.
  NodePtr reduce(Op op, const Value& operand);

  /// The value of a little deferred work: maps, views and reductions.
  NodePtr computed(const GraphNode& node);

  /// `tensor[indices]`, by integers and slices. The tensor itself may be large.
  NodePtr read(const GraphNode& tensor, std::span<const Value> indices);

  /// `tensor[indices] = value`, or `op=`, where nothing else holds the tensor.
  bool write(const NodePtr& tensor, std::span<const Value> indices, std::optional<Op> op, const Value& value);

 private:
  /// Calls `compute(out)` for the elements of the result. Of rank 0, that is a constant, as an element is.
  template <class Compute>
  NodePtr result(DType dtype, const Shape& shape, const Compute& compute) {
    if (shape.empty()) {
      Complex widest;
      compute(reinterpret_cast<std::byte*>(&widest));
      return holds_nan(dtype, &widest, 1) ? nullptr : spares_.constant(Scalar::read(dtype, &widest));
    }
    NodePtr node = spares_.tensor(dtype, shape);
    compute(node->value().data());
    return holds_nan(dtype, node->value().data(), node->size()) ? nullptr : node;
  }

  Context& context_;
  HostAlgebra& algebra_;
  SpareNodes spares_;
};

}  // namespace ricci::core::quick
