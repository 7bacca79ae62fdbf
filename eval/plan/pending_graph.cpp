#include "eval/plan/pending_graph.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cmath>

#include "eval/plan/from_files.hpp"
#include "eval/plan/lowering.hpp"

namespace ricci::core {
namespace {

using Kind = Sketch::Kind;

constexpr std::size_t cached_bytes = std::size_t{4} << 20;
constexpr std::int64_t slivers_in_whole = 64;

/// Constants and counts stay what they are once finished: making them again is cheaper than loading them.
Sketch sketch_of(const GraphNode& node) {
  Sketch sketch{.kind = Kind::barrier, .dtype = node.dtype()};
  const Primitive& primitive = node.primitive();
  if (std::holds_alternative<Fill>(primitive)) {
    sketch.kind = Kind::fill;
  } else if (std::holds_alternative<Count>(primitive)) {
    sketch.kind = Kind::count;
  } else if (node.finished() || file_of(node) != nullptr) {
    sketch.kind = Kind::data;
  } else if (const auto* map = std::get_if<Map>(&primitive)) {
    sketch.kind = Kind::map;
    sketch.op = map->op;
    sketch.spills = node.bytes() >= cached_bytes;
  } else if (const auto* reduce = std::get_if<Reduce>(&primitive)) {
    sketch.kind = Kind::reduce;
    sketch.op = reduce->op;
  } else if (const auto* view = std::get_if<View>(&primitive)) {
    sketch.kind = Kind::view;
    sketch.covers = node.size() >= node.operands()[0]->size();
    sketch.sliver = node.size() <= node.operands()[0]->size() / slivers_in_whole;
    sketch.repeats = node.size() > node.operands()[0]->size();  // Windows that overlap.
    for (std::size_t axis = 0; axis < node.rank(); ++axis) {
      sketch.repeats = sketch.repeats || (view->axes[axis].step == 0 && node.shape()[axis] > 1);
    }
  }
  return sketch;
}

std::size_t hash_of(const GraphNode& node, const Sketch& sketch) {
  auto seed = static_cast<std::size_t>(sketch.op);
  const auto mix = [&](auto word) { seed = seed * 0x9E3779B97F4A7C15 + static_cast<std::size_t>(word); };
  std::ranges::for_each(sketch.operands, mix);
  if (sketch.kind == Kind::data && node.finished()) {
    mix(reinterpret_cast<std::uintptr_t>(node.value().data()));
  } else if (const Scalar* value = node.constant()) {
    mix(std::bit_cast<std::size_t>(value->as<double>()));
  } else if (const auto* view = std::get_if<View>(&node.primitive())) {
    std::ranges::for_each(view->starts, mix);
  } else if (const auto* count = std::get_if<Count>(&node.primitive())) {
    mix(count->start);
  }
  return seed;
}

/// In additions.
double work_of(const GraphNode& node, const Sketch& sketch) {
  const auto size = static_cast<double>(node.size());
  if (sketch.kind != Kind::barrier) {
    return size * info(sketch.op).cost;
  }
  const GraphNode& first = *node.operands()[0];
  const auto extent = [&](std::size_t axis) { return static_cast<double>(first.shape()[axis]); };
  // Comparing and moving an element, or a call's own work for each, costs about this many.
  constexpr double handling = 20;
  return std::visit(
      Overloaded{
          [&](const MatMul&) { return size * extent(first.rank() - 1); },
          [&](const Correlate&) {
            return size / static_cast<double>(node.shape()[1]) *
                   static_cast<double>(node.operands()[1]->size());
          },
          [&](const Sort& sort) { return size * handling * std::log2(extent(sort.axis) + 1); },
          [&](const Factorise&) {
            const double side = std::min(extent(first.rank() - 2), extent(first.rank() - 1));
            return (static_cast<double>(first.size()) + size) * handling * side;
          },
          [&](const Scatter&) { return size + handling * static_cast<double>(node.operands()[1]->size()); },
          [&](const auto&) { return size; },
      },
      node.primitive());
}

class Builder {
 public:
  Builder(Context& context, PendingGraph& graph) : context_(context), graph_(graph) {
    constexpr std::size_t usual_size = 16;
    graph_.entries.reserve(usual_size);
    graph_.outline.reserve(usual_size);
  }

  NodeId add(const NodePtr& root) {
    boost::container::small_vector<Frame, 16> stack{{root}};
    while (!stack.empty()) {
      Frame& frame = stack.back();
      const GraphNode& node = *frame.node;
      if (frame.next_operand == 0 && ids_.contains(&node)) {
        stack.pop_back();
      } else if (!node.finished() && std::holds_alternative<Contract>(node.primitive())) {
        if (frame.lowered) {
          add_contract(frame);
          stack.pop_back();
        } else {
          const Contraction contraction(context_, node);
          frame.lowered = contraction.lowered();
          frame.sums = contraction.sums();
          stack.push_back({frame.lowered});
        }
      } else if (frame.next_operand < node.operands().size()) {
        stack.push_back({node.operands()[frame.next_operand++]});
      } else {
        ids_.emplace(&node, merge_or_append(frame.node));
        stack.pop_back();
      }
    }
    return ids_.at(root.get());
  }

  /// Whether something outside the graph holds the node, and so may need it again.
  [[nodiscard]] bool is_held(NodeId id) const {
    return graph_.entries[id].node.use_count() > links_[id].references;
  }

