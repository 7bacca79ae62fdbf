#pragma once

#include "eval/tensor/term.hpp"

namespace ricci::core {

/// The matrices in a tensor's last two axes, so that a formula of linear algebra reads as one: `*` is their
/// product.
class MatrixTerm {
 public:
  MatrixTerm(Context& context, NodePtr node) : context_(&context), node_(std::move(node)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const NodePtr& node() const { return node_; }
  operator Value() const { return node_; }

  [[nodiscard]] std::int64_t rows() const { return node_->shape()[row_axis()]; }
  [[nodiscard]] std::int64_t columns() const { return node_->shape().back(); }

  [[nodiscard]] Term elements() const { return {*context_, node_}; }
  [[nodiscard]] MatrixTerm with(NodePtr node) const { return {*context_, std::move(node)}; }

  [[nodiscard]] MatrixTerm transposed() const;
  [[nodiscard]] MatrixTerm conjugated() const;
  [[nodiscard]] MatrixTerm adjoint() const { return conjugated().transposed(); }

  [[nodiscard]] MatrixTerm some_rows(std::int64_t first, std::int64_t count) const;
  [[nodiscard]] MatrixTerm some_columns(std::int64_t first, std::int64_t count) const;
  [[nodiscard]] MatrixTerm above(const MatrixTerm& other) const;
  [[nodiscard]] MatrixTerm beside(const MatrixTerm& other) const;

  /// As many of them, of another size.
  [[nodiscard]] MatrixTerm zeros(std::int64_t rows, std::int64_t columns) const;

  /// One bool matrix, which compares each row's index with each column's.
  [[nodiscard]] Term places(Op comparison) const;

  /// The elements where `condition` holds, and else `other`.
  [[nodiscard]] MatrixTerm only(const Term& condition, const Value& other = false) const;
  [[nodiscard]] MatrixTerm lower() const { return only(places(Op::greater_equal)); }
  [[nodiscard]] MatrixTerm upper() const { return only(places(Op::less_equal)); }

  /// With the diagonal halved, so that a Hermitian matrix is this plus its adjoint.
  [[nodiscard]] MatrixTerm lower_half() const;
  [[nodiscard]] MatrixTerm plus_adjoint() const { return *this + adjoint(); }

  /// Element by element.
  [[nodiscard]] MatrixTerm times(const Value& factor) const { return with((elements() * factor).node()); }

  MatrixTerm operator-() const { return with((-elements()).node()); }
  MatrixTerm operator+(const MatrixTerm& other) const { return with((elements() + other).node()); }
  MatrixTerm operator-(const MatrixTerm& other) const { return with((elements() - other).node()); }
  MatrixTerm operator*(const MatrixTerm& other) const;

 private:
  [[nodiscard]] std::size_t row_axis() const { return node_->rank() - 2; }

  Context* context_;
  NodePtr node_;
};

/// With one more axis at the end, of extent 1.
NodePtr as_columns(const NodePtr& vectors);

/// Undoes `as_columns`.
NodePtr as_vectors(const NodePtr& columns);

}  // namespace ricci::core
