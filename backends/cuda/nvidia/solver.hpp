#pragma once

#include <cuda.h>

#include <memory>

#include "backends/cuda/driver.hpp"

namespace ricci::core::cuda {

/// cuSOLVER on one stream. The stream's context must be current in every call, and in the destructor.
class Solver {
 public:
  explicit Solver(CUstream stream);
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  [[nodiscard]] std::size_t workspace_bytes(const RoutineCall& call) const;
  void run(const RoutineCall& call, std::span<std::byte> workspace) const;

 private:
  struct Api;
  std::unique_ptr<Api> api_;
};

}  // namespace ricci::core::cuda
