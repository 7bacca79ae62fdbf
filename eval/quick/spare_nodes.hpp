#pragma once

#include "algebra/array_algebra.hpp"
#include "eval/quick/elements.hpp"

namespace ricci::core::quick {

/// Small tensors that nothing holds any more. Making a node and its storage takes several times as long as
/// computing a few elements does.
class SpareNodes {
 public:
  explicit SpareNodes(HostAlgebra& algebra) : algebra_(algebra) {}

  /// Leaves None in its place.
  void release(Value& value);

  /// Of rank 0.
  NodePtr constant(const Scalar& value);

  /// Makes `target` that constant, in its own node if nothing else holds one.
  void replace(Value& target, const Scalar& value);

  /// Finished and dense, with elements that the caller is to write.
  NodePtr tensor(DType dtype, const Shape& shape);

  void clear();

 private:
  using Nodes = boost::container::small_vector<NodePtr, 8>;

  HostAlgebra& algebra_;
  Nodes constants_;
  Nodes tensors_;  // Oldest first.
};

}  // namespace ricci::core::quick
