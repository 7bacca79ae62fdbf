#include "eval/calculus/association.hpp"

#include "eval/plan/lowering.hpp"

namespace ricci::core {

bool may_reassociate(const GraphNode& node) {
  if (!Contraction::can_order(node) || node.level() <= formula_level || node.cell().beneath) {
    return false;
  }
  const auto is_product = [](const NodePtr& operand) {
    const bool is_view = is_one_of<View>(operand->primitive()) && !operand->finished();
    return Contraction::can_order(is_view ? *operand->operands()[0] : *operand);
  };
  return node.operands().size() > 2 || std::ranges::any_of(node.operands(), is_product);
}

void reassociate(Context& context, GraphNode& node) {
  const Contraction chain(context, node);
  if (node.operands().size() > 2 || chain.order() != chain.network().written) {
    node.restate_as(chain.paired());
  }
}

}  // namespace ricci::core
