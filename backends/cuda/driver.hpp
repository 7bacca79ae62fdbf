#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "algebra/routines.hpp"

namespace ricci::core::cuda {

/// Every kernel is a function of this name, runs in blocks of this many threads, and takes one structure.
inline constexpr const char* kernel_name = "ricci_kernel";
inline constexpr int block_threads = 256;

/// `c = op(a) * op(b)`, plus the old `c` if `accumulate`, for each matrix of a batch, in cuBLAS's own terms:
/// column-major, with c of m by n.
struct Gemm {
  struct Matrices {
    std::byte* data = nullptr;
    bool transposed = false;
    int leading = 0;
    std::int64_t batch_stride = 0;  ///< In elements.
  };

  DType dtype = DType::float32;
  int m = 0;
  int n = 0;
  int k = 0;
  int batch = 1;
  Matrices a;
  Matrices b;
  Matrices c;
  bool accumulate = false;
};

/// One device and one stream on it: the only way to NVIDIA's driver and libraries. Copies, launches and
/// products return at once; they and factorisations run in order. A failed call throws a device error.
class IDriver {
 public:
  /// A point in the stream. There are `marker_count`, and one that was never placed counts as reached.
  enum class Marker : std::uint8_t {};
  static constexpr std::size_t marker_count = 5;

  /// Valid for as long as the driver, or until it is unloaded.
  enum class Function : std::uintptr_t {};

  virtual ~IDriver() = default;

  [[nodiscard]] virtual int multiprocessors() const = 0;

  // Null when memory has run out. Freeing waits for the stream. Blocks are aligned to at least 16 bytes.
  virtual std::byte* allocate(std::size_t bytes) = 0;
  virtual void free(std::byte* block) noexcept = 0;
  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;
  virtual void free_pinned(std::byte* block) noexcept = 0;

  virtual void upload(std::byte* device, const std::byte* pinned, std::size_t bytes) = 0;
  virtual void download(std::byte* pinned, const std::byte* device, std::size_t bytes) = 0;

  /// Compiles CUDA C++ that defines `kernel_name`.
  virtual Function load(const std::string& source) = 0;

  /// Waits for the stream.
  virtual void unload(Function function) = 0;

  /// `arguments` are the bytes of the kernel's structure, and are copied before this returns.
  virtual void launch(Function function, std::uint32_t blocks, std::span<const std::int64_t> arguments) = 0;

  virtual void gemm(const Gemm& product) = 0;

  /// Of device memory. It depends on the routine, dtype and extents alone.
  virtual std::size_t workspace_bytes(const RoutineCall& call) = 0;

  /// May wait for the stream and for its own work. An svd has no more columns than rows.
  virtual void factorise(const RoutineCall& call, std::span<std::byte> workspace) = 0;

  virtual void place(Marker marker) = 0;
  virtual bool reached(Marker marker) = 0;
};

}  // namespace ricci::core::cuda
