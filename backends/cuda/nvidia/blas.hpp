#pragma once

#include <cuda.h>

#include <memory>

#include "backends/cuda/driver.hpp"

namespace ricci::core::cuda {

/// cuBLAS on one stream. The stream's context must be current in every call, and in the destructor.
class Blas {
 public:
  Blas(CUstream stream, bool tf32);
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas();

  void gemm(const Gemm& product) const;

 private:
  struct Api;
  std::unique_ptr<Api> api_;
};

}  // namespace ricci::core::cuda
