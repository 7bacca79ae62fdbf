#include "backends/cuda/stream.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "algebra/error.hpp"

namespace ricci::core::cuda {
namespace {

constexpr IDriver::Marker everything{4};

// The most blocks in one grid's first dimension.
constexpr std::int64_t max_blocks = (std::int64_t{1} << 31) - 1;

}  // namespace

Stream::Stream(std::shared_ptr<IDriver> driver, const AlgebraOptions& options)
    : driver_(std::move(driver)),
      slice_(options.slice * driver_->multiprocessors()),
      least_blocks_(options.least_blocks * driver_->multiprocessors()),
      staging_bytes_(options.staging_bytes),
      max_kernels_(options.max_kernels),
      staged_(staging_bytes_) {}

Stream::~Stream() {
  for (const Staging& staging : staging_) {
    if (staging.data != nullptr) {
      driver_->free_pinned(staging.data);
    }
  }
}

IDriver::Function Stream::function(const std::string& key, const std::function<std::string()>& source) {
  if (const auto found = functions_.find(key); found != functions_.end()) {
    return found->second;
  }
  if (functions_.size() >= max_kernels_) {
    // The disk cache makes it cheap to load again those that are still wanted.
    while (!functions_.empty()) {
      driver_->unload(functions_.extract(functions_.begin()).mapped());
    }
  }
  return functions_.emplace(key, driver_->load(source())).first->second;
}

// The driver's own waits could not be stopped. Short ones spin, since sleeping would add to every kernel's
// time.
void Stream::wait_for(IDriver::Marker marker, const std::stop_token& stop) {
  using namespace std::chrono_literals;
  const auto sleep_from = std::chrono::steady_clock::now() + 20ms;
  while (!driver_->reached(marker)) {
    throw_if_stopped(stop);
    if (std::chrono::steady_clock::now() < sleep_from) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(100us);
    }
  }
}

void Stream::pace(std::int64_t cost, const std::stop_token& stop) {
  throw_if_stopped(stop);
  if (unmarked_cost_ != 0 && cost > slice_ - unmarked_cost_) {
    std::swap(newest_slice_, older_slice_);
    driver_->place(newest_slice_);
    unmarked_cost_ = 0;
    wait_for(older_slice_, stop);
  }
  unmarked_cost_ += std::min(cost, slice_);
}

void Stream::launch(IDriver::Function function, std::int64_t blocks, std::int64_t block_cost,
                    Words& arguments, const std::stop_token& stop) {
  const std::int64_t most = std::clamp(slice_ / block_cost, least_blocks_, max_blocks);
  const std::int64_t each = divide_up(blocks, divide_up(blocks, most));
  for (std::int64_t first = 0; first < blocks; first += each) {
    const std::int64_t count = std::min(each, blocks - first);
    pace(count * std::min(block_cost, slice_), stop);
    arguments.front() = first;
    driver_->launch(function, static_cast<std::uint32_t>(count), {arguments.data(), arguments.size()});
  }
}

void Stream::gemm(const Gemm& product, std::int64_t cost, const std::stop_token& stop) {
  pace(cost, stop);
  driver_->gemm(product);
}

void Stream::factorise(const RoutineCall& call, std::span<std::byte> workspace, const std::stop_token& stop) {
  // Even on a small matrix a call is a chain of launches, none of which fills the device.
  constexpr std::int64_t calls_per_slice = 16;
  pace(std::max(call.cost(), slice_ / calls_per_slice), stop);
  driver_->factorise(call, workspace);
}

/// Makes the other buffer current, and counts it as full until its earlier copies are known to be done.
Stream::Staging& Stream::other_staging() {
  if (staging_[1].data == nullptr) {
    staging_[1].data = driver_->allocate_pinned(staging_bytes_);
  }
  if (staging_[1].data == nullptr) {
    fail(ErrorKind::limit, "out of memory: the machine cannot pin {} for copies",
         format_bytes(staging_bytes_));
  }
  driver_->place(staging_[0].released);
  std::swap(staging_[0], staging_[1]);
  staged_ = staging_bytes_;
  return staging_[0];
}

void Stream::upload(std::byte* device, const std::byte* host, std::size_t bytes,
                    const std::stop_token& stop) {
  for (std::size_t done = 0; done < bytes;) {
    throw_if_stopped(stop);
    if (staged_ == staging_bytes_) {
      wait_for(other_staging().released, stop);
      staged_ = 0;
    }
    const std::size_t count = std::min(bytes - done, staging_bytes_ - staged_);
    std::byte* pinned = staging_[0].data + staged_;
    std::memcpy(pinned, host + done, count);
    driver_->upload(device + done, pinned, count);
    staged_ += count;
    done += count;
  }
}

// While the device fills one buffer, the host empties the other. The stream's order protects earlier uploads.
void Stream::download(std::byte* host, const std::byte* device, std::size_t bytes,
                      const std::stop_token& stop) {
  const auto size_from = [&](std::size_t start) { return std::min(staging_bytes_, bytes - start); };
  const auto request = [&](std::size_t start) {
    const Staging& staging = other_staging();
    driver_->download(staging.data, device + start, size_from(start));
    driver_->place(staging.released);
  };
  request(0);
  for (std::size_t done = 0; done < bytes; done += staging_bytes_) {
    throw_if_stopped(stop);
    const Staging arriving = staging_[0];
    if (done + staging_bytes_ < bytes) {
      request(done + staging_bytes_);
    }
    wait_for(arriving.released, stop);
    std::memcpy(host + done, arriving.data, size_from(done));
  }
  unmarked_cost_ = 0;
}

void Stream::synchronize(const std::stop_token& stop) {
  driver_->place(everything);
  wait_for(everything, stop);
  unmarked_cost_ = 0;
}

}  // namespace ricci::core::cuda
