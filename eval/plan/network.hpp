#pragma once

#include <stop_token>

#include "eval/plan/labels.hpp"

namespace ricci::core {

/// Multiplies two tensors of a Network, and sums over the labels that nothing else has. The product takes the
/// place of the left one.
struct Join {
  std::uint32_t left = 0;
  std::uint32_t right = 0;
  bool operator==(const Join&) const = default;
};

/// The joins that leave one tensor.
using Order = boost::container::small_vector<Join, 4>;

/// All that the order of a contraction depends on. Each tensor's labels are sorted, none has extent 1, and
/// each is shared with another tensor or with the result.
struct Network {
  boost::container::small_vector<Labels, 4> tensors;
  Labels result;
  Shape extents;
  Order written;

  bool operator==(const Network&) const = default;
};

/// A Network part way through its joins.
class JoinedNetwork {
 public:
  explicit JoinedNetwork(const Network& network);

  [[nodiscard]] const Labels& labels(std::uint32_t tensor) const { return tensors_[tensor]; }

  /// The labels that the join's product would have, sorted.
  [[nodiscard]] Labels product_of(Join join) const;

  [[nodiscard]] double multiplications(Join join) const;

  void apply(Join join);

 private:
  [[nodiscard]] Labels shared_by(Join join) const;
  [[nodiscard]] Labels union_of(Join join) const;

  const Shape& extents_;
  decltype(Network::tensors) tensors_;
  boost::container::small_vector<std::uint32_t, 8> holders_;  // Of each label, the result included.
};

double multiplications(const Network& network, const Order& order);

/// The most tensors for which every order is tried.
inline constexpr std::size_t max_searched_tensors = 10;

/// The order with the fewest multiplications that is found promptly, which is the written one unless another
/// beats it. It is the best of all for a few tensors, and for a chain of up to 63 matrices.
Order cheapest_order(const Network& network, const std::stop_token& stop);

}  // namespace ricci::core
