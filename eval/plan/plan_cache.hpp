#pragma once

#include <mutex>
#include <unordered_map>

#include "eval/context.hpp"
#include "eval/plan/network.hpp"
#include "eval/plan/plan.hpp"

namespace ricci::core {

/// Plans by outline, and the orders of contractions by network. Thread-safe; each table is emptied when it
/// grows past its cap.
class PlanCache {
 public:
  std::shared_ptr<const Plan> plan_for(const Outline& outline);
  Order order_for(const Network& network, const Context& context);

  /// How many plans and orders had to be made.
  [[nodiscard]] std::size_t misses() const;

 private:
  struct Hash {
    std::size_t operator()(const Outline& outline) const;
    std::size_t operator()(const Network& network) const;
  };

  template <class Key, class Result>
  struct Table {
    std::unordered_map<Key, Result, Hash> results;
    std::size_t nodes = 0;
  };

  /// The key holds that many nodes.
  template <class Key, class Result, class Make>
  Result find_or_make(Table<Key, Result>& table, const Key& key, std::size_t nodes, Make make);

  mutable std::mutex mutex_;
  Table<Outline, std::shared_ptr<const Plan>> plans_;
  Table<Network, Order> orders_;
  std::size_t misses_ = 0;
};

}  // namespace ricci::core
