// Reverse mode: one pass from the outputs down, which hands each node's cotangent to its operands.
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "algebra/extent.hpp"
#include "eval/calculus/contraction_rules.hpp"
#include "eval/calculus/cotangent.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/calculus/partials.hpp"
#include "eval/calculus/sweep.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// These are not linear, or else the sweep transposes them itself, with their masks and parts.
NodePtr pull_back(const OneOf<Sort, FactorOf, View, Reshape, Concatenate, Write> auto& /*how*/,
                  const Site& site, std::size_t operand, const NodePtr& cotangent) {
  return transposed_push(site, operand, cotangent);
}

NodePtr pull_back(const OneOf<Data, Fill, Count, Symbol, Exact, Length, Identity, Variable, Detach,
                              Factorise> auto& /*how*/,
                  const Site& /*site*/, std::size_t /*operand*/, const NodePtr& /*cotangent*/) {
  return nullptr;
}

NodePtr pull_back(const Transfer& /*how*/, const Site& site, std::size_t /*operand*/,
                  const NodePtr& cotangent) {
  return to_device(site.context(), cotangent, site.node().operands()[0]->device());
}

NodePtr pull_back(const MatMul& /*how*/, const Site& site, std::size_t operand, const NodePtr& cotangent) {
  const NodePtr other = make_swap(site.operand(1 - operand), cotangent->rank() - 2, cotangent->rank() - 1);
  return operand == 0 ? make_matmul(cotangent, other) : make_matmul(other, cotangent);
}

class ReverseSweep {
 public:
  ReverseSweep(Context& context, const Dependence& of) : context_(context), of_(of) {}

