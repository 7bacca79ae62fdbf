#pragma once

#include "expr/entries.hpp"
#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {

struct Strategy {
  Goal goal = Goal::tidy;
  bool distributes = false;    ///< See Rules.
  bool lists_symbols = false;  ///< A small tensor Symbol counts as a tensor of scalars.
};

/// One walk over a formula from its leaves, which gives each node to the rules, or writes it entry by entry.
class Pass {
 public:
  Pass(const Workshop& workshop, NodeTable& table, ScalarSimplifier& scalar, Strategy strategy);

  /// The table's node for the formula in normal form.
  NodePtr run(const NodePtr& formula);

  [[nodiscard]] bool could_distribute() const { return rules_.could_distribute(); }

  /// Whether a small tensor Symbol was indexed, or met a tensor of scalars.
  [[nodiscard]] bool could_list_symbols() const { return could_list_symbols_; }

 private:
  /// What a tensor is made of. A node has the last of those that its operands have.
  enum class Content : std::uint8_t {
    uniform,  ///< Scalars, broadcasts of them and identity matrices.
    numbers,  ///< Also small constants.
    listed,   ///< Also scalars that were put side by side: it is written entry by entry.
    opaque,
  };

  struct Outcome {
    NodePtr node;
    Content content = Content::uniform;
    bool is_deferred = false;  ///< The node is listed but not yet written out, and is not the table's.

    // How the given node is used.
    std::uint8_t users = 0;       ///< It saturates.
    bool ends_region = false;     ///< By something other than a Map.
    bool ends_operation = false;  ///< By something other than more of the same sum, or of the same product.
  };

  void note_uses(const NodePtr& node);
  void visit(const NodePtr& node);
  Outcome& outcome(const NodePtr& node);
  [[nodiscard]] Content content_of_leaf(const NodePtr& leaf) const;
  Content content_of(const NodePtr& node);
  NodePtr settled(const NodePtr& node);
  NodePtr written_out(const NodePtr& listed);
  NodePtr rewritten(const NodePtr& node, const Outcome& uses);

  const Workshop& workshop_;
  NodeTable& table_;
  Strategy strategy_;
  Rules rules_;
  const GraphNode* being_written_ = nullptr;
  Entries entries_;
  std::int64_t spare_entries_;
  bool could_list_symbols_ = false;
  Charge charge_;
  boost::unordered_flat_map<const GraphNode*, Outcome> outcomes_;
};

}  // namespace ricci::core::indexed
