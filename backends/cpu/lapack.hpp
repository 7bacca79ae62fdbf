#pragma once

#include "algebra/routines.hpp"

namespace ricci::core::cpu {

// Calls of LAPACK and BLAS on float64 or complex128. None can be stopped, and any thread may make them.

/// The scratch memory of a routine, for one shape and dtype.
class Workspace {
 public:
  /// Opens LAPACK if this is its first use.
  explicit Workspace(const RoutineCall& call);

  [[nodiscard]] std::int64_t bytes() const;

  /// `memory` has that many bytes, aligned for any element.
  void run(const RoutineCall& call, std::byte* memory) const;

 private:
  template <class T>
  void measure(const RoutineCall& call);

  template <class T>
  int run_as(const RoutineCall& call, std::byte* memory) const;

  DType dtype_;
  int elements_ = 0;
  std::int64_t reals_ = 0;
  int integers_ = 0;
  std::int64_t spare_ = 0;  // Elements after all those, for the read that RoutineCall describes.
};

/// A rectangle of a column-major matrix.
struct Block {
  DType dtype = DType::float64;
  std::byte* data = nullptr;
  int rows = 0;
  int columns = 0;
  int leading = 0;

  /// Each of these is clipped at the block's end.
  [[nodiscard]] Block rows_from(int first, int count = std::numeric_limits<int>::max()) const;
  [[nodiscard]] Block columns_from(int first, int count = std::numeric_limits<int>::max()) const;
};

// These two give LAPACK's `info`.
int factor_lu(const Block& block, int* pivots);
int factor_cholesky(const Block& block);

/// Exchanges rows as the first `count` of LAPACK's pivots say.
void exchange_rows(const Block& block, const int* pivots, int count);

enum class Triangle : std::uint8_t {
  unit_lower,       ///< `block = inv(L) @ block`, with ones for L's diagonal.
  upper,            ///< `block = inv(U) @ block`
  adjoint_of_lower  ///< `block = block @ inv(conj(L).T)`
};

void divide_by_triangle(const Block& block, Triangle which, const Block& square);

/// `target -= left @ right`, or with `adjoint`, `target -= left @ conj(right).T`.
void subtract_product(const Block& target, const Block& left, const Block& right, bool adjoint);

}  // namespace ricci::core::cpu
