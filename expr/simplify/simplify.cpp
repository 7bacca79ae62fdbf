#include "expr/simplify.hpp"

#include "expr/simplify/scalar.hpp"
#include "expr/simplify/tensor/pass.hpp"
#include "expr/simplify/tensor/presentation.hpp"

namespace ricci::core {

NodePtr simplify(const Workshop& workshop, const NodePtr& formula, Goal goal) {
  if (!is_formula(*formula) || formula->size() == 0) {
    return formula;
  }
  indexed::NodeTable table(workshop);
  ScalarSimplifier scalar(workshop, goal);
  indexed::Pass first(workshop, table, scalar, {.goal = goal, .distributes = goal == Goal::expanded});
  NodePtr best = first.run(formula);

  // Terms may cancel only once products are multiplied out, or symbols are written entry by entry.
  const auto after = [&](const NodePtr& node, const indexed::Strategy& strategy) {
    return indexed::Pass(workshop, table, scalar, strategy).run(node);
  };
  const auto offer = [&](const NodePtr& other) {
    best = table.facts(other).weight < table.facts(best).weight ? other : best;
  };
  if (goal == Goal::simplest && first.could_distribute()) {
    offer(after(after(best, {.goal = goal, .distributes = true}), {.goal = goal}));
  }
  if (goal == Goal::simplest && first.could_list_symbols()) {
    offer(after(best, {.goal = goal, .lists_symbols = true}));
  }
  return indexed::presented(workshop, table, best);
}

}  // namespace ricci::core
