#include "backends/cuda/nvidia/blas.hpp"

#include <cublas_v2.h>

#include "algebra/error.hpp"
#include "backends/cuda/nvidia/entry_point.hpp"

namespace ricci::core::cuda {

struct Blas::Api {
  SharedLibrary library{"libcublas.so." RICCI_CUDA_MAJOR,
                        "products on a GPU need cuBLAS, from the CUDA Toolkit"};
  RICCI_ENTRY_POINT(cublasGetStatusString);
  RICCI_ENTRY_POINT(cublasCreate);
  RICCI_ENTRY_POINT(cublasDestroy);
  RICCI_ENTRY_POINT(cublasSetStream);
  RICCI_ENTRY_POINT(cublasSetMathMode);
  RICCI_ENTRY_POINT(cublasSgemm);
  RICCI_ENTRY_POINT(cublasDgemm);
  RICCI_ENTRY_POINT(cublasCgemm);
  RICCI_ENTRY_POINT(cublasZgemm);
  RICCI_ENTRY_POINT(cublasSgemmStridedBatched);
  RICCI_ENTRY_POINT(cublasDgemmStridedBatched);
  RICCI_ENTRY_POINT(cublasCgemmStridedBatched);
  RICCI_ENTRY_POINT(cublasZgemmStridedBatched);

  // A failure to destroy it leaves nothing to be done.
  std::unique_ptr<cublasContext, decltype(cublasDestroy)> handle{nullptr, cublasDestroy};

  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_ALLOC_FAILED) {
      fail(ErrorKind::limit, "out of memory: the GPU has no room for cuBLAS's workspace");
    }
    if (status != CUBLAS_STATUS_SUCCESS) {
      fail(ErrorKind::device, "cuBLAS failed: {}", cublasGetStatusString(status));
    }
  }

  template <class T, class Single, class Batched>
  void multiply(const Gemm& product, Single single, Batched batched) const {
    const auto& [dtype, m, n, k, batch, a, b, c, accumulate] = product;
    const cublasOperation_t op_a = a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t op_b = b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const T alpha{1};
    const T beta = accumulate ? alpha : T{};
    const auto elements = [](const Gemm::Matrices& matrices) { return reinterpret_cast<T*>(matrices.data); };
    if (batch == 1) {
      check(single(handle.get(), op_a, op_b, m, n, k, &alpha, elements(a), a.leading, elements(b), b.leading,
                   &beta, elements(c), c.leading));
    } else {
      check(batched(handle.get(), op_a, op_b, m, n, k, &alpha, elements(a), a.leading, a.batch_stride,
                    elements(b), b.leading, b.batch_stride, &beta, elements(c), c.leading, c.batch_stride,
                    batch));
    }
  }
};

Blas::Blas(CUstream stream, bool tf32) : api_(std::make_unique<Api>()) {
  cublasHandle_t handle = nullptr;
  api_->check(api_->cublasCreate(&handle));
  api_->handle.reset(handle);
  api_->check(api_->cublasSetStream(handle, stream));
  // The default mode keeps at least the operands' own precision.
  api_->check(api_->cublasSetMathMode(handle, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
}

Blas::~Blas() = default;

void Blas::gemm(const Gemm& product) const {
  if (product.dtype == DType::float32) {
    api_->multiply<float>(product, api_->cublasSgemm, api_->cublasSgemmStridedBatched);
  } else if (product.dtype == DType::float64) {
    api_->multiply<double>(product, api_->cublasDgemm, api_->cublasDgemmStridedBatched);
  } else if (product.dtype == DType::complex64) {
    api_->multiply<cuComplex>(product, api_->cublasCgemm, api_->cublasCgemmStridedBatched);
  } else {
    api_->multiply<cuDoubleComplex>(product, api_->cublasZgemm, api_->cublasZgemmStridedBatched);
  }
}

}  // namespace ricci::core::cuda
