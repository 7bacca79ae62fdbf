#pragma once

#include <optional>

#include "expr/simplify/scalar.hpp"
#include "expr/simplify/tensor/network.hpp"
#include "expr/simplify/tensor/node_table.hpp"

// The normal form of tensor formulas.
//
// A sum's terms are each a scalar times one Contract, which holds all the products, transposes and sums over
// axes that the term has, in a canonical order. Factors on the same labels are multiplied element-wise.
// Transposes, broadcasts and picks of an index sink to the atoms of element-wise work, so that the scalar
// simplifier sees through them.
namespace ricci::core::indexed {

/// Whether each axis of the source is either taken whole by one axis of the view, or fixed at an index.
bool is_selection(const View& view, const Shape& shape, const Shape& source_shape);

/// Whether the node compares computed elements with an extreme, as `e == max(e)` does. That finds the winner
/// only while both sides round alike, so it is not taken apart.
bool looks_for_extreme(const NodePtr& node);

/// The view of a tensor of that rank at index 0 of the axes that are not `kept`.
View view_along(const AxisSet& kept, std::size_t rank);

/// The view that puts each axis of a tensor at the axis of the result that its label names.
View placing(const Labels& labels, std::size_t rank);

/// Whether a network has the labels to take in the operands of a Contract or a Reduce.
bool fits(const Network& network, const NodePtr& contract);

/// Builds nodes in normal form from nodes that are. All are the table's.
///
/// Each rule looks at a bounded part of the graph and spends steps to match. When steps run out, or rules
/// nest too deeply, nodes are built as they are asked for. So any graph takes time in proportion to the steps
/// granted.
class Rules {
 public:
  /// With `distributes`, products are multiplied out over sums, instead of common factors being taken out.
  Rules(const Workshop& workshop, NodeTable& table, ScalarSimplifier& scalar, bool distributes);

  void grant(std::int64_t steps) { steps_ += steps; }

  /// A long product that is used more than once stays whole inside others.
  void note_reuse(const NodePtr& node);

  /// Whether some product had a sum among its factors, or could otherwise be written out further.
  [[nodiscard]] bool could_distribute() const { return could_distribute_; }

  // term_rules.cpp: the operands of these may be Maps that are not yet simplified.
  NodePtr elementwise(const NodePtr& node);
  NodePtr combination(const NodePtr& sum_or_product);
  NodePtr choice(const NodePtr& where);

  /// A sum of tensors with its common scalar in front, if that is shorter. It is no normal form.
  NodePtr factored(const NodePtr& node);

  // view_rules.cpp
  NodePtr view(const NodePtr& source, const View& how, const Shape& shape);

  // product_rules.cpp
  NodePtr contraction(const NodePtr& contract_or_sum);

  // matrix_rules.cpp
  NodePtr matrix_function(const NodePtr& node);

 private:
  /// Leave to apply a rule, for as long as it lives.
  class Step {
   public:
    explicit Step(Rules& rules);
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { --rules_.depth_; }

    explicit operator bool() const { return is_granted_; }

   private:
    Rules& rules_;
    bool is_granted_;
  };

  /// One of the things that a tree of multiplications, divisions and negations combines.
  struct Multiplicand {
    NodePtr node;
    bool is_divisor = false;
  };

  /// `±size * body`, where `size` has rank 0.
  struct Term {
    bool is_negative = false;
    NodePtr size;
    NodePtr body;
  };

  [[nodiscard]] Facts facts(const NodePtr& node) const { return table_.facts(node); }
  [[nodiscard]] double weight(const NodePtr& node) const { return facts(node).weight; }

  /// Chooses between two forms in the same way whenever it is asked: the shorter, or else the first met.
  [[nodiscard]] bool precedes(const NodePtr& left, const NodePtr& right) const {
    return std::pair(weight(left), facts(left).id) < std::pair(weight(right), facts(right).id);
  }

