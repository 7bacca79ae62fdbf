// Finds the order of a contraction.
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <queue>

#include "algebra/error.hpp"
#include "eval/plan/network.hpp"

namespace ricci::core {
namespace {

/// Dynamic programming over the subsets of a few tensors, or over the runs of neighbours among more.
class SubsetSearch {
 public:
  static constexpr std::size_t max_tensors = 63;

  SubsetSearch(const Network& network, const std::stop_token& stop)
      : network_(network), stop_(stop), holders_(network.extents.size()) {
    for (std::size_t tensor = 0; tensor < network.tensors.size(); ++tensor) {
      for (const Label label : network.tensors[tensor]) {
        holders_[label] |= only(tensor);
      }
    }
    for (const Label label : network.result) {
      holders_[label] |= only(max_tensors);
    }
  }

  Order order() {
    Order joins;
    append_joins(only(network_.tensors.size()) - 1, joins);
    return joins;
  }

 private:
  /// A bit for each tensor, and the last for the result.
  using Subset = std::uint64_t;

  struct Split {
    double multiplications = 0;
    Subset left = 0;
  };

  static Subset only(std::size_t tensor) { return Subset{1} << tensor; }

  /// Of joining the products of two subsets, which no longer have the labels that they alone held.
  [[nodiscard]] double multiplications(Subset left, Subset right) const {
    double count = 1;
    for (std::size_t label = 0; label < holders_.size(); ++label) {
      const Subset holders = holders_[label];
      if ((holders & (left | right)) != 0 && (holders & ~left) != 0 && (holders & ~right) != 0) {
        count *= static_cast<double>(network_.extents[label]);
      }
    }
    return count;
  }

  /// Of equal splits, the one that joins the last tensors last.
  Split best_split(Subset subset) {
    if (std::has_single_bit(subset)) {
      return {};
    }
    if (const auto known = best_.find(subset); known != best_.end()) {
      return known->second;
    }
    throw_if_stopped(stop_);
    const bool tries_all = network_.tensors.size() <= max_searched_tensors;
    const Subset but_last = subset ^ std::bit_floor(subset);
    Split best;
    for (Subset left = but_last; left != 0; left = (tries_all ? left - 1 : left >> 1) & but_last) {
      const Subset right = subset ^ left;
      double count = best_split(left).multiplications + best_split(right).multiplications;
      if (best.left == 0 || count < best.multiplications) {
        count += multiplications(left, right);
        best = best.left == 0 || count < best.multiplications ? Split{count, left} : best;
      }
    }
    return best_[subset] = best;
  }

  /// Gives the place of the subset's product.
  std::uint32_t append_joins(Subset subset, Order& joins) {
    if (std::has_single_bit(subset)) {
      return std::countr_zero(subset);
    }
    const Subset left = best_split(subset).left;
    const Join join{append_joins(left, joins), append_joins(subset ^ left, joins)};
    joins.push_back(join);
    return join.left;
  }

  const Network& network_;
  const std::stop_token& stop_;
  std::vector<Subset> holders_;
  boost::unordered_flat_map<Subset, Split> best_;
};

/// Always joins the pair that looks best of those that share a label, and then the smallest that are left.
class GreedySearch {
 public:
  enum class Aim : std::uint8_t { free_most_memory, multiply_least };

  GreedySearch(const Network& network, Aim aim, const std::stop_token& stop)
      : network_(network),
        aim_(aim),
        stop_(stop),
        joined_(network),
        holders_(network.extents.size()),
        versions_(network.tensors.size()) {}

  Order order() && {
    for (std::uint32_t tensor = 0; tensor < versions_.size(); ++tensor) {
      enter(tensor);
    }
    while (!candidates_.empty()) {
      const Candidate best = candidates_.top();
      candidates_.pop();
      if (best.versions == versions_of(best.join)) {
        leave(best.join.left);
        leave(best.join.right);
        apply(best.join);
        enter(best.join.left);
      }
    }
    join_unconnected();
    return std::move(joins_);
  }

 private:
  // A label that every tensor has would otherwise make a candidate of every pair.
  static constexpr std::size_t max_partners = 16;
  static constexpr std::uint32_t gone = ~std::uint32_t{0};

  struct Candidate {
    std::pair<double, double> score;
    Join join;
    std::pair<std::uint32_t, std::uint32_t> versions;

    /// Whether it is worse.
    bool operator<(const Candidate& other) const {
      return std::tie(score, join.left, join.right) >
             std::tie(other.score, other.join.left, other.join.right);
    }
  };

  [[nodiscard]] std::pair<std::uint32_t, std::uint32_t> versions_of(Join join) const {
    return {versions_[join.left], versions_[join.right]};
  }

  [[nodiscard]] double size(std::uint32_t tensor) const {
    return size_of(joined_.labels(tensor), network_.extents);
  }

  void propose(Join join) {
    const double growth =
        size_of(joined_.product_of(join), network_.extents) - size(join.left) - size(join.right);
    const double work = joined_.multiplications(join);
    const auto score = aim_ == Aim::free_most_memory ? std::pair(growth, work) : std::pair(work, growth);
    candidates_.push({score, join, versions_of(join)});
  }

  void enter(std::uint32_t tensor) {
    throw_if_stopped(stop_);
    std::vector<std::uint32_t> partners;
    for (const Label label : joined_.labels(tensor)) {
      std::vector<std::uint32_t>& holders = holders_[label];
      partners.insert(partners.end(), holders.end() - std::min(holders.size(), max_partners), holders.end());
      holders.push_back(tensor);
    }
    std::ranges::sort(partners);
    partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
    for (const std::uint32_t partner : partners) {
      propose({std::min(tensor, partner), std::max(tensor, partner)});
    }
  }

  void leave(std::uint32_t tensor) {
    for (const Label label : joined_.labels(tensor)) {
      std::erase(holders_[label], tensor);
    }
  }

  void apply(Join join) {
    joined_.apply(join);
    joins_.push_back(join);
    ++versions_[join.left];
    versions_[join.right] = gone;
  }

  void join_unconnected() {
    std::vector<std::uint32_t> rest;
    for (std::uint32_t tensor = 0; tensor < versions_.size(); ++tensor) {
      if (versions_[tensor] != gone) {
        rest.push_back(tensor);
      }
    }
    std::ranges::stable_sort(rest, {}, [this](std::uint32_t tensor) { return size(tensor); });
    for (std::size_t next = 1; next < rest.size(); ++next) {
      apply({rest.front(), rest[next]});
    }
  }

  const Network& network_;
  Aim aim_;
  const std::stop_token& stop_;
  JoinedNetwork joined_;
  std::vector<std::vector<std::uint32_t>> holders_;  // Of each label, the newest last.
  std::vector<std::uint32_t> versions_;              // Of each tensor: a join makes its candidates stale.
  std::priority_queue<Candidate> candidates_;
  Order joins_;
};

}  // namespace

Order cheapest_order(const Network& network, const std::stop_token& stop) {
  Order best = network.written;
  double fewest = multiplications(network, best);
  const auto consider = [&](Order order) {
    if (const double count = multiplications(network, order); count < fewest) {
      fewest = count;
      best = std::move(order);
    }
  };
  if (network.tensors.size() <= SubsetSearch::max_tensors) {
    consider(SubsetSearch(network, stop).order());
  }
  if (network.tensors.size() > max_searched_tensors) {
    consider(GreedySearch(network, GreedySearch::Aim::free_most_memory, stop).order());
    consider(GreedySearch(network, GreedySearch::Aim::multiply_least, stop).order());
  }
  return best;
}

}  // namespace ricci::core
