#include "eval/calculus/levels.hpp"

#include <algorithm>

#include "algebra/extent.hpp"
#include "eval/calculus/association.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/rules.hpp"
#include "eval/environment.hpp"
#include "eval/pace.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/factorisation.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

[[noreturn]] void refuse_unknown(const GraphNode& node) {
  if (!node.holds_symbols()) {
    fail(ErrorKind::type, "this needs the elements of {}", describe_unknown(node));
  }
  fail(ErrorKind::type, "this needs numbers, but depends on {}: give it a value with subs",
       describe_unknown(node));
}

/// Gives the nodes of one level their `beneath`.
class Descent {
 public:
  Descent(Context& context, Level level) : context_(context), level_(level), pace_(context) {}

  void run(GraphNode& root) {
    stack_.push_back({&root, 0});
    while (!stack_.empty()) {
      Visit& visit = stack_.back();
      if (visit.next_operand == 0 && may_reassociate(*visit.node)) {
        reassociate(context_, *visit.node);
      }
      const Operands& operands = visit.node->operands();
      if (visit.next_operand < operands.size()) {
        if (const NodePtr& operand = operands[visit.next_operand++]; is_waiting(operand)) {
          stack_.push_back({operand.get(), 0});
        }
      } else if (!revisits_overwritten(operands)) {
        lower(*visit.node);
        stack_.pop_back();
      }
    }
  }

 private:
  struct Visit {
    GraphNode* node;
    std::size_t next_operand;
  };

  [[nodiscard]] bool is_waiting(const NodePtr& node) const {
    return node->level() == level_ && !node->cell().beneath;
  }

  /// A Write under a later operand may have taken an earlier one's elements.
  bool revisits_overwritten(const Operands& operands) {
    const auto lost = std::ranges::find_if(operands, [&](const NodePtr& node) { return is_waiting(node); });
    if (lost == operands.end()) {
      return false;
    }
    (*lost)->cell().read_whole = true;
    stack_.push_back({lost->get(), 0});
    return true;
  }

  void lower(GraphNode& node) {
    pace_.step(steps_per_node);
    NodePtr result = lowered(node);
    if (GraphNode::Cell& cell = result->cell(); !cell.source) {
      cell.source = node.cell().source;
      result->span = node.span;
    }
    bound_pending(context_, result);
    node.cell().beneath = std::move(result);
  }

  NodePtr lowered(const GraphNode& node) {
    if (is_one_of<Variable>(node.primitive())) {
      if (node.operands().empty()) {
        refuse_unknown(node);
      }
      return node.operands().front();
    }
    Reapplication given{context_, node.type(), node.device(), {}};
    for (const NodePtr& operand : node.operands()) {
      given.operands.push_back(operand->level() == level_ ? operand->cell().beneath : operand);
    }
    if (is_update(node.primitive())) {
      release_for_overwriting(*node.operands().front());
    }
    return reapply_in_numbers(node.primitive(), std::move(given));
  }

  /// A run of writes shares one buffer. Should an earlier state be wanted after all, it is made again.
  void release_for_overwriting(GraphNode& target) const {
    if (target.level() == level_ && is_update(target.primitive()) && !target.cell().read_whole) {
      target.cell().beneath.reset();
    }
  }

  static constexpr std::size_t steps_per_node = 16;

  Context& context_;
  Level level_;
  Pace pace_;
  boost::container::small_vector<Visit, 8> stack_;
};

}  // namespace

NodePtr reapply_in_numbers(const Primitive& primitive, Reapplication given) {
  if (const auto* number = std::get_if<Exact>(&primitive)) {
    return make_constant(Scalar::of(nearest_double(*number)).cast(given.type.dtype), given.type.shape,
                         given.device);
  }
  if (is_one_of<Identity>(primitive)) {
    return identities(given.context, given.type, given.device);
  }
  return reapply(primitive, std::move(given));
}

NodePtr make_variable(Level level, const NodePtr& value) {
  if (value->size() == 0) {
    return make_zeros(value->type(), value->device());
  }
  return std::make_shared<GraphNode>(Variable{level}, value->type(), value->device(), Operands{value});
}

NodePtr make_placeholder(Level level, TensorType type, Device device) {
  if (element_count(type.shape) == 0) {
    return make_zeros(type, device);
  }
  return std::make_shared<GraphNode>(Variable{level}, std::move(type), device);
}

NodePtr below(Context& context, NodePtr node, Level level) {
  while (node->level() >= level) {
    if (node->level() == formula_level && node->lacks_value()) {
      refuse_unknown(*node);
    }
    if (!node->cell().beneath) {
      Descent(context, node->level()).run(*node);
    }
    node = NodePtr(node->cell().beneath);
  }
  return node;
}

NodePtr detached(const NodePtr& node) {
  const bool has_derivative = node->traced() && is_inexact(node->dtype());
  return has_derivative && !is_one_of<Detach>(node->primitive()) ? make_node(Detach{}, node->type(), {node})
                                                                 : node;
}

bool can_check(Context& context, const GraphNode& node) {
  if (node.lacks_value() && context.environment().overrides().forbids_unchecked) {
    refuse_unknown(node);
  }
  return !node.lacks_value();
}

std::string describe_unknown(const GraphNode& node) {
  const GraphNode* leaf = &node;
  while (true) {
    const auto next = std::ranges::find_if(leaf->operands(), &GraphNode::lacks_value);
    if (next == leaf->operands().end()) {
      break;
    }
    leaf = next->get();
  }
  if (const auto* symbol = std::get_if<Symbol>(&leaf->primitive())) {
    return fmt::format("the symbol '{:.80}'", symbol->name);
  }
  if (const auto* length = std::get_if<Length>(&leaf->primitive())) {
    return fmt::format("the symbolic extent '{:.80}'", length->extent->text());
  }
  return is_one_of<Variable>(leaf->primitive())
             ? "an argument of which only the shape is known"
             : fmt::format("the symbolic shape {}", to_string(leaf->shape()));
}

NodePtr Site::seen(const NodePtr& node) const {
  return is_symbolic() ? exact_if_whole(node) : below(context_, node, level_);
}

}  // namespace ricci::core
