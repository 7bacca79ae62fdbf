#pragma once

#include <array>
#include <functional>
#include <memory>
#include <stop_token>
#include <unordered_map>

#include "backends/cuda/cuda_algebra.hpp"
#include "backends/cuda/geometry.hpp"

namespace ricci::core::cuda {

/// The work handed to one device. The host runs ahead of it, but by no more than two slices, so that a stop
/// request never finds much in the queue.
class Stream {
 public:
  Stream(std::shared_ptr<IDriver> driver, const AlgebraOptions& options);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// The most work, in additions, for one launch or product.
  [[nodiscard]] std::int64_t slice() const { return slice_; }

  /// The kernel that `key` stands for, compiled from `source()` if it is not loaded. Valid until the next
  /// call.
  IDriver::Function function(const std::string& key, const std::function<std::string()>& source);

  /// Runs that many blocks, each costing about `block_cost` additions, in launches of at most a slice.
  void launch(IDriver::Function function, std::int64_t blocks, std::int64_t block_cost, Words& arguments,
              const std::stop_token& stop);

  void gemm(const Gemm& product, std::int64_t cost, const std::stop_token& stop);

  std::size_t workspace_bytes(const RoutineCall& call) { return driver_->workspace_bytes(call); }

  /// One call cannot be cut into slices, however long it is.
  void factorise(const RoutineCall& call, std::span<std::byte> workspace, const std::stop_token& stop);

  /// Returns once `host` may be changed, which is before the device has the bytes.
  void upload(std::byte* device, const std::byte* host, std::size_t bytes, const std::stop_token& stop);
  void download(std::byte* host, const std::byte* device, std::size_t bytes, const std::stop_token& stop);

  void synchronize(const std::stop_token& stop);

 private:
  struct Staging {
    std::byte* data = nullptr;
    IDriver::Marker released;  // Placed after the last copy that uses it.
  };

  void wait_for(IDriver::Marker marker, const std::stop_token& stop);
  void pace(std::int64_t cost, const std::stop_token& stop);
  Staging& other_staging();

  std::shared_ptr<IDriver> driver_;
  std::int64_t slice_;
  std::int64_t least_blocks_;
  std::size_t staging_bytes_;
  std::size_t max_kernels_;
  std::unordered_map<std::string, IDriver::Function> functions_;

  std::int64_t unmarked_cost_ = 0;
  IDriver::Marker newest_slice_{0};
  IDriver::Marker older_slice_{1};

  std::array<Staging, 2> staging_{
      {{nullptr, IDriver::Marker{2}}, {nullptr, IDriver::Marker{3}}}};  // Current first.
  std::size_t staged_;                                                  // Bytes used of the current one.
};

}  // namespace ricci::core::cuda
