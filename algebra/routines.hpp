#pragma once

#include "algebra/array_algebra.hpp"

namespace ricci::core {

/// What LAPACK and cuSOLVER both offer. Each overwrites `matrix`, and leaves LAPACK's `info` in `status`.
enum class Routine : std::uint8_t {
  lu,           ///< getrf, with int32 pivots in `values`; then getrs on `left`, if there is one.
  cholesky,     ///< potrf of the lower triangle.
  householder,  ///< geqrf, with tau in `values`.
  orthogonal,   ///< orgqr or ungqr, of the tau in `values`.
  eigh,         ///< syevd or heevd of the lower triangle, with real `values`.
  svd,          ///< gesdd or gesvd, with real `values`, and U and Vh in `left` and `right` if there are such.
};

/// A routine on one float64 or complex128 matrix. In an svd, a column's worth of memory after `matrix` and
/// after `right` must be readable: OpenBLAS 0.3.21's zgemv loads one element past the end of a row.
struct RoutineCall {
  /// Column-major, with nothing between columns. A vector has one column, and what is absent has no data.
  struct Matrix {
    std::byte* data = nullptr;
    int rows = 0;
    int columns = 0;

    template <class T>
    [[nodiscard]] T* elements() const {
      return reinterpret_cast<T*>(data);
    }
  };

  Routine routine = Routine::lu;
  DType dtype = DType::float64;
  Matrix matrix;
  Matrix left;
  Matrix values;
  Matrix right;
  Matrix status;

  /// LAPACK's letter for how much of U and Vh is wanted.
  [[nodiscard]] char svd_job() const;

  /// Roughly, in additions.
  [[nodiscard]] std::int64_t cost() const;
};

/// A routine on each matrix of a batch. The arrays have the same leading axes, along which they are evenly
/// spaced. One that is absent has no storage.
struct RoutineBatch {
  Routine routine = Routine::lu;
  Array matrix;
  Array left;
  Array values;
  Array right;
  Array status;

  [[nodiscard]] std::int64_t size() const { return status.size(); }
  [[nodiscard]] RoutineCall operator[](std::int64_t index) const;
};

/// What a device has to do for the Factorise primitive.
class IRoutines {
 public:
  virtual ~IRoutines() = default;

  virtual void run(const RoutineBatch& batch, const std::stop_token& stop) = 0;

  /// Writes to the dense `output` each matrix's determinant, its sign and its logarithm, after `lu` has run.
  /// The determinant is the product of the diagonal where no partial product can leave float64's range, so
  /// that small whole numbers come out whole, and else it comes from the logarithm.
  virtual void determinants(const RoutineBatch& lu, const Array& output, const std::stop_token& stop) = 0;

  /// Whether Routine::svd takes more columns than rows.
  [[nodiscard]] virtual bool has_wide_svd() const = 0;
};

/// The Factorise primitive, as copies and routines.
void factorise_by_routines(ArrayAlgebra& algebra, IRoutines& routines, const Factorise& how,
                           std::span<const Array> operands, const Array& output, const std::stop_token& stop);

}  // namespace ricci::core
