// A network is reduced, and built as a scalar times one Contract.

#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/simplify/tensor/rules.hpp"
#include "expr/views.hpp"

namespace ricci::core::indexed {
namespace {

bool repeats_a_label(const Factor& factor) {
  return set_of(factor.labels).count() < factor.labels.size();
}

/// Only a formula's Contract may repeat a label, so a constant gives its diagonal first.
void take_diagonal(NodeTable& table, Factor& constant) {
  const Labels distinct = labels_in(set_of(constant.labels));
  Walk walk{Shape(constant.labels.size())};
  for (const Label label : distinct) {
    Shape& move = walk.moves.emplace_back();
    std::ranges::transform(constant.labels, std::back_inserter(move),
                           [&](Label own) { return own == label; });
    walk.shape.push_back(constant.node->shape()[std::ranges::find(move, 1) - move.begin()]);
  }
  const NodePtr diagonal = table.intern(make_walk(constant.node, walk));
  constant = {diagonal, distinct, table.facts(diagonal).id};
}

}  // namespace

NodePtr Rules::contraction(const NodePtr& contract_or_sum) {
  const NodePtr& node = contract_or_sum;
  Network network(node->shape(), node->device());
  if (std::ranges::any_of(node->operands(), [&](const NodePtr& operand) { return facts(operand).is_zero; })) {
    return table_.whole(0, node->shape(), node->device());
  }
  const Step step(*this);
  if (!step || !fits(network, node)) {
    return node;
  }
  if (const auto* sum = as<Reduce>(node)) {
    const NodePtr& terms = node->operands()[0];
    Labels labels;
    for (std::size_t axis = 0, kept = 0; axis < terms->rank(); ++axis) {
      labels.push_back(sum->axes[axis] ? network.add_label(terms->shape()[axis])
                                       : static_cast<Label>(kept++));
    }
    open(network, terms, labels);
  } else {
    network.openings = node->operands().size() - 1;
    add_operands(network, node, first_labels(node->rank()), true);
  }
  return product(std::move(network));
}

NodePtr Rules::product(Network network) {
  const Step step(*this);
  if (!step) {
    return built(std::move(network));
  }
  steps_ -= std::ssize(network.factors);
  do {
    network.eliminate_deltas();
  } while (apply_slice_of_identity(network) || cancel_inverse(network) || tie_up_unit_axis(network));

  NodePtr multiplied_out;
  for (std::size_t member = 0; member < network.factors.size() && !multiplied_out; ++member) {
    const Distribution verdict = distribution_over(network, member);
    multiplied_out = verdict != Distribution::never ? distributed(network, member) : nullptr;
    if (verdict == Distribution::always) {
      return multiplied_out;
    }
  }
  merge_parallel(network);
  split_off_scalars(network);
  NodePtr whole = built(std::move(network));
  return multiplied_out && weight(multiplied_out) < weight(whole) ? multiplied_out : whole;
}

/// Ends a sum over a label, which takes the value `start`, plus `step` times the label `along` if there is
/// one.
void Rules::pick(Network& network, Label summed, std::int64_t start, std::optional<Label> along,
                 std::int64_t step) {
  network.extents[summed] = 1;
  for (Factor& factor : std::exchange(network.factors, {})) {
    if (!factor.holds(summed)) {
      network.factors.push_back(std::move(factor));
      continue;
    }
    View slice{{}, Shape(factor.labels.size())};
    Shape shape;
    Labels labels;
    for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
      const bool is_picked = factor.labels[axis] == summed;
      slice.starts[axis] = is_picked ? start : 0;
      if (!is_picked || along) {
        labels.push_back(is_picked ? *along : factor.labels[axis]);
        slice.axes.push_back({static_cast<int>(axis), is_picked ? step : 1});
        shape.push_back(network.extents[labels.back()]);
      }
    }
    open(network, view(factor.node, slice, shape), labels);
  }
}

/// A sum against rows of the identity picks those rows of the other factors.
bool Rules::apply_slice_of_identity(Network& network) {
  for (std::size_t member = 0; member < network.factors.size(); ++member) {
    const Factor factor = network.factors[member];
    const auto* slice = as<View>(factor.node);
    if (slice == nullptr || as<Identity>(factor.node->operands()[0]) == nullptr || factor.labels.size() > 2 ||
        repeats_a_label(factor)) {
      continue;
    }
    for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
      const auto [source, step] = slice->axes[axis];
      const bool is_whole = source != View::no_axis && step == 1 && slice->starts[source] == 0 &&
                            factor.node->shape()[axis] == factor.node->operands()[0]->shape()[0];
      const bool is_vector = factor.labels.size() == 1;
      if (!is_whole || !network.is_summed(factor.labels[axis]) ||
          (!is_vector && slice->axes[1 - axis].source != 1 - source)) {
        continue;
      }
      network.factors.erase(network.factors.begin() + member);
      pick(network, factor.labels[axis], slice->starts[1 - source],
           is_vector ? std::nullopt : std::optional(factor.labels[1 - axis]),
           is_vector ? 0 : slice->axes[1 - axis].step);
      return true;
    }
  }
  return false;
}

/// All axes of extent 1 are alike. One that is summed alone is joined to the result, or to another, so that
/// products of columns stay products of matrices.
bool Rules::tie_up_unit_axis(Network& network) {
  Labels loose;
  Labels vacant;
  for (const Label label : first_labels(network.extents.size())) {
    if (network.extents[label] == 1 && network.incidence(label) == 1) {
      (network.is_summed(label) ? loose : vacant).push_back(label);
    }
  }
  if (loose.empty()) {
    return false;
  }
  Labels& labels = std::ranges::find_if(network.factors, [&](const Factor& factor) {
                     return factor.holds(loose[0]);
                   })->labels;
  Label& axis = *std::ranges::find(labels, loose[0]);
  if (!vacant.empty()) {
    axis = labels.front() == loose[0] ? vacant.front() : vacant.back();
  } else if (loose.size() > 1 && std::ranges::count(labels, loose[1]) == 0) {
    axis = loose[1];
  } else {
    pick(network, loose[0], 0, std::nullopt, 0);
  }
  return true;
}

