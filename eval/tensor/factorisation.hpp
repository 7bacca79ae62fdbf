#pragma once

#include <string_view>
#include <vector>

#include "eval/context.hpp"
#include "expr/graph.hpp"

namespace ricci::core {

// The factorisations of numpy.linalg, of each matrix in the last two axes. As there, they are computed in
// float64 or complex128 and then rounded. They are not deferred, since most can fail on their data. Errors
// start with `caller`. Of traced matrices they are MatrixFunction and FactorOf nodes.

/// The dtype of the factors: integers and bools give float64.
DType factor_dtype(DType dtype);

void require_square(const NodePtr& a, std::string_view caller);

/// Identity matrices of that shape.
NodePtr identities(Context& context, const TensorType& type, Device device);

/// `b` is a vector, or else matrices whose leading axes broadcast with those of `a`.
NodePtr solve(Context& context, const NodePtr& a, const NodePtr& b);

/// `b` has the leading axes of `a`, and then a vector or a matrix.
NodePtr solve_each(Context& context, const NodePtr& a, const NodePtr& b);

/// The matrices `b` have axes of their own before the leading ones of `a`, which is factorised only once.
NodePtr solve_many(Context& context, const NodePtr& a, const NodePtr& b);

NodePtr inverse(Context& context, const NodePtr& a, std::string_view caller);

struct Determinant {
  NodePtr value;
  NodePtr sign;
  NodePtr logarithm;  ///< Of the absolute value.
};

Determinant determinant(Context& context, const NodePtr& a, std::string_view caller);

NodePtr cholesky(Context& context, const NodePtr& a, bool upper);

/// Q and R, or without vectors R alone.
std::vector<NodePtr> qr(Context& context, const NodePtr& a, Factorise::Vectors vectors);

/// LAPACK's reflectors, transposed, and their factors.
std::vector<NodePtr> raw_qr(Context& context, const NodePtr& a);

/// The eigenvalues and the eigenvectors.
std::vector<NodePtr> eigh(Context& context, const NodePtr& a, bool upper);

/// U, S and Vh, or without vectors S alone.
std::vector<NodePtr> svd(Context& context, const NodePtr& a, Factorise::Vectors vectors,
                         std::string_view caller);

}  // namespace ricci::core
