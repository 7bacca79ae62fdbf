#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "expr/simplify.hpp"
#include "expr/simplify/scalar/phrasing.hpp"

namespace ricci::core::canonical {

/// Turns terms into graph nodes, and equal ones at one shape into one node.
class Writer {
 public:
  /// Is told of the node of each term.
  using Listener = std::function<void(const NodePtr&, Term)>;

  Writer(Terms& terms, Goal goal, Listener listener);

  /// At the shape and on the device of `model`.
  NodePtr operator()(Term root, const GraphNode& model);

  /// Lets the result use `map` again, and write `term` the way round that it was read.
  void notice(const NodePtr& map, Term term);

 private:
  struct Place {
    Shape shape;
    Device device;
    bool operator==(const Place&) const = default;
  };

  struct MapKey {
    Op op;
    DType dtype;
    std::array<const GraphNode*, max_arity> operands;
    bool operator==(const MapKey&) const = default;
  };

  struct Hash {
    std::size_t operator()(const Place& place) const;
    std::size_t operator()(const MapKey& key) const;
  };

  static MapKey key_of(Op op, DType dtype, const Operands& operands);

  // These give null, and leave what they lack in `wanted_`, if an operand has not been written. So a term
  // is composed twice, where a recursion would go as deep as the formula.
  NodePtr node_of(Term term);
  NodePtr compose(Term term);
  NodePtr number(Term term);
  NodePtr sum(Term term);
  NodePtr quotient(const Addend& addend);
  NodePtr fraction(const Quotient& written, bool is_negated);
  NodePtr product(std::span<const Part> factors, bool is_negated);
  NodePtr power(const Part& factor);
  NodePtr map(Op op, Operands operands, DType dtype = DType::float64);
  NodePtr exact(std::string text);

  Terms& terms_;
  Phrasing phrasing_;
  Listener listener_;
  Place place_;
  std::size_t place_id_ = 0;
  std::vector<Term> wanted_;
  boost::unordered_flat_map<Place, std::size_t, Hash> places_;
  boost::unordered_flat_map<std::pair<std::size_t, std::size_t>, NodePtr> nodes_;  ///< By place and term.
  boost::unordered_flat_map<MapKey, NodePtr, Hash> maps_;
};

}  // namespace ricci::core::canonical
