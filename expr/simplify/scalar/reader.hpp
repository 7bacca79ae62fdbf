#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "expr/formula.hpp"
#include "expr/simplify/scalar/term.hpp"

namespace ricci::core::canonical {

/// Turns the Maps of formulas into canonical terms. A chain of sums or of products that nothing else uses
/// becomes a term at its end alone, which keeps the work linear in its length.
class Reader {
 public:
  /// Is told of each Map that becomes a term of its own.
  using Listener = std::function<void(const NodePtr&, Term)>;

  Reader(Terms& terms, std::stop_token stop, Listener listener);

  Term operator()(const NodePtr& root);

  /// Saves reading `node`, which must outlive the reader.
  void remember(const NodePtr& node, Term term);

 private:
  struct Reading {
    Term term;  ///< Null for a link of a chain.
    bool is_used = false;
    bool stands_alone = false;
  };

  Term known(const GraphNode& node) const;
  Term term_of(const NodePtr& node);
  Term leaf(const NodePtr& node);
  Term map(const NodePtr& node);

  /// The terms that the chain under `end` joins, in order, each with -1 if it is subtracted or divides.
  std::vector<Part> links(const NodePtr& end);
  Term product(std::span<const Part> factors);

  Terms& terms_;
  std::stop_token stop_;
  Listener listener_;
  std::vector<NodePtr> roots_;  ///< Keep the addresses below from being used again.
  boost::unordered_flat_map<const GraphNode*, Reading> readings_;
};

}  // namespace ricci::core::canonical
