#pragma once

#include "expr/graph.hpp"

// Views that are put together axis by axis.
namespace ricci::core {

inline Shape joined(Shape first, const Shape& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Every axis as it is.
View whole_view(std::size_t rank);

/// `count` indices of an axis, from `start` on.
NodePtr narrowed(const NodePtr& tensor, std::size_t axis, std::int64_t start, std::int64_t count);

/// Steps through a tensor: for each axis of the result, how far it moves along each of the tensor's. Unlike a
/// View it can follow a diagonal.
struct Walk {
  Shape starts;
  Shape shape;
  boost::container::small_vector<Shape, 4> moves;

  void add_whole_axis(std::size_t axis, std::int64_t extent) {
    shape.push_back(extent);
    moves.emplace_back(starts.size())[axis] = 1;
  }
};

NodePtr make_walk(const NodePtr& source, const Walk& walk);

}  // namespace ricci::core
