#include "eval/tensor/matrix_term.hpp"

#include "eval/tensor/complex.hpp"
#include "eval/tensor/product.hpp"
#include "expr/views.hpp"

namespace ricci::core {

MatrixTerm MatrixTerm::transposed() const {
  return with(make_swap(node_, row_axis(), row_axis() + 1));
}

MatrixTerm MatrixTerm::conjugated() const {
  return with(conjugate(*context_, node_));
}

MatrixTerm MatrixTerm::some_rows(std::int64_t first, std::int64_t count) const {
  return with(narrowed(node_, row_axis(), first, count));
}

MatrixTerm MatrixTerm::some_columns(std::int64_t first, std::int64_t count) const {
  return with(narrowed(node_, row_axis() + 1, first, count));
}

MatrixTerm MatrixTerm::above(const MatrixTerm& other) const {
  return other.rows() == 0 ? *this : with(make_concatenate(std::array{node_, other.node_}, row_axis()));
}

MatrixTerm MatrixTerm::beside(const MatrixTerm& other) const {
  return with(make_concatenate(std::array{node_, other.node_}, row_axis() + 1));
}

MatrixTerm MatrixTerm::zeros(std::int64_t rows, std::int64_t columns) const {
  TensorType type = node_->type();
  type.shape[row_axis()] = rows;
  type.shape.back() = columns;
  return with(make_zeros(type, node_->device()));
}

Term MatrixTerm::places(Op comparison) const {
  const Term row(*context_, as_columns(make_count(rows(), node_->device())));
  return row.map(comparison, make_count(columns(), node_->device()));
}

MatrixTerm MatrixTerm::only(const Term& condition, const Value& other) const {
  return with(where(condition, *this, other).node());
}

MatrixTerm MatrixTerm::lower_half() const {
  const Term diagonal(*context_, make_cast(places(Op::equal).node(), real_dtype(node_->dtype())));
  return lower().times(1.0 - diagonal / 2.0);
}

MatrixTerm MatrixTerm::operator*(const MatrixTerm& other) const {
  return with(matmul(*context_, node_, other.node_));
}

NodePtr as_columns(const NodePtr& vectors) {
  Shape shape = vectors->shape();
  shape.push_back(1);
  return make_reshape(vectors, shape);
}

NodePtr as_vectors(const NodePtr& columns) {
  return make_reshape(columns, {columns->shape().begin(), columns->shape().end() - 1});
}

}  // namespace ricci::core
