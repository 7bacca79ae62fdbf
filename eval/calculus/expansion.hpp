#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>

#include "eval/calculus/coefficients.hpp"
#include "eval/calculus/rules.hpp"

namespace ricci::core {

/// The Laurent series of formulas in one scalar symbol, about one point.
///
/// Each node has a series, whose terms are worked out only when another needs them. So a quotient can look as
/// far as it must for its divisor's first term. A function's series is the integral of that of its
/// derivative, which may use the function's earlier terms: `tan' = 1 + tan^2`.
class Expansion {
 public:
  Expansion(Context& context, const Workshop& workshop, NodePtr symbol, const NodePtr& point);

  /// Those of the degrees below `count`, where null stands for zero. Fails unless they are a Taylor series.
  std::vector<NodePtr> coefficients(const NodePtr& formula, std::int64_t count);

 private:
  /// How the terms follow from those of the operands.
  enum class Rule : std::uint8_t { undecided, given, copy, linear, product, quotient, integral, derivative };

  struct Series {
    NodePtr node;
    std::vector<Series*> operands;
    Rule rule = Rule::undecided;
    bool is_constant = false;
    bool is_in_slope =
        false;             ///< Part of a function's derivative, where a divisor of zero is a branch point.
    bool is_copy = false;  ///< Of its one operand now, which is the node written another way.
    bool is_waiting = false;

    std::int64_t lowest = 0;  ///< The degree of the first term. Below 0, that term is not zero.
    std::vector<NodePtr> terms;

    /// The terms from degree 0 up to this one are zero.
    std::int64_t searched = 0;

    Series* helper = nullptr;  ///< The derivative of an integral, or the difference that is compared.

    [[nodiscard]] std::int64_t next_degree() const { return lowest + std::ssize(terms); }
    [[nodiscard]] bool knows(std::int64_t degree) const;

    /// A known one.
    [[nodiscard]] NodePtr term(std::int64_t degree) const;
  };

  /// How far to look for a term that is not zero. A series may have none.
  static constexpr std::int64_t farthest_leading_degree = 200;

  /// The first term that is not zero. Its coefficient is null if there is none within reach.
  struct Leading {
    std::int64_t degree = 0;
    NodePtr coefficient;
  };

  struct Demand {
    Series* series;
    std::int64_t degree;
  };

  Series& add(Series series);
  Series& series_of(const NodePtr& formula, bool is_in_slope = false);
  Series& series_of_node(const NodePtr& node, bool is_in_slope);

  // A step that lacks a term asks for it, gives up, and is tried again once it is there. So nothing recurses.

  /// Whether the terms up to that degree are known. If not, they are asked for.
  bool has(Series& series, std::int64_t degree);
  bool operands_have(Series& series, std::int64_t degree);
  std::optional<Leading> leading(Series& series);

  // expansion.cpp: the terms.
  void extend(Series& series);
  std::optional<NodePtr> next_term(Series& series);
  std::optional<NodePtr> linear_term(Series& series);
  std::optional<NodePtr> product_term(Series& series);
  std::optional<NodePtr> quotient_term(Series& series);
  std::optional<NodePtr> integral_term(Series& series);
  void add_products(const Series& series, Operands& factors, std::int64_t degree, NodePtr& total);
  NodePtr applied(const NodePtr& node, Operands terms);
  NodePtr slope_of(const Series& series);

  // expansion_rules.cpp: which rule a node has, and whether it has a series at all.
  void decide(Series& series);
  void decide_map(Series& series, Op op);
  void decide_quotient(Series& series);
  void decide_power(Series& series, const NodePtr& exponent);
  void decide_comparison(Series& series, Op op);
  void decide_rounding(Series& series, Op op);
  void decide_function(Series& series);
  void start(Series& series, Rule rule);
  void copy(Series& series, const NodePtr& equal);
  static void give(Series& series, NodePtr value);

  Context& context_;
  NodePtr symbol_;
  NodePtr offset_;  // Stands for the symbol less the point.
  Coefficients coefficients_;
  Charge charge_;
  std::deque<Series> all_;
  boost::unordered_flat_map<NodePtr, Series*> by_node_;
  std::multimap<std::vector<Series*>, Series*> by_operands_;
  std::optional<Demand> demand_;
};

/// Fails: the formula has no Taylor series because of `what`.
[[noreturn]] void refuse_series(std::string_view what);

}  // namespace ricci::core
