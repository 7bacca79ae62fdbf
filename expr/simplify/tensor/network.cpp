#include "expr/simplify/tensor/network.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

namespace ricci::core::indexed {
namespace {

constexpr Label unnumbered = std::numeric_limits<Label>::max();

/// Finds the least way to list the factors, walking along the labels and numbering each when it is first met.
class Ordering {
 public:
  explicit Ordering(const Network& network) : network_(network) {
    Listing empty{{}, network.all(), Labels(network.extents.size(), unnumbered), network.shape()};
    std::iota(empty.numbers.begin(), empty.numbers.begin() + network.rank, Label{0});
    complete(std::move(empty));
  }

  void apply_to(Network& network) {
    network.factors = std::move(best_->factors);
    network.extents = std::move(best_->extents);
  }

 private:
  struct Listing {
    std::vector<Factor> factors;
    Members left;
    Labels numbers;  ///< By old label.
    Shape extents;   ///< By new label.
  };

  struct Choice {
    std::size_t member = 0;
    Labels labels;  ///< The old ones, which a symmetric factor may have swapped.
    std::tuple<int, std::uint32_t, Labels> key;
  };

  /// Goes on from the summed label that was numbered last, and failing that from the first axis.
  [[nodiscard]] Choice choice(const Listing& listing, std::size_t member, const Labels& labels) const {
    int distance = unnumbered;
    Labels numbers;
    for (const Label label : labels) {
      const Label number = listing.numbers[label];
      if (number != unnumbered) {
        distance = std::min(distance, network_.is_summed(number) ? -number - 1 : number);
      }
      const auto first_use = std::ranges::find(labels, label) - labels.begin();
      // The later axes of the result come last, so that a symmetric matrix lies along the chain.
      const bool is_later_axis = number > 0 && !network_.is_summed(number);
      numbers.push_back(static_cast<Label>(
          number == unnumbered ? max_labels + first_use : number + (is_later_axis ? 2 * max_labels : 0)));
    }
    return {member, labels, {distance, network_.factors[member].id, numbers}};
  }

  [[nodiscard]] std::vector<Choice> best_choices(const Listing& listing) const {
    std::vector<Choice> best;
    const auto offer = [&](Choice offered) {
      if (!best.empty() && offered.key < best.front().key) {
        best.clear();
      }
      if (best.empty() || offered.key == best.front().key) {
        best.push_back(std::move(offered));
      }
    };
    for (const std::size_t member : listing.left) {
      const Factor& factor = network_.factors[member];
      offer(choice(listing, member, factor.labels));
      if (factor.is_symmetric) {
        offer(choice(listing, member, {factor.labels[1], factor.labels[0]}));
      }
    }
    return best;
  }

  void take(Listing& listing, const Choice& chosen) const {
    Factor& factor = listing.factors.emplace_back(network_.factors[chosen.member]);
    for (std::size_t axis = 0; axis < chosen.labels.size(); ++axis) {
      Label& number = listing.numbers[chosen.labels[axis]];
      if (number == unnumbered) {
        number = static_cast<Label>(listing.extents.size());
        listing.extents.push_back(network_.extents[chosen.labels[axis]]);
      }
      factor.labels[axis] = number;
    }
    std::erase(listing.left, chosen.member);
  }

  void complete(Listing listing) {
    while (!listing.left.empty()) {
      const std::vector<Choice> choices = best_choices(listing);
      for (std::size_t tie = 1; tie < choices.size() && spare_branches_ > 0; ++tie) {
        --spare_branches_;
        Listing branch = listing;
        take(branch, choices[tie]);
        complete(std::move(branch));
      }
      take(listing, choices.front());
    }
    const auto precedes = [](const Factor& left, const Factor& right) {
      return std::tie(left.id, left.labels) < std::tie(right.id, right.labels);
    };
    if (!best_ || std::ranges::lexicographical_compare(listing.factors, best_->factors, precedes)) {
      best_ = std::move(listing);
    }
  }

