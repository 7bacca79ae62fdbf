#pragma once

#include <memory>

#include "algebra/array_algebra.hpp"
#include "algebra/budget.hpp"
#include "algebra/device.hpp"
#include "backends/cuda/driver.hpp"

namespace ricci::core::cuda {

struct AlgebraOptions {
  Device device;
  BudgetPtr budget;

  /// Holds what is copied to the host. It must outlive every call of the new algebra, though not its arrays.
  ArrayAlgebra* host = nullptr;

  /// The most work, in additions for each multiprocessor, between two chances to stop: a few milliseconds.
  std::int64_t slice = std::int64_t{1} << 25;

  /// The fewest blocks for each multiprocessor in a launch that was split: as many as can be resident.
  std::int64_t least_blocks = 8;

  /// Of each of the two pinned buffers that copies go through.
  std::size_t staging_bytes = std::size_t{4} << 20;

  /// Indices are 64 bits wide in kernels that count, or reach, this far.
  std::int64_t wide_from = std::int64_t{1} << 30;

  /// How many compiled kernels stay loaded.
  std::size_t max_kernels = 1024;
};

/// Kernels printed as CUDA C++, and products through cuBLAS.
std::unique_ptr<ArrayAlgebra> make_cuda_algebra(const std::shared_ptr<IDriver>& driver,
                                                const AlgebraOptions& options);

}  // namespace ricci::core::cuda
