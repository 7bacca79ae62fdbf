#include "expr/simplify/tensor/rules.hpp"

#include "algebra/error.hpp"

namespace ricci::core::indexed {

Rules::Rules(const Workshop& workshop, NodeTable& table, ScalarSimplifier& scalar, bool distributes)
    : workshop_(workshop), table_(table), scalar_(scalar), distributes_(distributes) {}

Rules::Step::Step(Rules& rules) : rules_(rules) {
  constexpr int deepest = 64;
  throw_if_stopped(rules.workshop_.stop);
  is_granted_ = ++rules.depth_ <= deepest && rules.steps_ > 0;
  rules.steps_ -= is_granted_ ? 1 : 0;
}

void Rules::note_reuse(const NodePtr& node) {
  constexpr std::size_t most_repeated_factors = 4;
  if (!distributes_ && as<Contract>(node) != nullptr && node->operands().size() > most_repeated_factors &&
      !facts(node).has_delta) {
    reused_.insert(node.get());
  }
}

}  // namespace ricci::core::indexed
