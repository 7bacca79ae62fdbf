#include "expr/entries/small_matrix.hpp"

#include <bit>

#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"

namespace ricci::core {

SmallMatrix::SmallMatrix(std::vector<NodePtr> entries, std::size_t order)
    : entries_(std::move(entries)),
      order_(order),
      zero_(make_whole_like(0, *entries_.front())),
      lower_(entries_.size()) {
  minors_[{0, 0}] = make_whole_like(1, *zero_);
}

NodePtr SmallMatrix::minor_of(Lines rows, Lines columns) {
  NodePtr& known = minors_[{rows, columns}];
  if (known) {
    return known;
  }
  const std::size_t row = std::countr_zero(rows);
  NodePtr total = zero_;
  bool is_even = true;
  for (Lines left = columns; left != 0; left &= left - 1, is_even = !is_even) {
    const std::size_t column = std::countr_zero(left);
    if (const NodePtr& pivot = entry(row, column); !is_whole_leaf(*pivot, 0)) {
      const NodePtr term =
          sparse_multiply(pivot, minor_of(rows & (rows - 1), columns ^ (Lines{1} << column)));
      total = is_even ? sparse_add(total, term) : sparse_subtract(total, term);
    }
  }
  return known = total;
}

NodePtr SmallMatrix::cofactor(std::size_t row, std::size_t column) {
  const NodePtr rest = minor_of(all_lines() ^ (Lines{1} << row), all_lines() ^ (Lines{1} << column));
  return (row + column) % 2 == 0 ? rest : sparse_subtract(zero_, rest);
}

NodePtr SmallMatrix::determinant() {
  return minor_of(all_lines(), all_lines());
}

NodePtr SmallMatrix::inverse(std::size_t row, std::size_t column) {
  return sparse_divide(cofactor(column, row), determinant());
}

NodePtr SmallMatrix::solution(std::size_t row, std::span<const NodePtr> target) {
  NodePtr total = zero_;
  for (std::size_t line = 0; line < order_; ++line) {
    total = sparse_add(total, sparse_multiply(cofactor(line, row), target[line]));
  }
  return sparse_divide(total, determinant());
}

NodePtr SmallMatrix::cholesky(std::size_t row, std::size_t column) {
  if (column > row) {
    return zero_;
  }
  NodePtr& known = lower_[row * order_ + column];
  if (!known) {
    NodePtr rest = entry(row, column);
    for (std::size_t inner = 0; inner < column; ++inner) {
      rest = sparse_subtract(rest, sparse_multiply(cholesky(row, inner), cholesky(column, inner)));
    }
    known = row == column ? make_map(Op::sqrt, {rest}) : sparse_divide(rest, cholesky(column, column));
  }
  return known;
}

}  // namespace ricci::core
