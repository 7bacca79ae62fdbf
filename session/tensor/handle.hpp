#pragma once

#include <mutex>

#include "session/tensor/tensor_data.hpp"

namespace ricci::core {

/// Behind one thread's TensorStatistics.
struct TensorCounts {
  std::atomic<std::size_t> created = 0;
  std::atomic<std::size_t> disposed = 0;
};

/// What the copies of a Tensor share. Thread-safe: an operation holds the data that it began with.
class TensorHandle {
 public:
  TensorHandle(TensorDataPtr data, std::shared_ptr<TensorCounts> counts, std::uint64_t serial);
  TensorHandle(const TensorHandle&) = delete;
  TensorHandle& operator=(const TensorHandle&) = delete;
  ~TensorHandle() { dispose(); }

  /// Null once it is disposed of.
  [[nodiscard]] TensorDataPtr data() const;

  /// Does nothing once it is disposed of.
  void replace(TensorDataPtr data);
  void dispose() noexcept;

  /// Counts up in its thread.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }

 private:
  mutable std::mutex mutex_;
  TensorDataPtr data_;
  std::shared_ptr<TensorCounts> counts_;
  std::uint64_t serial_;
};

/// A new handle, in this thread's innermost DisposeScope.
Tensor make_tensor(TensorDataPtr data);

/// Fails if the handle is not valid.
TensorDataPtr data_of(const Tensor& tensor);

}  // namespace ricci::core
