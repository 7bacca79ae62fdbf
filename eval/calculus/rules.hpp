#pragma once

#include <span>

#include "eval/context.hpp"
#include "expr/graph.hpp"

// What a traced primitive means: how it is applied, differentiated and batched. Each of those is a set of
// overloads with one for every primitive, so a missing rule does not compile.
namespace ricci::core {

using Nodes = std::span<const NodePtr>;

/// For a rule that several primitives share.
template <class Kind, class... Kinds>
concept OneOf = (std::same_as<Kind, Kinds> || ...);

/// A primitive that is about to be applied to operands other than those it was first built on. They have
/// passed its checks on shapes, but not those on data. They may be plain or traced.
struct Reapplication {
  Context& context;
  TensorType type;  ///< Of the result.
  Device device;
  Operands operands;  ///< A rule may move from them, so as to work in place.
};

/// As the language would build it: folded, checked and in place where it can be.
NodePtr reapply(const Primitive& primitive, Reapplication&& given);

/// A node whose derivative is wanted. Rules build on what `operand` and `result` give, which the derivative
/// being taken no longer traces. They ask only for what they use, since the rest may never be computed.
class Site {
 public:
  Site(Context& context, NodePtr node, Level level)
      : context_(context), node_(std::move(node)), level_(level) {}

  [[nodiscard]] Context& context() const { return context_; }

  /// For its primitive and the types of it and its operands.
  [[nodiscard]] const GraphNode& node() const { return *node_; }

  [[nodiscard]] NodePtr operand(std::size_t index) const { return seen(node_->operands()[index]); }
  [[nodiscard]] NodePtr result() const { return seen(node_); }

  /// Whether the derivative is a formula, whose constants stay exact, and which need not hold at poles.
  [[nodiscard]] bool is_symbolic() const { return level_ == formula_level; }

 private:
  [[nodiscard]] NodePtr seen(const NodePtr& node) const;

  Context& context_;
  NodePtr node_;
  Level level_;
};

/// The tangent of the node, of its type, from those of its operands. Null stands for zero, and at least one
/// is not null. It is linear in them, and never reads their values, for they may have none.
NodePtr push_forward(const Site& site, Nodes tangents);

/// What the node's cotangent adds to that of one operand, or null. Only linear primitives need a rule of
/// their own: for the others this is `transposed_push`.
NodePtr pull_back(const Site& site, std::size_t operand, const NodePtr& cotangent);

/// The transpose of `push_forward`, as a function of one operand's tangent.
NodePtr transposed_push(const Site& site, std::size_t operand, const NodePtr& cotangent);

/// A node that is to be computed for many values of its operands at once, along new leading axes.
struct Batching {
  Context& context;
  const GraphNode& node;
  const Shape& batch;  ///< The new axes, of which none is empty.
  Operands operands;   ///< Each of its old shape, or else of `batch` and then that. At least one is batched.

  [[nodiscard]] bool is_batched(std::size_t index) const {
    return operands[index]->rank() != node.operands()[index]->rank();
  }

  /// `batch`, and then `shape`.
  [[nodiscard]] Shape batched(const Shape& shape) const;

  /// The operand with the new axes, broadcast if it lacks them.
  [[nodiscard]] NodePtr spread(std::size_t index) const;
};

/// The result has the new axes first.
NodePtr batch(Batching given);

// The rules of the primitives that stand in files of their own.

// selection_rules.cpp
NodePtr reapply(const Gather& how, Reapplication& given);
NodePtr reapply(const Scatter& how, Reapplication& given);
NodePtr push_forward(const Gather& how, const Site& site, Nodes tangents);
NodePtr push_forward(const Scatter& how, const Site& site, Nodes tangents);
NodePtr push_forward(const Sort& how, const Site& site, Nodes tangents);
NodePtr pull_back(const Gather& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr pull_back(const Scatter& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr batch(const Gather& how, Batching& given);
NodePtr batch(const Scatter& how, Batching& given);

// reduction_rules.cpp
NodePtr push_forward(const Reduce& how, const Site& site, Nodes tangents);
NodePtr push_forward(const Scan& how, const Site& site, Nodes tangents);
NodePtr pull_back(const Reduce& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr pull_back(const Scan& how, const Site& site, std::size_t operand, const NodePtr& cotangent);

// matrix_rules.cpp
NodePtr reapply(const MatrixFunction& how, Reapplication& given);
NodePtr push_forward(const MatrixFunction& how, const Site& site, Nodes tangents);
NodePtr pull_back(const MatrixFunction& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr batch(const MatrixFunction& how, Batching& given);

// factor_rules.cpp
NodePtr reapply(const Factorise& how, Reapplication& given);
NodePtr reapply(const FactorOf& how, Reapplication& given);
NodePtr push_forward(const FactorOf& how, const Site& site, Nodes tangents);

// convolution_rules.cpp
NodePtr reapply(const Correlate& how, Reapplication& given);
NodePtr push_forward(const Correlate& how, const Site& site, Nodes tangents);
NodePtr pull_back(const Correlate& how, const Site& site, std::size_t operand, const NodePtr& cotangent);
NodePtr batch(const Correlate& how, Batching& given);

}  // namespace ricci::core
