#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

namespace ricci::core {

/// How far a piece of work has come, for another thread to read. It follows one piece at a time.
class Gauge {
 public:
  using Clock = std::chrono::steady_clock;

  struct Reading {
    std::int64_t done = 0;
    std::int64_t total = 0;
    Clock::time_point start;
  };

  /// Has the gauge follow some work for as long as this lives, unless it is null or follows other work
  /// already.
  class Use {
   public:
    Use(Gauge* gauge, std::int64_t total);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

    [[nodiscard]] bool is_shown() const { return gauge_ != nullptr; }

    /// Thread-safe.
    void advance(std::int64_t steps) const {
      if (gauge_ != nullptr) {
        gauge_->done_.fetch_add(steps, std::memory_order_relaxed);
      }
    }

   private:
    Gauge* gauge_;
  };

  /// Offers a gauge, which may be null, to the kernels that this thread starts while this lives.
  class Offer {
   public:
    explicit Offer(Gauge* gauge);
    Offer(const Offer&) = delete;
    Offer& operator=(const Offer&) = delete;
    ~Offer();

   private:
    Gauge* before_;
  };

  static Gauge* offered();

  [[nodiscard]] std::optional<Reading> read() const;

 private:
  mutable std::mutex mutex_;
  std::atomic<std::int64_t> done_ = 0;
  std::atomic<std::int64_t> total_ = 0;  // Zero while it follows nothing.
  Clock::time_point start_;
};

/// One evaluation's.
struct Gauges {
  Gauge loop;
  Gauge kernel;
};

}  // namespace ricci::core
