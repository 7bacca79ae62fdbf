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

std::size_t PlanCache::Hash::operator()(const Network& network) const {
  std::size_t seed = boost::hash_range(network.extents.begin(), network.extents.end());
  for (const Labels& tensor : network.tensors) {
    boost::hash_range(seed, tensor.begin(), tensor.end());
  }
  return seed;
}

template <class Key, class Result, class Make>
Result PlanCache::find_or_make(Table<Key, Result>& table, const Key& key, std::size_t nodes, Make make) {
  std::unique_lock lock(mutex_);
  if (const auto found = table.results.find(key); found != table.results.end()) {
    return found->second;
  }
  lock.unlock();  // A search can be long, and other evaluations must not wait for it.
  Result result = make();
  lock.lock();
  ++misses_;
  if (nodes <= max_cached_nodes / 4) {
    if (table.nodes + nodes > max_cached_nodes) {
      table = {};
    }
    table.nodes += table.results.emplace(key, result).second ? nodes : 0;
  }
  return result;
}

std::shared_ptr<const Plan> PlanCache::plan_for(const Outline& outline) {
  return find_or_make(plans_, outline, outline.size(),
                      [&] { return std::make_shared<const Plan>(make_plan(outline)); });
}

Order PlanCache::order_for(const Network& network, const Context& context) {
  return find_or_make(orders_, network, network.tensors.size(), [&] {
    if (network.tensors.size() >= max_searched_tensors) {
      context.expect_wait();
    }
    return cheapest_order(network, context.stop());
  });
}

std::size_t PlanCache::misses() const {
  const std::lock_guard lock(mutex_);
  return misses_;
}

}  // namespace ricci::core
