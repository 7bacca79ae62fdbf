// Nodes are opened into the factors of a network.

#include "expr/build.hpp"
#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {
namespace {

/// The labels of the axes in the set.
Labels labels_at(const Labels& labels, const AxisSet& axes) {
  Labels found;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (axes[axis]) {
      found.push_back(labels[axis]);
    }
  }
  return found;
}

/// A row of the identity matrix.
NodePtr make_unit_vector(std::int64_t extent, std::int64_t index, Device device) {
  return make_view(make_identity(extent, device), {{{1, 1}}, {index, 0}}, {extent});
}

}  // namespace

bool fits(const Network& network, const NodePtr& contract) {
  constexpr std::size_t most_operands = 64;
  std::size_t axes = 0;
  if (contract->operands().size() > most_operands) {
    return false;
  }
  for (const NodePtr& operand : contract->operands()) {
    axes += operand->rank();
  }
  return network.extents.size() + axes <= max_labels;
}

/// Keeps products short enough that merging them costs a bounded amount for each node.
bool Rules::make_room(Network& network, std::size_t factors) const {
  const std::size_t most_openings = distributes_ ? 48 : 16;
  const std::size_t openings = network.openings + std::max<std::size_t>(factors, 2) - 1;
  if (openings > most_openings) {
    return false;
  }
  network.openings = openings;
  return true;
}

Network Rules::network_of(const NodePtr& node) {
  Network network(node->shape(), node->device());
  open(network, node, first_labels(node->rank()));
  return network;
}

void Rules::add_factor(Network& network, const NodePtr& node, Labels labels) {
  if (node->rank() == 0) {
    network.scalars.push_back(node);
    return;
  }
  if (const Facts known = facts(node);
      known.is_zero || known.varies.none() || (as<Identity>(node) && node->size() == 1)) {
    network.scalars.push_back(narrowed(node, {}));
    return;
  }
  NodePtr factor = node;
  if (as<Map>(node) != nullptr && node->rank() == 2) {
    // A transpose that is not itself a Map would have to be opened.
    if (NodePtr turned = upright(node); turned != node && as<Map>(turned) != nullptr) {
      factor = std::move(turned);
      std::swap(labels[0], labels[1]);
    }
  }
  const bool symmetric = is_symmetric(factor);
  network.factors.push_back({factor, std::move(labels), facts(factor).id, symmetric});
}

void Rules::add_operands(Network& network, const NodePtr& contract, const Labels& labels, bool opens_them) {
  const Contract& how = *as<Contract>(contract);
  boost::unordered_flat_map<Label, Label> renamed;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    renamed.emplace(how.result[axis], labels[axis]);
  }
  std::vector<Labels> all = how.operands;
  for (std::size_t operand = 0; operand < all.size(); ++operand) {
    for (std::size_t axis = 0; axis < all[operand].size(); ++axis) {
      const auto [found, added] = renamed.try_emplace(all[operand][axis]);
      if (added) {
        found->second = network.add_label(contract->operands()[operand]->shape()[axis]);
      }
      all[operand][axis] = found->second;
    }
  }
  for (std::size_t operand = 0; operand < all.size(); ++operand) {
    if (opens_them) {
      open(network, contract->operands()[operand], all[operand]);
    } else {
      add_factor(network, contract->operands()[operand], all[operand]);
    }
  }
}

void Rules::open(Network& network, const NodePtr& node, const Labels& labels) {
  const Facts known = facts(node);
  if (known.is_zero || known.varies.none()) {
    add_factor(network, node, labels);
  } else if (as<View>(node) != nullptr) {
    open_view(network, node, labels);
  } else if (table_.is_broadcast(node)) {
    open(network, narrowed(node, known.varies), labels_at(labels, known.varies));
  } else if (as<Map>(node) != nullptr) {
    open_map(network, node, labels);
  } else if (as<Contract>(node) != nullptr && !reused_.contains(node.get()) && fits(network, node) &&
             make_room(network, node->operands().size())) {
    add_operands(network, node, labels, true);
  } else if (!open_sparse(network, node, labels) && !open_solution(network, node, labels)) {
    add_factor(network, node, labels);
  }
}