  const Network& network_;
  int spare_branches_ = 32;  ///< Past these, a highly symmetric product may have more than one listing.
  std::optional<Listing> best_;
};

}  // namespace

LabelSet set_of(const Labels& labels) {
  LabelSet set;
  for (const Label label : labels) {
    set.set(label);
  }
  return set;
}

Labels labels_in(const LabelSet& set) {
  Labels labels;
  for (Label label = 0; labels.size() < set.count(); ++label) {
    if (set[label]) {
      labels.push_back(label);
    }
  }
  return labels;
}

Labels first_labels(std::size_t count) {
  Labels labels(count);
  std::iota(labels.begin(), labels.end(), Label{0});
  return labels;
}

LabelSet Network::held_by(const Members& members) const {
  LabelSet held;
  for (const std::size_t member : members) {
    held |= set_of(factors[member].labels);
  }
  return held;
}

Members Network::all() const {
  Members members(factors.size());
  std::iota(members.begin(), members.end(), 0);
  return members;
}

Members Network::all_but(const Members& members) const {
  Members others = all();
  std::erase_if(others, [&](std::size_t other) { return std::ranges::count(members, other) != 0; });
  return others;
}

std::size_t Network::incidence(Label label) const {
  std::size_t count = is_summed(label) ? 0 : 1;
  for (const Factor& factor : factors) {
    count += std::ranges::count(factor.labels, label);
  }
  return count;
}

std::vector<Members> Network::components(const LabelSet& cut) const {
  std::vector<Members> found;
  for (Members left = all(); !left.empty();) {
    Members& component = found.emplace_back(1, left.front());
    left.erase(left.begin());
    for (std::size_t reached = 0; reached < component.size(); ++reached) {
      const LabelSet links = set_of(factors[component[reached]].labels) & ~cut;
      const auto joined = std::stable_partition(left.begin(), left.end(), [&](std::size_t other) {
        return (set_of(factors[other].labels) & links).none();
      });
      component.insert(component.end(), joined, left.end());
      left.erase(joined, left.end());
    }
  }
  return found;
}

Network Network::part(const Members& members, const Labels& result) const {
  Network piece({}, device);
  Labels numbers(extents.size(), unnumbered);
  for (const Label label : result) {
    numbers[label] = piece.add_label(extents[label]);
  }
  piece.rank = result.size();
  for (const std::size_t member : members) {
    for (Label& label : piece.factors.emplace_back(factors[member]).labels) {
      if (numbers[label] == unnumbered) {
        numbers[label] = piece.add_label(extents[label]);
      }
      label = numbers[label];
    }
  }
  return piece;
}

Label Network::add_label(std::int64_t extent) {
  extents.push_back(extent);
  return static_cast<Label>(extents.size() - 1);
}

void Network::remove(const Members& members, const LabelSet& kept) {
  for (const Label label : labels_in(held_by(members) & ~kept)) {
    extents[label] = 1;
  }
  for (const std::size_t member : members) {
    factors[member].node = nullptr;
  }
  std::erase_if(factors, [](const Factor& factor) { return !factor.node; });
}

void Network::eliminate_deltas() {
  for (std::size_t member = 0; member < factors.size();) {
    if (!factors[member].is_delta()) {
      ++member;
      continue;
    }
    const auto [low, high] = std::ranges::minmax(factors[member].labels);
    for (Factor& factor : factors) {
      std::replace(factor.labels.begin(), factor.labels.end(), high, low);
    }
    if (low != high && !is_summed(high)) {
      factors[member++].labels = {low, high};
      continue;
    }
    if (low != high) {
      extents[high] = 1;
    }
    factors.erase(factors.begin() + member);
  }
}

void Network::put_in_order() {
  Ordering(*this).apply_to(*this);
}

}  // namespace ricci::core::indexed
