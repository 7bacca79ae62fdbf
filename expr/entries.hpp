#pragma once

#include <memory>
#include <span>
#include <vector>

#include "expr/formula.hpp"

namespace ricci::core {

/// Writes tensors whose extents are numbers entry by entry, as formulas in scalars. Nothing is simplified,
/// but exact zeros and ones are left out of sums and products, and whole float64 constants become Exact.
class Entries {
 public:
  using Filter = std::function<bool(const GraphNode&)>;

  /// An element of a node that `enters` refuses, or that it cannot see through, is a rank-0 View of it.
  explicit Entries(const Workshop& workshop, Filter enters = {});
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;
  ~Entries();

  /// The scalar formula of one element. Memoised, and iterative.
  NodePtr at(const NodePtr& tensor, const Shape& index);

  /// All the elements, in C order.
  std::vector<NodePtr> all(const NodePtr& tensor);

  /// Whether the node's elements can be written in those of its operands.
  static bool sees_through(const GraphNode& node);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

/// The tensor with these scalars in C order, as a literal builds it. It is not empty.
NodePtr make_tensor_of(std::span<const NodePtr> entries, const Shape& shape);

}  // namespace ricci::core
