#include "eval/plan/plan_cache.hpp"

#include <boost/container_hash/hash.hpp>

namespace ricci::core {
namespace {

// A few megabytes.
constexpr std::size_t max_cached_nodes = 20'000;

}  // namespace

std::size_t PlanCache::Hash::operator()(const Outline& outline) const {
  std::size_t seed = 0;
  for (const Sketch& sketch : outline) {
    std::size_t word = static_cast<std::size_t>(sketch.kind) << 16 |
                       static_cast<std::size_t>(sketch.op) << 8 | static_cast<std::size_t>(sketch.dtype);
    for (const NodeId operand : sketch.operands) {
      word = word * 1021 + operand;
    }
    boost::hash_combine(seed, word);
  }
  return seed;
}

std::shared_ptr<const Plan> PlanCache::plan_for(const Outline& outline) {
  const std::lock_guard lock(mutex_);
  if (const auto found = plans_.find(outline); found != plans_.end()) {
    return found->second;
  }
  ++misses_;
  auto plan = std::make_shared<const Plan>(make_plan(outline));
  if (outline.size() <= max_cached_nodes / 4) {
    if (nodes_ + outline.size() > max_cached_nodes) {
      plans_.clear();
      nodes_ = 0;
    }
    plans_.emplace(outline, plan);
    nodes_ += outline.size();
  }
  return plan;
}

std::size_t PlanCache::misses() const {
  const std::lock_guard lock(mutex_);
  return misses_;
}

}  // namespace ricci::core
