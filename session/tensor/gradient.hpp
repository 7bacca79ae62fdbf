#pragma once

#include <mutex>

#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

/// The place of a Tensor that requires a gradient: a leaf, which collects one, or the result of a program.
class GradientNode {
 public:
  /// The graph that a program left when it ran on Variables. It is only ever read, and swept in copies.
  struct Record {
    struct Reading {
      std::shared_ptr<WriteCount> writes;
      std::uint64_t seen = 0;
    };

    Level level = plain_level;
    std::vector<NodePtr> variables;
    std::vector<std::shared_ptr<GradientNode>> sources;  ///< One for each variable.
    NodePtr result;
    std::vector<Reading> readings;  ///< Of the tensors whose elements the graph shares.
  };

  GradientNode() = default;
  explicit GradientNode(Record record);
  GradientNode(const GradientNode&) = delete;
  GradientNode& operator=(const GradientNode&) = delete;
  ~GradientNode();

  [[nodiscard]] bool is_leaf() const { return !record_.result; }

  /// Of a leaf; null if it has none.
  [[nodiscard]] TensorDataPtr collected() const;
  void clear();

  /// Adds to the gradient of each leaf under this node what a cotangent of this node makes of it.
  void propagate(Context& context, const NodePtr& cotangent);

 private:
  /// The cotangents of the sources. Null stands for zero.
  std::vector<NodePtr> pull_back(Context& context, const NodePtr& cotangent) const;

  void collect(Context& context, const TensorDataPtr& addend);

  Record record_;
  std::size_t depth_ = 0;  // More than any source's.
  mutable std::mutex mutex_;
  TensorDataPtr collected_;
};

}  // namespace ricci::core