  // term_rules.cpp
  std::vector<Multiplicand> multiplicands_of(const NodePtr& node, bool& is_negative);
  NodePtr product_of(std::span<const Multiplicand> multiplicands, const Shape& shape, Device device);
  [[nodiscard]] bool is_indexed(const Multiplicand& multiplicand) const;
  Term term_of(const NodePtr& node);
  std::vector<Term> terms_of(const NodePtr& node);
  NodePtr coefficient_of(const Term& term);
  NodePtr scaled(const NodePtr& coefficient, const NodePtr& body);
  NodePtr sum_of(std::span<const Term> terms);
  Term without_content(const NodePtr& sum);
  NodePtr indexed_product(const NodePtr& node);

  // view_rules.cpp
  NodePtr view_of(const NodePtr& source, const View& how, const Shape& shape);
  NodePtr view_of_map(const NodePtr& map, const View& how, const Shape& shape);
  NodePtr view_of_contract(const NodePtr& contract, const View& how, const Shape& shape);
  NodePtr view_of_identity(const NodePtr& identity, const View& how, const Shape& shape);
  NodePtr view_of_concatenation(const NodePtr& whole, const View& how, const Shape& shape);
  NodePtr narrowed(const NodePtr& node, const AxisSet& kept);
  NodePtr transposed(const NodePtr& matrices);
  NodePtr upright(const NodePtr& matrices);
  bool is_symmetric(const NodePtr& node);

  // opening.cpp
  Network network_of(const NodePtr& node);
  void add_factor(Network& network, const NodePtr& node, Labels labels);
  void add_operands(Network& network, const NodePtr& contract, const Labels& labels, bool opens_them);
  void open(Network& network, const NodePtr& node, const Labels& labels);
  void open_view(Network& network, const NodePtr& view, const Labels& labels);
  void open_map(Network& network, const NodePtr& map, const Labels& labels);
  bool open_all(Network& network, std::span<const Multiplicand> parts, bool is_negative,
                const Labels& labels);
  void open_term(Network& network, const Term& term, const Labels& labels);
  bool open_sparse(Network& network, const NodePtr& node, const Labels& labels);
  bool make_room(Network& network, std::size_t factors) const;

  // product_rules.cpp
  NodePtr product(Network network);
  NodePtr built(Network network);
  NodePtr contract_of(Network network);
  void pick(Network& network, Label summed, std::int64_t start, std::optional<Label> along,
            std::int64_t step);
  bool apply_slice_of_identity(Network& network);
  bool tie_up_unit_axis(Network& network);
  bool merge_parallel(Network& network, const LabelSet& shared);
  void merge_parallel(Network& network);
  void split_off_scalars(Network& network);

  // sum_rules.cpp
  enum class Distribution : std::uint8_t { never, if_shorter, always };
  Distribution distribution_over(const Network& network, std::size_t member);
  NodePtr distributed(const Network& network, std::size_t member);
  NodePtr collected(const NodePtr& sum);

  // matrix_rules.cpp
  NodePtr applied(MatrixFunction::Kind kind, const NodePtr& matrices);
  NodePtr inverse(const NodePtr& matrices);
  NodePtr determinant(const NodePtr& matrices);
  bool open_solution(Network& network, const NodePtr& node, const Labels& labels);
  bool cancel_inverse(Network& network, std::size_t member, std::size_t side);
  bool cancel_inverse(Network& network);

  const Workshop& workshop_;
  NodeTable& table_;
  ScalarSimplifier& scalar_;
  bool distributes_;
  bool could_distribute_ = false;
  std::int64_t steps_ = 0;
  int depth_ = 0;
  boost::unordered_flat_set<const GraphNode*> reused_;
  boost::unordered_flat_map<const GraphNode*, NodePtr> views_;
  boost::unordered_flat_map<const GraphNode*, NodePtr> products_;
};

}  // namespace ricci::core::indexed
