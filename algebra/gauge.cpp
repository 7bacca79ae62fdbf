#include "algebra/gauge.hpp"

#include <utility>

namespace ricci::core {
namespace {

// Every routine of a back end would otherwise have to pass it on.
thread_local Gauge* offered_gauge = nullptr;

}  // namespace

Gauge::Use::Use(Gauge* gauge, std::int64_t total)
    : gauge_(gauge != nullptr && gauge->total_ == 0 && total > 1 ? gauge : nullptr) {
  if (gauge_ != nullptr) {
    const std::lock_guard lock(gauge_->mutex_);
    gauge_->done_ = 0;
    gauge_->total_ = total;
    gauge_->start_ = Clock::now();
  }
}

Gauge::Use::~Use() {
  if (gauge_ != nullptr) {
    gauge_->total_ = 0;
  }
}

Gauge::Offer::Offer(Gauge* gauge) : before_(std::exchange(offered_gauge, gauge)) {}

Gauge::Offer::~Offer() {
  offered_gauge = before_;
}

Gauge* Gauge::offered() {
  return offered_gauge;
}

std::optional<Gauge::Reading> Gauge::read() const {
  const std::lock_guard lock(mutex_);
  const Reading reading{done_, total_, start_};
  return reading.total != 0 ? std::optional(reading) : std::nullopt;
}

}  // namespace ricci::core