/// A view is a slice, which keeps the order of the source's axes, and then a transpose and a broadcast, which
/// the labels express.
void Rules::open_view(Network& network, const NodePtr& view, const Labels& labels) {
  const View& how = *as<View>(view);
  Labels axes = labels_at(first_labels(view->rank()), facts(view).varies);
  std::ranges::stable_sort(axes, {}, [&](Label axis) { return how.axes[axis].source; });
  View slicing{{}, how.starts};
  Shape shape;
  Labels kept;
  for (const Label axis : axes) {
    slicing.axes.push_back(how.axes[axis]);
    shape.push_back(view->shape()[axis]);
    kept.push_back(labels[axis]);
  }
  const NodePtr slice = table_.intern(make_view(view->operands()[0], slicing, shape));
  if (slice == view->operands()[0]) {
    open(network, slice, kept);
  } else {
    add_factor(network, slice, std::move(kept));
  }
}

void Rules::open_map(Network& network, const NodePtr& map, const Labels& labels) {
  const Term term = term_of(map);
  bool is_negative = false;
  const std::vector<Multiplicand> parts = multiplicands_of(term.body, is_negative);
  if (std::ranges::any_of(parts, [&](const Multiplicand& part) { return is_indexed(part); }) &&
      (parts.size() > 1 || as<Map>(term.body) == nullptr) && open_all(network, parts, is_negative, labels)) {
    network.scalars.push_back(coefficient_of(term));
  } else {
    open_term(network, term, labels);
  }
}

/// Does nothing if there is no room. The parts need not be simplified.
bool Rules::open_all(Network& network, std::span<const Multiplicand> parts, bool is_negative,
                     const Labels& labels) {
  const auto is_tensor = [&](const Multiplicand& part) { return facts(part.node).varies.any(); };
  if (!make_room(network, std::ranges::count_if(parts, is_tensor))) {
    return false;
  }
  network.scalars.push_back(table_.whole(is_negative ? -1 : 1, {}, network.device));
  for (const Multiplicand& part : parts) {
    open(network, elementwise(product_of({&part, 1}, part.node->shape(), network.device)), labels);
  }
  return true;
}

/// The body is one factor, once any scalar that it holds is out.
void Rules::open_term(Network& network, const Term& term, const Labels& labels) {
  network.scalars.push_back(coefficient_of(term));
  if (!is_map(term.body, Op::add, Op::subtract) || distributes_) {
    add_factor(network, term.body, labels);
    return;
  }
  const Term content = without_content(term.body);
  network.scalars.push_back(coefficient_of(content));
  add_factor(network, content.body, labels);
}

/// A tensor that is zero but for one index of a summed axis is a unit vector times the rest.
bool Rules::open_sparse(Network& network, const NodePtr& node, const Labels& labels) {
  const auto is_zero = [&](const NodePtr& part) { return facts(part).is_zero; };
  NodePtr value;
  Shape starts(node->rank());
  if (const auto* join = as<Concatenate>(node); join != nullptr && node->operands().size() <= max_labels) {
    const auto part = std::ranges::find_if_not(node->operands(), is_zero);
    value = std::all_of(part + 1, node->operands().end(), is_zero) ? *part : nullptr;
    for (auto before = node->operands().begin(); before != part; ++before) {
      starts[join->axis] = extent_sum(starts[join->axis], (*before)->shape()[join->axis]);
    }
  } else if (const auto* write = as<Write>(node); write != nullptr && is_zero(node->operands()[0])) {
    const NodePtr& written = node->operands()[1];
    if (written->size() == 1) {
      value =
          view(written, {decltype(View::axes)(node->rank()), Shape(written->rank())}, Shape(node->rank(), 1));
      starts = write->view.starts;
    }
  }
  if (!value) {
    return false;
  }
  AxisSet whole;
  for (std::size_t axis = 0; axis < node->rank(); ++axis) {
    whole[axis] = value->shape()[axis] == node->shape()[axis];
    if (!whole[axis] && (value->shape()[axis] != 1 || !network.is_summed(labels[axis]))) {
      return false;
    }
  }
  if (!make_room(network, node->rank() - whole.count() + 1)) {
    return false;
  }
  for (std::size_t axis = 0; axis < node->rank(); ++axis) {
    if (!whole[axis]) {
      add_factor(network, table_.intern(make_unit_vector(node->shape()[axis], starts[axis], node->device())),
                 {labels[axis]});
    }
  }
  open(network, narrowed(value, whole), labels_at(labels, whole));
  return true;
}

}  // namespace ricci::core::indexed
