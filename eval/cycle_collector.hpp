#pragma once

#include <memory>
#include <vector>

#include "eval/ambito.hpp"

namespace ricci::core {

/// Frees the cycles that reference counts cannot: an ended scope that holds a closure over itself.
/// It finds them by trial deletion: what is held only from within a group of objects is garbage.
class CycleCollector {
 public:
  explicit CycleCollector(BudgetPtr budget) : budget_(std::move(budget)) {}

  /// Ends a scope. One that only its own closures hold is freed now; one that has escaped is watched.
  void end_scope(AmbitoPtr scope);

  /// Collects if memory has grown enough, since the last time, to pay for the walk.
  void collect_if_due() {
    if (!watched_.empty()) {
      check_growth();
    }
  }

  /// Whether anything was freed.
  bool collect();

 private:
  void check_growth();

  BudgetPtr budget_;
  std::vector<std::weak_ptr<Ambito>> watched_;
  std::size_t survivors_ = 0;  // Scopes still watched after the last collection.
  std::size_t walked_ = 0;     // Values that it looked at.
  std::size_t lowest_live_ = 0;
};

}  // namespace ricci::core