/// Multiplies element-wise the parts of the network that meet the rest at exactly the shared labels, as `w`
/// and `B @ x` do in `A.T @ diag(w) @ B @ x`. Two that only make up a chain or a ring, as in `x @ A @ y`,
/// stay in it.
bool Rules::merge_parallel(Network& network, const LabelSet& shared) {
  const LabelSet free = network.free_labels();
  std::vector<Members> parts = network.components(shared);
  std::erase_if(parts, [&](const Members& part) {
    const LabelSet held = network.held_by(part);
    return (shared & ~held).any() || (held & free & ~shared).any() || network.factors[part[0]].is_delta();
  });
  Members merged;
  for (const Members& part : parts) {
    merged.insert(merged.end(), part.begin(), part.end());
  }
  const Labels labels = labels_in(shared);
  const auto outside = [&](Label label) {
    std::size_t count = network.incidence(label);
    for (const std::size_t member : merged) {
      count -= std::ranges::count(network.factors[member].labels, label);
    }
    return count;
  };
  const bool is_weight = labels.size() == 1 && merged.size() > 1 && outside(labels[0]) > 1;
  const bool is_branched =
      parts.size() > 2 || merged.size() == parts.size() || std::ranges::all_of(labels, outside);
  if (labels.size() > max_rank || !(parts.size() > 1 ? is_branched : is_weight)) {
    return false;
  }
  std::vector<Multiplicand> multiplicands;
  multiplicands.reserve(parts.size());
  for (const Members& part : parts) {
    multiplicands.push_back({product(network.part(part, labels))});
  }
  network.remove(merged, shared);
  open_term(network, term_of(product_of(multiplicands, multiplicands[0].node->shape(), network.device)),
            labels);
  return true;
}

void Rules::merge_parallel(Network& network) {
  const auto merges_once = [&] {
    std::vector<LabelSet> candidates;
    Labels junctions = labels_in(network.held_by(network.all()));
    junctions.erase(std::remove_if(junctions.begin(), junctions.end(),
                                   [&](Label label) { return network.incidence(label) < 3; }),
                    junctions.end());
    for (const Label first : junctions) {
      candidates.push_back(set_of({first}));
    }
    for (const Factor& factor : network.factors) {
      const auto is_twin = [&](const Factor& other) { return set_of(other.labels) == set_of(factor.labels); };
      if (std::ranges::count_if(network.factors, is_twin) > 1) {
        candidates.push_back(set_of(factor.labels));
      }
    }
    for (std::size_t first = 0; first < junctions.size(); ++first) {
      for (std::size_t second = 0; second < first; ++second) {
        candidates.push_back(set_of({junctions[first], junctions[second]}));
      }
    }
    return std::ranges::any_of(candidates,
                               [&](const LabelSet& shared) { return merge_parallel(network, shared); });
  };
  while (merges_once()) {
  }
}

/// A part that shares no label with the result or the rest is a scalar.
void Rules::split_off_scalars(Network& network) {
  const std::vector<Members> parts = network.components();
  if (network.rank == 0 && parts.size() == 1) {
    return;
  }
  Members closed;
  for (const Members& part : parts) {
    if ((network.held_by(part) & network.free_labels()).none()) {
      network.scalars.push_back(built(network.part(part, {})));
      closed.insert(closed.end(), part.begin(), part.end());
    }
  }
  network.remove(closed, {});
}

NodePtr Rules::built(Network network) {
  const LabelSet held = network.held_by(network.all());
  Extent repeats(1);
  for (std::size_t label = network.rank; label < network.extents.size(); ++label) {
    repeats = held[label] || network.extents[label] == 1 ? repeats : repeats * Extent(network.extents[label]);
  }
  std::vector<Multiplicand> scalars;
  network.scalars.push_back(table_.intern(make_cast(make_length(repeats, network.device), DType::float64)));
  for (const NodePtr& scalar : network.scalars) {
    if (!is_whole_leaf(*scalar, 1)) {
      scalars.push_back({scalar});
    }
  }
  const NodePtr coefficient = product_of(scalars, {}, network.device);
  if (network.factors.empty() || facts(coefficient).is_zero) {
    return view(coefficient, placing({}, network.rank), network.shape());
  }
  for (Factor& factor : network.factors) {
    if (!is_formula(*factor.node) && repeats_a_label(factor)) {
      take_diagonal(table_, factor);
    }
  }
  const Factor& first = network.factors.front();
  if (network.factors.size() == 1 && (held & ~network.free_labels()).none() && !repeats_a_label(first)) {
    return scaled(coefficient, view(first.node, placing(first.labels, network.rank), network.shape()));
  }
  const Labels result = labels_in(held & network.free_labels());
  const NodePtr contract = contract_of(network.part(network.all(), result));
  return scaled(coefficient,
                table_.intern(make_view(contract, placing(result, network.rank), network.shape())));
}

NodePtr Rules::contract_of(Network network) {
  network.put_in_order();
  Contract how{{}, first_labels(network.rank)};
  Operands operands;
  for (Factor& factor : network.factors) {
    how.operands.push_back(std::move(factor.labels));
    operands.push_back(std::move(factor.node));
  }
  return table_.intern(make_node(std::move(how), {DType::float64, network.shape()}, std::move(operands)));
}

}  // namespace ricci::core::indexed
