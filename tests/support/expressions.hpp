#pragma once

#include <random>
#include <vector>

#include "tests/support/fixture.hpp"

namespace ricci::test {

/// Makes random graphs on a fixture's device; one seed gives the same ones everywhere.
class ExpressionGenerator {
 public:
  ExpressionGenerator(Fixture& fixture, std::uint64_t seed) : fixture_(fixture), random_(seed) {}

  /// A graph with only one right answer, zeros' signs apart: whatever it sums is a small whole number.
  core::NodePtr exact();

  /// A transcendental function of an exact graph, perhaps then summed. No cancellation magnifies its error.
  core::NodePtr rounded();

 private:
  using NodePtr = core::NodePtr;
  using Shape = core::Shape;

  std::int64_t below(std::int64_t bound);
  bool one_in(std::int64_t odds) { return below(odds) == 0; }
  DType any_dtype();
  core::AxisSet any_axes(std::size_t rank);

  /// One that `size` elements can be multiplied by within the limit.
  std::int64_t extent_beside(std::int64_t size);

  /// Of a shape that broadcasts to `shape`.
  NodePtr broadcastable(Shape shape, int depth);

  /// Whole numbers small enough that sums of them, and of their products, are exact in float32.
  NodePtr tamed(const NodePtr& node);

  // Each gives a graph of exactly that shape.
  NodePtr make(const Shape& shape, int depth);
  NodePtr leaf(const Shape& shape);
  NodePtr unary(const Shape& shape, int depth);
  NodePtr binary(const Shape& shape, int depth);
  NodePtr selection(const Shape& shape, int depth);
  NodePtr broadcast(const Shape& shape, int depth);
  NodePtr transposed(const Shape& shape, int depth);
  NodePtr sliced(const Shape& shape, int depth);
  NodePtr reshaped(const Shape& shape, int depth);
  NodePtr reduced(const Shape& shape, int depth);
  NodePtr product(const Shape& shape, int depth);
  NodePtr gathered(const Shape& shape, int depth);
  NodePtr concatenated(const Shape& shape, int depth);

  Fixture& fixture_;
  std::mt19937_64 random_;
  std::int64_t max_size_ = 0;
  std::vector<NodePtr> made_;  // For sharing within one graph.
};

}  // namespace ricci::test
