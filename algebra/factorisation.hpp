#pragma once

#include <array>

#include "algebra/primitive.hpp"

namespace ricci::core {

/// The parts of a Factorise's result. Its operands are float64 or complex128 matrices with equal leading
/// axes, of which A is not empty, and its result has their dtype.
///
///     kind          operands     left   values                 right   status is not 0 if
///     solve         A, B         X                                     A is singular
///     determinant   A                   det, sign, log |det|
///     cholesky      A            L                                     A is not positive definite
///     qr            A            Q      LAPACK's tau           R
///     eigh          A, finite    V      ascending                      it did not converge
///     svd           A, finite    U      descending             Vh      it did not converge
///
/// cholesky and eigh read A's lower triangle, and only that of L has a meaning. Below R's diagonal lie
/// LAPACK's reflectors, all of them if no Q is wanted.
enum class Factor : std::uint8_t { left, values, right, status };

/// The shape before the last two axes.
Shape batch_of_matrices(const Shape& shape);

inline std::int64_t rows_of(const Shape& matrices) {
  return matrices[matrices.size() - 2];
}

/// Where each Factor lies along the result's last axis. Matrices lie column by column, as LAPACK writes them.
/// An svd ends with room for one more column of Vh: see RoutineCall.
class Packing {
 public:
  /// The shapes are those of the first and the last operand.
  Packing(const Factorise& how, const Shape& first, const Shape& last);

  /// Of the whole result.
  [[nodiscard]] Shape shape() const { return batched({starts_.back()}); }

  /// The leading axes, and then two for a matrix, one for the values, or none for the status. A factor that
  /// the kind lacks is empty.
  [[nodiscard]] Shape shape(Factor factor) const { return batched(extents(factor)); }

  /// From the whole result to one factor.
  [[nodiscard]] View view(Factor factor) const;

 private:
  static constexpr std::size_t factor_count = 4;

  [[nodiscard]] const Shape& extents(Factor factor) const {
    return extents_[static_cast<std::size_t>(factor)];
  }
  [[nodiscard]] Shape batched(const Shape& extents) const;

  Shape batch_;
  std::array<Shape, factor_count> extents_;
  std::array<std::int64_t, factor_count + 1> starts_{};
};

}  // namespace ricci::core
