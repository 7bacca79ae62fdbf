#pragma once

#include <string_view>

#include "eval/tensor/matrix_term.hpp"

// Work on lower triangular matrices. Large ones are halved, which leaves out the products with their zeros.
namespace ricci::core {

/// Errors start with `caller`.
MatrixTerm lower_inverse(const MatrixTerm& l, std::string_view caller);

/// That of the factor `l`. Like the factorisation, it reads only the lower triangle of `change`.
MatrixTerm cholesky_tangent(const MatrixTerm& l, const MatrixTerm& change);

}  // namespace ricci::core
