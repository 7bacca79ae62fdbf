// The distributive law, in both directions.

#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {
namespace {

/// A factor that terms may have in common: the same node on the same axes of the result, beside a remainder
/// with the same axes.
struct Common {
  Network outer;  ///< Holds the factor.
  Labels remainder;

  struct Use {
    std::size_t term;
    Network remainder;
  };
  std::vector<Use> uses;

  [[nodiscard]] bool is_like(const Common& other) const {
    const Factor& factor = outer.factors.front();
    const Factor& others = other.outer.factors.front();
    return factor.node == others.node && factor.labels == others.labels && remainder == other.remainder;
  }
};

/// Nothing unless the remainder is a vector or a matrix, so that a sum of such still reads as matrix
/// notation.
std::optional<Common> as_common(Network network, std::size_t member, std::size_t term) {
  const Members others = network.all_but({member});
  Labels& own = network.factors[member].labels;
  if (network.factors[member].is_symmetric) {
    std::ranges::sort(own);
  }
  const LabelSet shared = network.held_by(others) & (network.free_labels() | set_of(own));
  if (others.empty() || shared.count() > 2) {
    return std::nullopt;
  }
  // The axes of a remainder run as a chain does: rows, summed labels, columns.
  Common common{network.part({member}, first_labels(network.rank))};
  Labels axes;
  const auto take = [&](Label label, Label outer) {
    if (shared[label] && std::ranges::count(axes, label) == 0) {
      axes.push_back(label);
      common.remainder.push_back(outer);
    }
  };
  take(0, 0);
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    if (network.is_summed(own[axis])) {
      take(own[axis], common.outer.factors.front().labels[axis]);
    }
  }
  for (const Label label : first_labels(network.rank)) {
    take(label, label);
  }
  common.uses.push_back({term, network.part(others, axes)});
  return common;
}

}  // namespace

/// Multiplying out pays when a term of the sum is a delta or a broadcast, which then vanishes.
Rules::Distribution Rules::distribution_over(const Network& network, std::size_t member) {
  const Factor& factor = network.factors[member];
  const bool is_summed = (set_of(factor.labels) & ~network.free_labels()).any();
  if (!is_map(factor.node, Op::add, Op::subtract) ||
      (network.factors.size() == 1 && !is_summed && set_of(factor.labels).count() == factor.labels.size())) {
    return Distribution::never;
  }
  could_distribute_ = true;
  const Facts known = facts(factor.node);
  const bool has_no_matrix_form = factor.labels.size() > 2 && known.has_structure && network.rank <= 2;
  if (distributes_ || has_no_matrix_form || (known.has_delta && (!is_summed || factor.labels.size() > 2))) {
    return Distribution::always;
  }
  const auto is_broadcast = [&](const Term& term) { return table_.is_broadcast(term.body); };
  return known.has_delta || (known.has_structure && std::ranges::any_of(terms_of(factor.node), is_broadcast))
             ? Distribution::if_shorter
             : Distribution::never;
}

NodePtr Rules::distributed(const Network& network, std::size_t member) {
  std::vector<Term> terms = terms_of(network.factors[member].node);
  for (Term& term : terms) {
    Network one = network;
    one.factors.erase(one.factors.begin() + member);
    one.openings = one.factors.size();
    open(one, term.body, network.factors[member].labels);
    term.body = product(std::move(one));
  }
  return collected(sum_of(terms));
}

/// `S @ x + T @ x` is `(S + T) @ x`.
NodePtr Rules::collected(const NodePtr& sum) {
  if (distributes_ || sum->rank() == 0) {
    return sum;
  }
  const std::vector<Term> terms = terms_of(sum);
  const auto is_product = [](const Term& term) { return as<Contract>(term.body) != nullptr; };
  if (std::ranges::count_if(terms, is_product) < 2) {
    return sum;
  }
  const Step step(*this);
  std::vector<Common> commons;
  for (std::size_t term = 0; step && term < terms.size(); ++term) {
    Network network(sum->shape(), sum->device());
    if (!is_product(terms[term]) || !fits(network, terms[term].body)) {
      continue;
    }
    add_operands(network, terms[term].body, first_labels(sum->rank()), false);
    const auto has_delta = [&](std::size_t member) { return facts(network.factors[member].node).has_delta; };
    for (std::size_t member = 0; member < network.factors.size(); ++member) {
      std::optional<Common> common = as_common(network, member, term);
      if (!common || std::ranges::any_of(network.all_but({member}), has_delta)) {
        continue;
      }
      common->uses.front().remainder.scalars = network.scalars;
      const auto like =
          std::ranges::find_if(commons, [&](const Common& other) { return common->is_like(other); });
      if (like == commons.end()) {
        commons.push_back(*std::move(common));
      } else if (like->uses.back().term != term) {
        like->uses.push_back(std::move(common->uses.front()));
      }
    }
  }
  std::erase_if(commons, [](const Common& common) { return common.uses.size() < 2; });
  std::ranges::stable_sort(commons, {}, [](const Common& common) {
    return std::pair(-std::ssize(common.uses), common.remainder.size());
  });
  for (Common& common : commons) {
    std::vector<Term> inner;
    std::vector<Term> outer = terms;
    for (Common::Use& use : common.uses) {
      inner.push_back(std::exchange(outer[use.term], {}));
      inner.back().body = product(std::move(use.remainder));
    }
    std::erase_if(outer, [](const Term& term) { return !term.body; });
    open(common.outer, collected(sum_of(inner)), common.remainder);
    outer.insert(outer.begin() + common.uses.front().term,
                 {false, table_.whole(1, {}, sum->device()), product(std::move(common.outer))});
    if (const NodePtr shorter = sum_of(outer); weight(shorter) < weight(sum)) {
      return collected(shorter);
    }
  }
  return sum;
}

}  // namespace ricci::core::indexed
