#pragma once

#include <mutex>
#include <unordered_map>

#include "eval/plan/plan.hpp"

namespace ricci::core {

/// Plans by outline. Thread-safe, and emptied when it grows past its cap.
class PlanCache {
 public:
  std::shared_ptr<const Plan> plan_for(const Outline& outline);

  /// How many plans had to be made.
  [[nodiscard]] std::size_t misses() const;

 private:
  struct Hash {
    std::size_t operator()(const Outline& outline) const;
  };

  mutable std::mutex mutex_;
  std::unordered_map<Outline, std::shared_ptr<const Plan>, Hash> plans_;
  std::size_t nodes_ = 0;
  std::size_t misses_ = 0;
};

}  // namespace ricci::core