  std::vector<NodePtr> run(Nodes cotangents) {
    const std::vector<NodePtr> order = active_nodes();
    for (std::size_t index = 0; index < cotangents.size(); ++index) {
      if (cotangents[index]) {
        give(of_.outputs[index], {cotangents[index]});
      }
    }
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      context_.poll();
      if (Masked cotangent = take(**node); cotangent.value) {
        pull(Site(context_, *node, of_.level), std::move(cotangent));
      }
    }
    std::vector<NodePtr> results;
    for (const NodePtr& input : of_.inputs) {
      results.push_back(take(*input).cleared(context_));
    }
    return results;
  }

 private:
  /// Those through which the inputs can change the outputs, but for the inputs themselves.
  std::vector<NodePtr> active_nodes() {
    for (const NodePtr& input : of_.inputs) {
      active_.insert(input.get());
    }
    std::vector<NodePtr> order;
    for (NodePtr& node : sweep_order(context_, of_.outputs, of_.level)) {
      if (is_inexact(node->dtype()) && !is_one_of<Detach, Factorise>(node->primitive()) &&
          std::ranges::any_of(node->operands(), [&](const NodePtr& operand) { return is_active(operand); })) {
        active_.insert(node.get());
        order.push_back(std::move(node));
      }
    }
    return order;
  }

  [[nodiscard]] bool is_active(const NodePtr& node) const { return active_.contains(node.get()); }

  void give(const NodePtr& node, Masked cotangent) {
    if (cotangent.value && is_active(node)) {
      waiting_[node.get()].add(context_, std::move(cotangent));
    }
  }

  Masked take(const GraphNode& node) {
    const auto found = waiting_.find(&node);
    if (found == waiting_.end()) {
      return {};
    }
    Masked cotangent = found->second.take(context_, node);
    waiting_.erase(found);
    return cotangent;
  }

  void pull(const Site& site, Masked cotangent) {
    const GraphNode& node = site.node();
    const NodePtr& first = node.operands().front();
    std::visit(
        Overloaded{
            [&](const Map& how) { pull_map(how, site, cotangent); },
            [&](const View& how) { waiting_[first.get()].add_through(context_, *first, how, cotangent); },
            [&](const Reshape&) { pull_reshape(first, cotangent); },
            [&](const Concatenate& how) { pull_parts(how, node, cotangent.cleared(context_)); },
            [&](const Write& how) {
              NodePtr owned = std::exchange(cotangent, {}).cleared(context_);
              pull_write(how, node, std::move(owned));
            },
            [&](const auto&) { pull_by_rule(site, cotangent.cleared(context_), nullptr); },
        },
        node.primitive());
  }

  void pull_by_rule(const Site& site, const NodePtr& cotangent, const NodePtr& mask) {
    const Operands& operands = site.node().operands();
    for (std::size_t index = 0; index < operands.size(); ++index) {
      if (is_active(operands[index])) {
        give(operands[index], {pull_back(site, index, cotangent), mask, !mask});
      }
    }
  }

  void pull_map(const Map& how, const Site& site, const Masked& cotangent) {
    if (how.op != Op::where) {
      return pull_by_rule(site, cotangent.value, cotangent.mask);
    }
    for (const std::size_t branch : {1, 2}) {
      if (const NodePtr& operand = site.node().operands()[branch]; is_active(operand)) {
        NodePtr taken = branch == 1 ? site.operand(0) : compute(context_, Op::invert, {site.operand(0)});
        if (cotangent.mask) {
          taken = compute(context_, Op::bitwise_and, {cotangent.mask, taken});
        }
        give(operand, {cotangent.value, taken, false});
      }
    }
  }

  void pull_reshape(const NodePtr& source, const Masked& cotangent) {
    if (cotangent.mask && is_one_of<Map, View>(source->primitive())) {
      give(source, {make_reshape(cotangent.cleared(context_), source->shape()),
                    make_reshape(cotangent.mask, source->shape())});
    } else {
      give(source, {make_reshape(cotangent.cleared(context_), source->shape())});
    }
  }

  void pull_parts(const Concatenate& how, const GraphNode& node, const NodePtr& cotangent) {
    std::int64_t start = 0;
    for (const NodePtr& part : node.operands()) {
      const std::int64_t extent = part->shape()[how.axis];
      if (is_active(part) && part->size() != 0) {
        give(part, {narrowed(cotangent, how.axis, start, extent)});
      }
      start = extent_sum(start, extent);
    }
  }

  /// The cotangent passes down a run of writes in one buffer.
  void pull_write(const Write& how, const GraphNode& node, NodePtr cotangent) {
    const NodePtr& target = node.operands()[0];
    const NodePtr& value = node.operands()[1];
    if (is_active(value)) {
      give(value, {read_part(context_, cotangent, how.view, value->shape())});
    }
    if (is_active(target)) {
      write_part(context_, cotangent, how.view, make_zeros(value->type(), value->device()));
      give(target, {std::move(cotangent)});
    }
  }

  Context& context_;
  const Dependence& of_;
  boost::unordered_flat_set<const GraphNode*> active_;
  boost::unordered_flat_map<const GraphNode*, Cotangent> waiting_;
};

}  // namespace

NodePtr pull_back(const Site& site, std::size_t operand, const NodePtr& cotangent) {
  return std::visit([&](const auto& how) { return pull_back(how, site, operand, cotangent); },
                    site.node().primitive());
}

NodePtr transposed_push(const Site& site, std::size_t operand, const NodePtr& cotangent) {
  const Level level = site.context().environment().new_level();
  const GraphNode& model = *site.node().operands()[operand];
  std::vector<NodePtr> tangents(site.node().operands().size());
  tangents[operand] = make_placeholder(level, model.type(), model.device());
  const NodePtr pushed = push_forward(site, tangents);
  if (!pushed) {
    return nullptr;
  }
  return reverse_mode(site.context(), {level, {&tangents[operand], 1}, {&pushed, 1}}, {&cotangent, 1})
      .front();
}

std::vector<NodePtr> reverse_mode(Context& context, const Dependence& of, Nodes cotangents) {
  return ReverseSweep(context, of).run(cotangents);
}

}  // namespace ricci::core
