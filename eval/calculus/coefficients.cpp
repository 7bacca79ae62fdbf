#include "eval/calculus/coefficients.hpp"

#include <cmath>

#include "eval/calculus/levels.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/simplify/tensor/node_table.hpp"

namespace ricci::core {
namespace {

bool is_long_sum(const NodePtr& node) {
  constexpr std::size_t most_terms = 32;
  std::vector<NodePtr> terms{node};
  for (std::size_t additions = 0; !terms.empty();) {
    const NodePtr term = std::move(terms.back());
    terms.pop_back();
    if (indexed::is_map(term, Op::add, Op::subtract)) {
      if (++additions == most_terms) {
        return true;
      }
      terms.insert(terms.end(), term->operands().begin(), term->operands().end());
    }
  }
  return false;
}

}  // namespace

Coefficients::Coefficients(Context& context, const Workshop& workshop)
    : context_(context), workshop_(workshop), expander_(workshop, Goal::expanded) {}

NodePtr Coefficients::reduced(const NodePtr& coefficient) {
  if (!coefficient) {
    return nullptr;
  }
  const NodePtr simple = expander_(coefficient);
  if (is_whole_leaf(*simple, 0)) {
    return nullptr;
  }
  return is_long_sum(simple) ? sealed(simple) : simple;
}

NodePtr Coefficients::constant(const NodePtr& formula) {
  const NodePtr tidy = formula->operands().empty() ? formula : simplify(workshop_, formula, Goal::tidy);
  return tidy->holds_symbols() && is_one_of<Map>(tidy->primitive()) ? sealed(tidy) : reduced(tidy);
}

NodePtr Coefficients::finished(const NodePtr& coefficient) {
  if (!coefficient) {
    return nullptr;
  }
  const NodePtr simple = simplify(workshop_, unsealed(coefficient), Goal::simplest);
  return is_whole_leaf(*simple, 0) ? nullptr : simple;
}

bool Coefficients::vanishes(const NodePtr& coefficient) {
  constexpr double surely_not_zero = 1e-6;
  return std::abs(number(coefficient).value_or(0)) <= surely_not_zero && !finished(coefficient);
}

std::optional<double> Coefficients::number(const NodePtr& coefficient) {
  if (!coefficient) {
    return 0.0;
  }
  if (coefficient->rank() != 0 || coefficient->lacks_value() || is_complex(coefficient->dtype())) {
    return std::nullopt;
  }
  return item(context_, make_cast(untraced(context_, coefficient), DType::float64)).as<double>();
}

/// A Detach has its operand's value, and the simplifier of scalars does not look into it.
NodePtr Coefficients::sealed(const NodePtr& coefficient) {
  NodePtr& seal = seals_[coefficient];
  if (!seal) {
    seal = make_node(Detach{}, coefficient->type(), {coefficient});
  }
  return seal;
}

NodePtr Coefficients::unsealed(const NodePtr& coefficient) {
  const auto image = [&](const NodePtr& node) {
    const auto found = unsealed_.find(node.get());
    return found != unsealed_.end() ? found->second.second : node;
  };
  const auto is_new = [&](const GraphNode& node) { return is_formula(node) && !unsealed_.contains(&node); };
  for (const NodePtr& node : operands_first({&coefficient, 1}, is_new, workshop_.stop)) {
    Operands operands;
    std::ranges::transform(node->operands(), std::back_inserter(operands), image);
    const auto seal = operands.size() == 1 ? seals_.find(node->operands()[0]) : seals_.end();
    const bool is_seal = seal != seals_.end() && seal->second == node;
    unsealed_[node.get()] = {node, is_seal ? operands[0] : with_operands(node, std::move(operands))};
  }
  return image(coefficient);
}

}  // namespace ricci::core
