#include "backends/cpu/lapack.hpp"

#include <cblas.h>

#include <algorithm>
#include <complex>
#include <stdexcept>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "algebra/twin_function.hpp"
#include "backends/cpu/openblas.hpp"

namespace ricci::core::cpu {
namespace {

constexpr int by_columns = LAPACK_COL_MAJOR;

/// Only the `_work` functions: the others refuse NaN, and allocate outside the budget.
template <class T>
struct Api {
  SharedLibrary blas = open_openblas();
  SharedLibrary lapacke = open_lapacke();
  RICCI_TWIN_FUNCTION(blas, gemm, cblas_dgemm, cblas_zgemm);
  RICCI_TWIN_FUNCTION(blas, trsm, cblas_dtrsm, cblas_ztrsm);
  RICCI_TWIN_FUNCTION(lapacke, laswp, LAPACKE_dlaswp_work, LAPACKE_zlaswp_work);
  RICCI_TWIN_FUNCTION(lapacke, getrf, LAPACKE_dgetrf_work, LAPACKE_zgetrf_work);
  RICCI_TWIN_FUNCTION(lapacke, gesv, LAPACKE_dgesv_work, LAPACKE_zgesv_work);
  RICCI_TWIN_FUNCTION(lapacke, potrf, LAPACKE_dpotrf_work, LAPACKE_zpotrf_work);
  RICCI_TWIN_FUNCTION(lapacke, geqrf, LAPACKE_dgeqrf_work, LAPACKE_zgeqrf_work);
  RICCI_TWIN_FUNCTION(lapacke, orgqr, LAPACKE_dorgqr_work, LAPACKE_zungqr_work);
  RICCI_TWIN_FUNCTION(lapacke, syevd, LAPACKE_dsyevd_work, LAPACKE_zheevd_work);
  RICCI_TWIN_FUNCTION(lapacke, gesdd, LAPACKE_dgesdd_work, LAPACKE_zgesdd_work);
};

/// Never destroyed, since an abandoned call may outlive `main`.
template <class T>
const Api<T>& api() {
  static const auto* const functions = new Api<T>;
  return *functions;
}

template <class Visitor>
auto visit_element(DType dtype, const Visitor& visitor) {
  return is_complex(dtype) ? visitor(std::complex<double>{}) : visitor(double{});
}

template <class T>
T* elements(const Block& block) {
  return reinterpret_cast<T*>(block.data);
}

/// CBLAS takes a real factor by value, and a complex one by address.
template <class T>
auto blas_factor(const T& factor) {
  if constexpr (ComplexElement<T>) {
    return &factor;
  } else {
    return factor;
  }
}

/// LAPACK's work arrays. With sizes of -1, a routine only writes to each the size that it would like.
template <class T>
struct WorkArrays {
  T* elements;
  int element_count;
  double* reals;
  int real_count;
  int* integers;
  int integer_count;
};

template <class T>
int call_eigh(const RoutineCall& call, const WorkArrays<T>& work) {
  const int n = call.matrix.rows;
  const auto syevd = [&](auto... reals) {
    return api<T>().syevd(by_columns, 'V', 'L', n, call.matrix.elements<T>(), n,
                          call.values.elements<double>(), work.elements, work.element_count, reals...,
                          work.integers, work.integer_count);
  };
  if constexpr (ComplexElement<T>) {
    return syevd(work.reals, work.real_count);
  } else {
    return syevd();
  }
}

template <class T>
int call_svd(const RoutineCall& call, const WorkArrays<T>& work) {
  const int m = call.matrix.rows;
  const auto gesdd = [&](auto... reals) {
    return api<T>().gesdd(by_columns, call.svd_job(), m, call.matrix.columns, call.matrix.elements<T>(), m,
                          call.values.elements<double>(), call.left.elements<T>(), m,
                          call.right.elements<T>(), std::max(call.right.rows, 1), work.elements,
                          work.element_count, reals..., work.integers);
  };
  if constexpr (ComplexElement<T>) {
    return gesdd(work.reals);
  } else {
    return gesdd();
  }
}

/// zgesdd cannot be asked: this is from its manual.
std::int64_t complex_svd_reals(const RoutineCall& call) {
  const std::int64_t least = std::min(call.matrix.rows, call.matrix.columns);
  const std::int64_t most = std::max(call.matrix.rows, call.matrix.columns);
  return least * (call.svd_job() == 'N' ? 7 : std::max(5 * least + 5, 2 * most + 2 * least + 1));
}

}  // namespace

Workspace::Workspace(const RoutineCall& call) : dtype_(call.dtype) {
  visit_element(dtype_, [&]<class T>(T) { measure<T>(call); });
}

template <class T>
void Workspace::measure(const RoutineCall& call) {
  api<T>();
  T elements = 0;
  double reals = 0;
  const WorkArrays<T> query{&elements, -1, &reals, -1, &integers_, -1};
  if (call.routine == Routine::householder || call.routine == Routine::orthogonal) {
    // They would ask for a whole block of reflectors even where there are fewer.
    constexpr int block = 32;
    elements = call.matrix.columns * std::min(call.values.rows, block);
  } else if (call.routine == Routine::eigh) {
    call_eigh(call, query);
  } else if (call.routine == Routine::svd) {
    call_svd(call, query);
    reals = ComplexElement<T> ? static_cast<double>(complex_svd_reals(call)) : 0;
    integers_ = 8 * call.values.rows;
    spare_ = std::max(call.matrix.rows, call.matrix.columns);
  }
  elements_ = static_cast<int>(std::real(elements));
  reals_ = static_cast<std::int64_t>(reals);
}

std::int64_t Workspace::bytes() const {
  return (elements_ + spare_) * info(dtype_).size + reals_ * sizeof(double) + integers_ * sizeof(int);
}

void Workspace::run(const RoutineCall& call, std::byte* memory) const {
  const int status = visit_element(dtype_, [&]<class T>(T) { return run_as<T>(call, memory); });
  if (status < 0) {
    throw std::logic_error("LAPACK refused an argument");
  }
  *call.status.elements<int>() = status;
}

template <class T>
int Workspace::run_as(const RoutineCall& call, std::byte* memory) const {
  auto* const work = reinterpret_cast<T*>(memory);
  auto* const reals = reinterpret_cast<double*>(work + elements_);
  const WorkArrays<T> arrays{
      work, elements_, reals, static_cast<int>(reals_), reinterpret_cast<int*>(reals + reals_), integers_};
  T* const a = call.matrix.elements<T>();
  const int m = call.matrix.rows;
  const int n = call.matrix.columns;
  switch (call.routine) {
    case Routine::lu:
      return call.left.data == nullptr
                 ? api<T>().getrf(by_columns, n, n, a, n, call.values.elements<int>())
                 : api<T>().gesv(by_columns, n, call.left.columns, a, n, call.values.elements<int>(),
                                 call.left.elements<T>(), n);
    case Routine::cholesky:
      return api<T>().potrf(by_columns, 'L', n, a, n);
    case Routine::householder:
      return api<T>().geqrf(by_columns, m, n, a, m, call.values.elements<T>(), work, elements_);
    case Routine::orthogonal:
      return api<T>().orgqr(by_columns, m, n, call.values.rows, a, m, call.values.elements<T>(), work,
                            elements_);
    case Routine::eigh:
      return call_eigh(call, arrays);
    case Routine::svd:
      break;
  }
  return call_svd(call, arrays);
}

Block Block::rows_from(int first, int count) const {
  return {dtype, data + first * info(dtype).size, std::min(count, rows - first), columns, leading};
}

Block Block::columns_from(int first, int count) const {
  return {dtype, data + first * info(dtype).size * leading, rows, std::min(count, columns - first), leading};
}

int factor_lu(const Block& block, int* pivots) {
  return visit_element(block.dtype, [&]<class T>(T) {
    return api<T>().getrf(by_columns, block.rows, block.columns, elements<T>(block), block.leading, pivots);
  });
}

int factor_cholesky(const Block& block) {
  return visit_element(block.dtype, [&]<class T>(T) {
    return api<T>().potrf(by_columns, 'L', block.rows, elements<T>(block), block.leading);
  });
}

void exchange_rows(const Block& block, const int* pivots, int count) {
  visit_element(block.dtype, [&]<class T>(T) {
    api<T>().laswp(by_columns, block.columns, elements<T>(block), block.leading, 1, count, pivots, 1);
  });
}

void divide_by_triangle(const Block& block, Triangle which, const Block& square) {
  const bool adjoint = which == Triangle::adjoint_of_lower;
  visit_element(block.dtype, [&]<class T>(T) {
    const T one = 1;
    api<T>().trsm(CblasColMajor, adjoint ? CblasRight : CblasLeft,
                  which == Triangle::upper ? CblasUpper : CblasLower, adjoint ? CblasConjTrans : CblasNoTrans,
                  which == Triangle::unit_lower ? CblasUnit : CblasNonUnit, block.rows, block.columns,
                  blas_factor(one), elements<T>(square), square.leading, elements<T>(block), block.leading);
  });
}

void subtract_product(const Block& target, const Block& left, const Block& right, bool adjoint) {
  visit_element(target.dtype, [&]<class T>(T) {
    const T one = 1;
    const T minus_one = -1;
    api<T>().gemm(CblasColMajor, CblasNoTrans, adjoint ? CblasConjTrans : CblasNoTrans, target.rows,
                  target.columns, left.columns, blas_factor(minus_one), elements<T>(left), left.leading,
                  elements<T>(right), right.leading, blas_factor(one), elements<T>(target), target.leading);
  });
}

}  // namespace ricci::core::cpu
