#include "eval/calculus/contraction_rules.hpp"

#include "eval/calculus/partials.hpp"
#include "eval/tensor/contraction.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

/// The node's operands, with another in place of one.
std::vector<NodePtr> operands_with(const Site& site, std::size_t replaced, const NodePtr& other) {
  std::vector<NodePtr> operands;
  for (std::size_t index = 0; index < site.node().operands().size(); ++index) {
    operands.push_back(index == replaced ? other : site.operand(index));
  }
  return operands;
}

Label first_unused_label(const Contract& how) {
  Label unused = 0;
  for (const Labels& labels : how.operands) {
    for (const Label label : labels) {
      unused = std::max(unused, static_cast<Label>(label + 1));
    }
  }
  return unused;
}

}  // namespace

NodePtr push_forward(const Contract& how, const Site& site, Nodes tangents) {
  NodePtr total;
  for (std::size_t index = 0; index < tangents.size(); ++index) {
    if (tangents[index]) {
      total = sum_of(
          site.context(), std::move(total),
          contract(site.context(), operands_with(site, index, tangents[index]), how.operands, how.result));
    }
  }
  return total;
}

// The operand and the result change places.
NodePtr pull_back(const Contract& how, const Site& site, std::size_t operand, const NodePtr& cotangent) {
  const GraphNode& target = *site.node().operands()[operand];
  std::vector<NodePtr> operands = operands_with(site, operand, cotangent);
  std::vector<Labels> labels = how.operands;
  Labels wanted = std::exchange(labels[operand], how.result);

  // Only a diagonal was read where a label is repeated.
  Label unused = first_unused_label(how);
  for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
    if (position_of(wanted[axis], wanted) < axis) {
      operands.push_back(make_cast(make_identity(target.shape()[axis], target.device()), target.dtype()));
      labels.push_back({wanted[axis], unused});
      wanted[axis] = unused++;
    }
  }

  // The gradient is constant along an axis that only this operand had.
  const Labels kept = labels_where(wanted, [&](Label label) {
    return std::ranges::any_of(labels, [&](const Labels& others) { return has_label(others, label); });
  });
  View spread{decltype(View::axes)(wanted.size()), Shape(kept.size())};
  for (std::size_t axis = 0; axis < kept.size(); ++axis) {
    spread.axes[position_of(kept[axis], wanted)] = {static_cast<int>(axis), 1};
  }
  return make_view(contract(site.context(), operands, labels, kept), std::move(spread), target.shape());
}

NodePtr batch(const Contract& how, Batching& given) {
  Labels leading;
  for (Label label = first_unused_label(how); leading.size() < given.batch.size(); ++label) {
    leading.push_back(label);
  }
  std::vector<Labels> labels = how.operands;
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (given.is_batched(index)) {
      labels[index] = concatenated(leading, labels[index]);
    }
  }
  return contract(given.context, {given.operands.data(), given.operands.size()}, labels,
                  concatenated(leading, how.result));
}

}  // namespace ricci::core
