#pragma once

#include "eval/tensor/matrix_term.hpp"

namespace ricci::core {

/// The gradient of each determinant, in O(n^3), of singular matrices too. It can be differentiated again: to
/// any order where the rank is at least n - 3, and else twice.
MatrixTerm cofactors(const MatrixTerm& a, const NodePtr& determinants);

}  // namespace ricci::core
