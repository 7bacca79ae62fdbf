#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "ricci/export.hpp"

namespace ricci {

namespace core {
struct Boundary;
struct Gauges;
}  // namespace core

/// Lets any thread see how far an evaluation has come. Give it to one at a time. Copies share their readings.
class RICCI_API Progress {
 public:
  struct Reading {
    std::int64_t done = 0;
    std::int64_t total = 0;
    std::chrono::steady_clock::time_point start;
  };

  Progress();

  /// The turns of the program's outermost `for` that is running.
  [[nodiscard]] std::optional<Reading> loop() const;

  /// The parts of the large kernel that is running on the CPU.
  [[nodiscard]] std::optional<Reading> kernel() const;

 private:
  friend struct core::Boundary;

  std::shared_ptr<core::Gauges> gauges_;
};

}  // namespace ricci
