#include "backends/cuda/nvidia/solver.hpp"

#include <cusolverDn.h>

#include "algebra/error.hpp"
#include "algebra/twin_function.hpp"
#include "backends/cuda/nvidia/entry_point.hpp"

namespace ricci::core::cuda {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
constexpr cusolverEigMode_t with_vectors = CUSOLVER_EIG_MODE_VECTOR;

void check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
    fail(ErrorKind::limit, "out of memory: the GPU has no room for cuSOLVER's own buffers");
  }
  if (status != CUSOLVER_STATUS_SUCCESS) {
    fail(ErrorKind::device, "cuSOLVER failed with status {}", static_cast<int>(status));
  }
}

/// The routines for double or cuDoubleComplex. Their workspaces are counted in elements.
template <class T>
struct Routines {
  const SharedLibrary& library;
  RICCI_TWIN_FUNCTION(library, getrf, cusolverDnDgetrf, cusolverDnZgetrf);
  RICCI_TWIN_FUNCTION(library, getrs, cusolverDnDgetrs, cusolverDnZgetrs);
  RICCI_TWIN_FUNCTION(library, potrf, cusolverDnDpotrf, cusolverDnZpotrf);
  RICCI_TWIN_FUNCTION(library, geqrf, cusolverDnDgeqrf, cusolverDnZgeqrf);
  RICCI_TWIN_FUNCTION(library, orgqr, cusolverDnDorgqr, cusolverDnZungqr);
  RICCI_TWIN_FUNCTION(library, syevd, cusolverDnDsyevd, cusolverDnZheevd);
  RICCI_TWIN_FUNCTION(library, gesvd, cusolverDnDgesvd, cusolverDnZgesvd);
  RICCI_TWIN_FUNCTION(library, getrf_size, cusolverDnDgetrf_bufferSize, cusolverDnZgetrf_bufferSize);
  RICCI_TWIN_FUNCTION(library, potrf_size, cusolverDnDpotrf_bufferSize, cusolverDnZpotrf_bufferSize);
  RICCI_TWIN_FUNCTION(library, geqrf_size, cusolverDnDgeqrf_bufferSize, cusolverDnZgeqrf_bufferSize);
  RICCI_TWIN_FUNCTION(library, orgqr_size, cusolverDnDorgqr_bufferSize, cusolverDnZungqr_bufferSize);
  RICCI_TWIN_FUNCTION(library, syevd_size, cusolverDnDsyevd_bufferSize, cusolverDnZheevd_bufferSize);
  RICCI_TWIN_FUNCTION(library, gesvd_size, cusolverDnDgesvd_bufferSize, cusolverDnZgesvd_bufferSize);

  cusolverStatus_t measure(cusolverDnHandle_t handle, const RoutineCall& call, int* size) const {
    T* const a = call.matrix.elements<T>();
    const int m = call.matrix.rows;
    const int n = call.matrix.columns;
    switch (call.routine) {
      case Routine::lu:
        return getrf_size(handle, n, n, a, n, size);
      case Routine::cholesky:
        return potrf_size(handle, lower, n, a, n, size);
      case Routine::householder:
        return geqrf_size(handle, m, n, a, m, size);
      case Routine::orthogonal:
        return orgqr_size(handle, m, n, call.values.rows, a, m, call.values.elements<T>(), size);
      case Routine::eigh:
        return syevd_size(handle, with_vectors, lower, n, a, n, call.values.elements<double>(), size);
      case Routine::svd:
        break;
    }
    return gesvd_size(handle, m, n, size);
  }

  /// The workspace has one element more than was measured.
  cusolverStatus_t run(cusolverDnHandle_t handle, const RoutineCall& call,
                       std::span<std::byte> workspace) const {
    T* const a = call.matrix.elements<T>();
    T* const work = reinterpret_cast<T*>(workspace.data());
    int* const status = call.status.elements<int>();
    const auto size = static_cast<int>(workspace.size() / sizeof(T) - 1);
    const int m = call.matrix.rows;
    const int n = call.matrix.columns;
    switch (call.routine) {
      case Routine::lu:
        check(getrf(handle, n, n, a, n, work, call.values.elements<int>(), status));
        if (call.left.data == nullptr) {
          return CUSOLVER_STATUS_SUCCESS;
        }
        // getrs reports only bad arguments, and must not overwrite what getrf found.
        return getrs(handle, CUBLAS_OP_N, n, call.left.columns, a, n, call.values.elements<int>(),
                     call.left.elements<T>(), n, reinterpret_cast<int*>(work + size));
      case Routine::cholesky:
        return potrf(handle, lower, n, a, n, work, size, status);
      case Routine::householder:
        return geqrf(handle, m, n, a, m, call.values.elements<T>(), work, size, status);
      case Routine::orthogonal:
        return orgqr(handle, m, n, call.values.rows, a, m, call.values.elements<T>(), work, size, status);
      case Routine::eigh:
        return syevd(handle, with_vectors, lower, n, a, n, call.values.elements<double>(), work, size,
                     status);
      case Routine::svd:
        break;
    }
    // With m >= n, Vh has n rows for either job. The null is for the superdiagonal that did not converge.
    const auto job = static_cast<signed char>(call.svd_job());
    return gesvd(handle, job, job, m, n, a, m, call.values.elements<double>(), call.left.elements<T>(), m,
                 call.right.elements<T>(), n, work, size, nullptr, status);
  }
};

}  // namespace

struct Solver::Api {
  // Its version is not the toolkit's.
  static constexpr const char* soname = "libcusolver.so." BOOST_PP_STRINGIZE(CUSOLVER_VER_MAJOR);
  SharedLibrary library{soname, "factorisations on a GPU need cuSOLVER, from the CUDA Toolkit"};
  RICCI_ENTRY_POINT(cusolverDnCreate);
  RICCI_ENTRY_POINT(cusolverDnDestroy);
  RICCI_ENTRY_POINT(cusolverDnSetStream);
  Routines<double> real{library};
  Routines<cuDoubleComplex> complex{library};

  // A failure to destroy it leaves nothing to be done.
  std::unique_ptr<cusolverDnContext, decltype(cusolverDnDestroy)> handle{nullptr, cusolverDnDestroy};
};

Solver::Solver(CUstream stream) : api_(std::make_unique<Api>()) {
  cusolverDnHandle_t handle = nullptr;
  check(api_->cusolverDnCreate(&handle));
  api_->handle.reset(handle);
  check(api_->cusolverDnSetStream(handle, stream));
}

Solver::~Solver() = default;

std::size_t Solver::workspace_bytes(const RoutineCall& call) const {
  int size = 0;
  check(is_complex(call.dtype) ? api_->complex.measure(api_->handle.get(), call, &size)
                               : api_->real.measure(api_->handle.get(), call, &size));
  if (size < 0) {
    fail(ErrorKind::limit,
         "a matrix of {} by {} is too large for cuSOLVER, which counts its workspace in 32 bits",
         call.matrix.rows, call.matrix.columns);
  }
  return (static_cast<std::size_t>(size) + 1) * info(call.dtype).size;
}

void Solver::run(const RoutineCall& call, std::span<std::byte> workspace) const {
  check(is_complex(call.dtype) ? api_->complex.run(api_->handle.get(), call, workspace)
                               : api_->real.run(api_->handle.get(), call, workspace));
}

}  // namespace ricci::core::cuda
