#pragma once

#include <span>
#include <vector>

#include "expr/graph.hpp"

// Products in index notation. What stands here only moves labels about; it builds no node.
namespace ricci::core::indexed {

using Label = Labels::value_type;

inline constexpr std::size_t max_labels = 128;
using LabelSet = std::bitset<max_labels>;

LabelSet set_of(const Labels& labels);
Labels labels_in(const LabelSet& set);

/// 0, 1, … below `count`.
Labels first_labels(std::size_t count);

struct Factor {
  NodePtr node;
  Labels labels;
  std::uint32_t id = 0;       ///< The node's, which orders factors.
  bool is_symmetric = false;  ///< It is a matrix whose two labels may change places.

  [[nodiscard]] bool is_delta() const { return std::holds_alternative<Identity>(node->primitive()); }
  [[nodiscard]] bool holds(Label label) const { return std::ranges::count(labels, label) != 0; }
};

/// Positions in a network's factors.
using Members = std::vector<std::size_t>;

/// The product of scalars and factors. The labels below `rank` are the result's axes, in order, and the
/// others are summed over. A label that no factor holds is a broadcast, or else multiplies by its extent.
struct Network {
  Network(const Shape& shape, Device where) : rank(shape.size()), device(where), extents(shape) {}

  std::size_t rank;
  Device device;
  Shape extents;  ///< By label.
  std::vector<Factor> factors;
  std::vector<NodePtr> scalars;
  std::size_t openings = 0;  ///< How many factors have come from opening others.

  [[nodiscard]] Shape shape() const { return {extents.begin(), extents.begin() + rank}; }
  [[nodiscard]] bool is_summed(Label label) const { return label >= rank; }
  [[nodiscard]] LabelSet free_labels() const { return set_of(first_labels(rank)); }
  [[nodiscard]] LabelSet held_by(const Members& members) const;
  [[nodiscard]] Members all() const;
  [[nodiscard]] Members all_but(const Members& members) const;

  /// The axes that have the label, of the factors and of the result.
  [[nodiscard]] std::size_t incidence(Label label) const;

  /// The sets of factors that labels outside `cut` join.
  [[nodiscard]] std::vector<Members> components(const LabelSet& cut = {}) const;

  /// The product of some factors, with the axes `result`, summed over their other labels.
  [[nodiscard]] Network part(const Members& members, const Labels& result) const;

  Label add_label(std::int64_t extent);

  /// Takes factors out, and with them the sums over those of their labels that are not `kept`.
  void remove(const Members& members, const LabelSet& kept);

  /// Sums each Identity away that has a summed label. One between two axes of the result stays, and the other
  /// factors use the first of those.
  void eliminate_deltas();

  /// Orders the factors and numbers the summed labels, in the same way for equal products. A chain of
  /// matrices runs from the first axis. Summed labels that no factor holds are dropped.
  void put_in_order();
};

}  // namespace ricci::core::indexed
