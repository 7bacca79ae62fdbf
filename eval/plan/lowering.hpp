#pragma once

#include <span>

#include "eval/context.hpp"
#include "eval/plan/factor.hpp"
#include "eval/plan/network.hpp"

namespace ricci::core {

class Semiring;

/// An unfinished Contract node and the temporary ones under it, as one contraction with its order.
class Contraction {
 public:
  /// With a semiring, the root's sums and products are that one's, and nothing under it is merged.
  Contraction(Context& context, const GraphNode& root, const Semiring* semiring = nullptr);

  /// The same tensor from views, MatMul, Map and Reduce. It is unfinished.
  [[nodiscard]] NodePtr lowered() const;

  /// The same tensor from Contracts of two operands.
  [[nodiscard]] NodePtr paired() const;

  /// Whether the node is an unfinished Contract of known extents, without a diagonal.
  static bool can_order(const GraphNode& node);

  /// Whether anything is summed. If not, it is element-wise work like any other.
  [[nodiscard]] bool sums() const { return sums_; }

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Order& order() const { return order_; }

  /// As they were written.
  [[nodiscard]] std::span<const Factor> factors() const { return {factors_.data(), factors_.size()}; }

 private:
  using Factors = boost::container::small_vector<Factor, 4>;

  /// An operand still to be looked at, or without one the join of the last two products.
  struct Item {
    const NodePtr* operand = nullptr;
    Labels labels;
  };
  using Agenda = boost::container::small_vector<Item, 8>;

  Label new_label(std::int64_t extent);
  void collect_factors();
  void expand(const GraphNode& node, const Labels& result, Agenda& agenda);
  bool merge(const NodePtr& operand, const Labels& labels, Agenda& agenda);
  [[nodiscard]] bool can_merge(const NodePtr& node) const;
  void connect();

  [[nodiscard]] Factor summed_alone(std::size_t index) const;
  using Multiply = Factor(const Factor& left, const Factor& right, const Labels& kept, const Shape& extents);
  [[nodiscard]] NodePtr multiplied(Multiply* multiply) const;

  const GraphNode& root_;
  const Semiring* semiring_;
  Factors factors_;
  Labels result_;
  Network network_;
  Order order_;
  bool sums_ = false;
};

}  // namespace ricci::core
