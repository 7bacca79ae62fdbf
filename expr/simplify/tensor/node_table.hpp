#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "expr/formula.hpp"

namespace ricci::core::indexed {

/// The node's primitive, if it is of that kind and the node is no constant.
template <class Kind>
const Kind* as(const NodePtr& node) {
  return is_formula(*node) ? std::get_if<Kind>(&node->primitive()) : nullptr;
}

template <class... Ops>
bool is_map(const NodePtr& node, Ops... ops) {
  const auto* map = as<Map>(node);
  return map != nullptr && ((map->op == ops) || ...);
}

/// What rules ask about a node without walking it.
struct Facts {
  std::uint32_t id = 0;      ///< The order in which nodes were met, which every run repeats.
  std::uint32_t region = 1;  ///< The Maps at its top and their atoms, counted as a tree. It saturates.
  double weight = 1;         ///< Roughly, the length of its text with nothing shared.
  AxisSet varies;            ///< The axes along which it is not a broadcast.
  bool is_zero = false;
  bool has_structure = false;  ///< Among those atoms is a View, a Contract or an Identity, above rank 0.
  bool has_delta = false;      ///< An Identity is a factor of one of its terms.
};

/// Holds one node for each formula, so that equal formulas have one address. Small constants are equal if
/// their numbers are, and one that is uniform or a multiple of the identity is written as that.
class NodeTable {
 public:
  explicit NodeTable(const Workshop& workshop);

  /// The table's node for any other.
  NodePtr intern(const NodePtr& node);

  NodePtr map(Op op, Operands operands);
  NodePtr whole(std::int64_t value, Shape shape, Device device);

  /// Of one of the table's nodes.
  [[nodiscard]] Facts facts(const NodePtr& node) const { return facts_.at(node.get()); }

  /// Whether the node is the table's, and a View that only broadcasts one element.
  [[nodiscard]] bool is_one_element(const GraphNode& node) const;

  /// Whether the node is the same everywhere along some axis.
  [[nodiscard]] bool is_broadcast(const NodePtr& node) const {
    return facts(node).varies.count() < node->rank();
  }

 private:
  struct Hash {
    std::size_t operator()(const NodePtr& node) const;
  };
  struct Equal {
    bool operator()(const NodePtr& left, const NodePtr& right) const;
  };

  struct Twins {
    NodePtr given;  ///< Held so that no other node takes its address.
    NodePtr interned;
  };

  /// Null unless the node has been interned.
  [[nodiscard]] NodePtr known(const NodePtr& node) const;

  NodePtr intern_over_known(const NodePtr& node);
  NodePtr intern_constant(const NodePtr& node);
  NodePtr intern_numbers(const NodePtr& node);
  NodePtr insert(const NodePtr& node);
  void record(const NodePtr& node);
  void describe(const NodePtr& node, Facts& facts) const;

  const Workshop& workshop_;
  Charge charge_;
  boost::unordered_flat_set<NodePtr, Hash, Equal> structures_;
  boost::unordered_flat_map<std::string, NodePtr> numbers_;
  boost::unordered_flat_map<const GraphNode*, Twins> twins_;
  boost::unordered_flat_map<const GraphNode*, Facts> facts_;
};

}  // namespace ricci::core::indexed
