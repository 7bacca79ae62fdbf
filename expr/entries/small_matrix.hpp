#pragma once

#include <map>
#include <span>
#include <vector>

#include "expr/graph.hpp"

namespace ricci::core {

/// The functions of a square matrix of scalar formulas, in closed form. They share their minors, and skip
/// those that an exact zero multiplies.
class SmallMatrix {
 public:
  /// A dense matrix has on the order of `2^order` minors.
  static constexpr std::int64_t max_order = 8;

  /// `entries` are in C order.
  SmallMatrix(std::vector<NodePtr> entries, std::size_t order);

  NodePtr determinant();
  NodePtr inverse(std::size_t row, std::size_t column);

  /// One element of the x for which `A @ x` is `target`.
  NodePtr solution(std::size_t row, std::span<const NodePtr> target);

  /// An element of the lower factor, from the lower triangle.
  NodePtr cholesky(std::size_t row, std::size_t column);

 private:
  using Lines = std::uint32_t;  ///< A bit for each row, or for each column.

  [[nodiscard]] const NodePtr& entry(std::size_t row, std::size_t column) const {
    return entries_[row * order_ + column];
  }
  [[nodiscard]] Lines all_lines() const { return (Lines{1} << order_) - 1; }

  NodePtr minor_of(Lines rows, Lines columns);
  NodePtr cofactor(std::size_t row, std::size_t column);

  std::vector<NodePtr> entries_;
  std::size_t order_;
  NodePtr zero_;
  std::map<std::pair<Lines, Lines>, NodePtr> minors_;
  std::vector<NodePtr> lower_;
};

}  // namespace ricci::core
