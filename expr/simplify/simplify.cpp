#include "expr/simplify.hpp"

#include "expr/simplify/scalar.hpp"
#include "expr/simplify/tensor/pass.hpp"
#include "expr/simplify/tensor/presentation.hpp"

namespace ricci::core {
namespace {

/// Whether it is only real element-wise work on numbers and on symbols that have one node each.
bool is_elementwise(const Workshop& workshop, const NodePtr& formula) {
  boost::unordered_flat_set<std::string_view> names;
  boost::unordered_flat_set<const GraphNode*> symbols;
  bool is_plain = true;
  const auto enters = [&](const GraphNode& node) {
    if (const auto* symbol = std::get_if<Symbol>(&node.primitive())) {
      is_plain = is_plain && symbols.insert(&node).second == names.insert(symbol->name).second;
      return false;
    }
    if (is_one_of<Fill, Exact>(node.primitive())) {
      return false;
    }
    is_plain = is_plain && is_formula(node) && is_one_of<Map>(node.primitive()) && !is_complex(node.dtype());
    return is_plain;
  };
  operands_first({&formula, 1}, enters, workshop.stop);
  return is_plain;
}

}  // namespace

NodePtr simplify(const Workshop& workshop, const NodePtr& formula, Goal goal) {
  if (!is_formula(*formula) || formula->size() == 0) {
    return formula;
  }
  ScalarSimplifier scalar(workshop, goal);
  if (is_elementwise(workshop, formula)) {
    return scalar(formula);
  }
  indexed::NodeTable table(workshop);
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
  constexpr double longest_relisted = 10'000;
  if (goal != Goal::expanded && first.could_list_symbols() && table.facts(best).weight <= longest_relisted) {
    offer(after(best, {.goal = goal, .lists_symbols = true}));
  }
  return indexed::presented(workshop, table, best);
}

}  // namespace ricci::core
