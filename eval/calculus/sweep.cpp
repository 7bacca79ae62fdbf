#include "eval/calculus/sweep.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "eval/calculus/association.hpp"
#include "eval/plan/force.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

bool reads_write(const GraphNode& node) {
  return is_one_of<View>(node.primitive()) && is_update(node.operands()[0]->primitive());
}

bool is_swept(const GraphNode& node, Level level) {
  return level == formula_level ? is_formula(node) : node.level() == level;
}

std::vector<NodePtr> swept_nodes(Context& context, Nodes roots, Level level) {
  constexpr std::size_t quick_nodes = 1000;
  std::vector<NodePtr> order = operands_first(
      roots, [&](const GraphNode& node) { return is_swept(node, level); }, context.stop());
  if (order.size() > quick_nodes) {
    context.expect_wait();
  }
  return order;
}

/// As `swept_nodes`, once chains of products are in their cheapest order.
std::vector<NodePtr> ordered_nodes(Context& context, Nodes roots, Level level) {
  std::vector<NodePtr> order = swept_nodes(context, roots, level);
  std::vector<std::weak_ptr<GraphNode>> chains;
  std::copy_if(order.rbegin(), order.rend(), std::back_inserter(chains),
               [](const NodePtr& node) { return may_reassociate(*node); });
  if (chains.empty()) {
    return order;
  }
  order.clear();  // Only a product that nothing else holds is merged.
  for (const std::weak_ptr<GraphNode>& chain : chains) {
    if (const NodePtr node = chain.lock()) {
      reassociate(context, *node);
    }
  }
  return swept_nodes(context, roots, level);
}

}  // namespace

std::vector<NodePtr> sweep_order(Context& context, Nodes roots, Level level) {
  std::vector<NodePtr> order = ordered_nodes(context, roots, level);
  const auto moves = [&](const NodePtr& node) {
    return reads_write(*node) && is_swept(*node->operands()[0], level);
  };
  boost::unordered_flat_map<const GraphNode*, Operands> readers;
  for (const NodePtr& node : order) {
    if (moves(node)) {
      readers[node->operands()[0].get()].push_back(node);
    }
  }
  if (readers.empty()) {
    return order;
  }
  std::vector<NodePtr> arranged;
  arranged.reserve(order.size());
  for (const NodePtr& node : order) {
    if (!moves(node)) {
      arranged.push_back(node);
    }
    if (const auto found = readers.find(node.get()); found != readers.end()) {
      arranged.insert(arranged.end(), found->second.begin(), found->second.end());
    }
  }
  return arranged;
}

std::vector<NodePtr> map_graph(Context& context, Nodes roots, Level level, const Imager& image_of) {
  struct Entry {
    NodePtr image;
    std::size_t uses = 0;
  };
  const std::vector<NodePtr> order = sweep_order(context, roots, level);
  boost::unordered_flat_map<const GraphNode*, Entry> entries;
  entries.reserve(order.size());
  const auto count = [&](const NodePtr& used) {
    if (is_swept(*used, level)) {
      ++entries[used.get()].uses;
    }
  };
  const auto take = [&](const NodePtr& used) -> NodePtr {
    if (!is_swept(*used, level)) {
      return nullptr;
    }
    Entry& entry = entries.at(used.get());
    return --entry.uses == 0 ? std::move(entry.image) : entry.image;
  };
  std::ranges::for_each(roots, count);
  for (const NodePtr& node : order) {
    std::ranges::for_each(node->operands(), count);
  }
  for (const NodePtr& node : order) {
    context.poll();
    Operands images;
    std::ranges::transform(node->operands(), std::back_inserter(images), take);
    NodePtr image = image_of(node, images);
    images.clear();
    if (image) {
      bound_pending(context, image);
    }
    entries.at(node.get()).image = std::move(image);
  }
  std::vector<NodePtr> results;
  std::ranges::transform(roots, std::back_inserter(results), take);
  return results;
}

}  // namespace ricci::core
