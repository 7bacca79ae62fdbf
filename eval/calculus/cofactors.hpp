#pragma once

#include "eval/tensor/matrix_term.hpp"

namespace ricci::core {

/// The gradient of each determinant, in O(n^3), of singular matrices too. Its own derivatives are right to
/// any order where the rank is at least n - 3, and else to the second.
MatrixTerm cofactors(const MatrixTerm& a, const NodePtr& determinants);

}  // namespace ricci::core