  /// Whether the node ends a contraction that sums. That is stored even if it is a view or a map, or else the
  /// Contract would stay unfinished, and be computed again at its next use.
  [[nodiscard]] bool ends_sum(NodeId id) const { return links_[id].ends_sum; }

 private:
  static constexpr NodeId none = ~NodeId{0};

  struct Links {
    NodeId same_hash = none;
    long references = 1;
    bool ends_sum = false;
  };

  struct Frame {
    NodePtr node;
    std::size_t next_operand = 0;
    NodePtr lowered;  // Of a Contract, as is `sums`.
    bool sums = false;
  };

  void add_contract(const Frame& frame) {
    const NodeId id = ids_.at(frame.lowered.get());
    ids_.emplace(frame.node.get(), id);
    graph_.entries[id].twins.push_back(frame.node);
    links_[id].ends_sum = links_[id].ends_sum || frame.sums;
  }

  NodeId merge_or_append(const NodePtr& node) {
    Sketch sketch = sketch_of(*node);
    int cost = sketch.kind == Kind::map ? info(sketch.op).cost : 0;
    for (const NodePtr& operand : node->operands()) {
      const NodeId id = ids_.at(operand.get());
      const bool again = !sketch.operands.empty() && sketch.operands.back() == id;
      cost += again ? 0 : graph_.outline[id].cost;
      sketch.operands.push_back(id);
      links_[id].references += operand == graph_.entries[id].node ? 1 : 0;
    }
    // What is broadcast is stored, so reading it costs nothing more.
    if (sketch.kind == Kind::map || (sketch.kind == Kind::view && !sketch.repeats)) {
      sketch.cost = static_cast<std::uint8_t>(std::min(cost, 255));
    }

    NodeId& newest = by_hash_.try_emplace(hash_of(*node, sketch), none).first->second;
    for (NodeId id = newest; id != none; id = links_[id].same_hash) {
      if (graph_.outline[id] == sketch && denotes_same(graph_.node(id), *node, sketch.kind)) {
        if (!node->finished()) {
          graph_.entries[id].twins.push_back(node);
        }
        return id;
      }
    }
    links_.push_back({newest});
    newest = static_cast<NodeId>(graph_.entries.size());
    graph_.entries.push_back({node, {}});
    graph_.outline.push_back(std::move(sketch));
    return newest;
  }

  static bool denotes_same(const GraphNode& first, const GraphNode& second, Kind kind) {
    if (kind == Kind::data && (first.finished() || second.finished())) {
      return first.finished() && second.finished() && first.value().storage == second.value().storage &&
             first.value().layout == second.value().layout;
    }
    return first.primitive() == second.primitive() && first.shape() == second.shape() &&
           first.device() == second.device();
  }

  Context& context_;
  PendingGraph& graph_;
  boost::container::small_vector<Links, 16> links_;
  boost::unordered_flat_map<const GraphNode*, NodeId> ids_;
  boost::unordered_flat_map<std::size_t, NodeId> by_hash_;
};

}  // namespace

PendingGraph::PendingGraph(Context& context, std::span<const NodePtr> roots) {
  const MemoryBudget& budget = *context.budget();
  Builder builder(context, *this);
  NodeIds root_ids;
  for (const NodePtr& root : roots) {
    root_ids.push_back(builder.add(root));
  }
  constexpr std::size_t always_affordable = std::size_t{64} << 20;
  constexpr double store_cost = 4;
  const std::size_t affordable = std::min(std::max(always_affordable, budget.live()), budget.room() / 3);
  for (NodeId id = 0; id < outline.size(); ++id) {
    Sketch& sketch = outline[id];
    entries[id].is_held = builder.is_held(id) || !entries[id].twins.empty();
    if (sketch.kind == Kind::map) {
      // Rent or buy: once recomputing a held tensor has cost as much as storing it would, it is stored.
      const double spent = static_cast<double>(node(id).cell().recomputed) * sketch.cost;
      sketch.oversized = node(id).bytes() > affordable;
      sketch.wanted = !sketch.oversized && builder.is_held(id) &&
                      spent >= store_cost * static_cast<double>(node(id).size());
    }
    sketch.wanted = sketch.wanted || builder.ends_sum(id);
  }
  for (const NodeId id : root_ids) {
    outline[id].wanted = true;
  }
}

Layout PendingGraph::through_views(Layout layout, const Access& access) const {
  for (const NodeId id : access.views) {
    layout = layout.viewed(std::get<View>(node(id).primitive()), node(id).shape());
  }
  return layout;
}

double PendingGraph::work() const {
  double total = 0;
  for (NodeId id = 0; id < outline.size(); ++id) {
    total += work_of(node(id), outline[id]);
  }
  return total;
}

void for_each_node(const GraphNode& root, const std::function<void(const GraphNode&)>& visit) {
  boost::unordered_flat_set<const GraphNode*> seen;
  std::vector<const GraphNode*> stack{&root};
  while (!stack.empty()) {
    const GraphNode& node = *stack.back();
    stack.pop_back();
    visit(node);
    for (const NodePtr& operand : node.operands()) {
      if (seen.insert(operand.get()).second) {
        stack.push_back(operand.get());
      }
    }
  }
}

}  // namespace ricci::core
