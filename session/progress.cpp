#include "ricci/progress.hpp"

#include "algebra/gauge.hpp"

namespace ricci {
namespace {

std::optional<Progress::Reading> reading_of(const core::Gauge& gauge) {
  const std::optional<core::Gauge::Reading> reading = gauge.read();
  return reading ? std::optional(Progress::Reading{reading->done, reading->total, reading->start})
                 : std::nullopt;
}

}  // namespace

Progress::Progress() : gauges_(std::make_shared<core::Gauges>()) {}

std::optional<Progress::Reading> Progress::loop() const {
  return reading_of(gauges_->loop);
}

std::optional<Progress::Reading> Progress::kernel() const {
  return reading_of(gauges_->kernel);
}

}  // namespace ricci
