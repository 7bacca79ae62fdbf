#include "expr/simplify/tensor/presentation.hpp"

#include "algebra/error.hpp"
#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {
namespace {

/// The Map on the axes along which it varies, and then a broadcast.
NodePtr broadcast_last(const NodePtr& map, const AxisSet& varies, Operands operands) {
  const View narrowing = view_along(varies, map->rank());
  const Shape shape = drop_axes(map->shape(), ~varies);
  for (NodePtr& operand : operands) {
    operand = make_view(operand, narrowing, shape);
  }
  Labels axes;
  for (const View::Axis& axis : narrowing.axes) {
    axes.push_back(static_cast<Label>(axis.source));
  }
  return make_view(make_node(map->primitive(), {map->dtype(), shape}, std::move(operands)),
                   placing(axes, map->rank()), map->shape());
}

/// `x @ y` for `sum(x * y)`, and `trace(A @ B)` for `sum(A * B.T)`. Null for any other sum of all elements.
NodePtr as_inner_product(const NodePtr& terms) {
  if (!is_map(terms, Op::multiply)) {
    return nullptr;
  }
  const Operands& factors = terms->operands();
  const auto is_transpose = [](const NodePtr& factor) {
    const auto* view = as<View>(factor);
    return view != nullptr && *view == placing({1, 0}, 2) &&
           is_selection(*view, factor->shape(), factor->operands()[0]->shape());
  };
  const TensorType scalar{terms->dtype(), {}};
  if (terms->rank() == 1 && (factors[0] != factors[1] || factors[0]->operands().empty())) {
    return make_node(Contract{{{0}, {0}}, {}}, scalar, factors);
  }
  if (is_transpose(factors[0]) != is_transpose(factors[1])) {
    const bool is_first = is_transpose(factors[0]);
    return make_node(Contract{{{0, 1}, {1, 0}}, {}}, scalar,
                     {factors[is_first ? 1 : 0], factors[is_first ? 0 : 1]->operands()[0]});
  }
  return nullptr;
}

/// A Contract of one operand, which repeats no label.
NodePtr as_sum(const Contract& how, const NodePtr& terms) {
  if (NodePtr inner = how.result.empty() ? as_inner_product(terms) : nullptr) {
    return inner;
  }
  AxisSet summed;
  Labels kept;
  for (std::size_t axis = 0; axis < terms->rank(); ++axis) {
    const Label label = how.operands[0][axis];
    summed[axis] = std::ranges::count(how.result, label) == 0;
    if (!summed[axis]) {
      kept.push_back(label);
    }
  }
  Shape order;
  for (const Label label : how.result) {
    order.push_back(std::ranges::find(kept, label) - kept.begin());
  }
  return make_permute(make_reduce(Op::add, terms, summed), order);
}

bool is_reciprocal(const NodePtr& node) {
  return is_map(node, Op::divide) && is_whole_leaf(*node->operands()[0], 1);
}

/// `T * x` and `A / x`, for a Contract in normal form that only scales one of its operands. Matrices times
/// diagonals stay as they are. Null for any other.
NodePtr as_scaling(const NodePtr& contract, const Operands& operands) {
  const Contract& how = *as<Contract>(contract);
  const auto is_free = [&](Label label) { return label < contract->rank(); };
  const auto whole = std::ranges::find(how.operands, contract->rank(), &Labels::size);
  if (how.result != first_labels(contract->rank()) || whole == how.operands.end() ||
      !std::ranges::all_of(how.operands,
                           [&](const Labels& labels) { return std::ranges::all_of(labels, is_free); }) ||
      std::ranges::any_of(operands, as<Identity>) ||
      (contract->rank() <= 2 && std::ranges::none_of(operands, is_reciprocal))) {
    return nullptr;
  }
  const auto placed = [&](const NodePtr& node, std::size_t operand) {
    return make_view(node, placing(how.operands[operand], contract->rank()), contract->shape());
  };
  const std::size_t first = whole - how.operands.begin();
  NodePtr total = placed(operands[first], first);
  for (std::size_t operand = 0; operand < operands.size(); ++operand) {
    if (operand != first) {
      const bool divides = is_reciprocal(operands[operand]);
      const NodePtr& scale = divides ? operands[operand]->operands()[1] : operands[operand];
      total = make_map(divides ? Op::divide : Op::multiply, {total, placed(scale, operand)});
    }
  }
  return total;
}

NodePtr presented_contract(const NodePtr& contract, const Operands& operands) {
  const Contract& how = *as<Contract>(contract);
  const auto repeats_a_label = [](Labels labels) {
    std::ranges::sort(labels);
    return std::ranges::adjacent_find(labels) != labels.end();
  };
  if (contract->dtype() != DType::float64 || std::ranges::any_of(how.operands, repeats_a_label)) {
    return nullptr;
  }
  return operands.size() == 1 ? as_sum(how, operands[0]) : as_scaling(contract, operands);
}

}  // namespace

NodePtr presented(const Workshop& workshop, const NodeTable& table, const NodePtr& formula) {
  Charge charge(workshop.budget, 0);
  boost::unordered_flat_map<const GraphNode*, NodePtr> changed;
  const auto current = [&](const NodePtr& node) {
    const auto found = changed.find(node.get());
    return found != changed.end() ? found->second : node;
  };
  for (const NodePtr& node : operands_first({&formula, 1}, is_formula, workshop.stop)) {
    throw_if_stopped(workshop.stop);
    Operands operands;
    std::ranges::transform(node->operands(), std::back_inserter(operands), current);
    NodePtr result;
    if (as<Map>(node) != nullptr && table.is_broadcast(node)) {
      result = broadcast_last(node, table.facts(node).varies, operands);
    } else if (as<Contract>(node) != nullptr) {
      result = presented_contract(node, operands);
    }
    result = result ? result : with_operands(node, std::move(operands));
    if (result != node) {
      charge.resize(charge.bytes() + sizeof(GraphNode));
      changed.emplace(node.get(), std::move(result));
    }
  }
  return current(formula);
}

}  // namespace ricci::core::indexed
