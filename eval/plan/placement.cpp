#include "eval/plan/placement.hpp"

#include "algebra/array_algebra.hpp"
#include "eval/environment.hpp"

namespace ricci::core {
namespace {

// Smaller parts are copied within the cache.
constexpr std::size_t worthwhile_bytes = std::size_t{64} << 10;

}  // namespace

Placement::Placement(Context& context, const PendingGraph& graph, const Plan& plan)
    : context_(context), graph_(graph) {
  for (const Step& step : plan) {
    if (const GraphNode& node = graph.node(step.node); is_one_of<Concatenate>(node.primitive())) {
      add_parts(step.node);
    }
  }
}

void Placement::add_parts(NodeId whole) {
  const Operands& parts = graph_.node(whole).operands();
  std::int64_t start = 0;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const NodeId id = graph_.outline[whole].operands[index];
    const PendingGraph::Entry& entry = graph_.entries[id];
    const bool has_one_user =
        entry.node == parts[index] && entry.node.use_count() == 2 && entry.twins.empty();
    if (has_one_user && entry.node->bytes() >= worthwhile_bytes && !entry.node->finished() &&
        is_one_of<Map, Concatenate>(entry.node->primitive())) {
      places_.emplace(id, Place{whole, start});
    }
    start += parts[index]->shape()[axis_of(whole)];
  }
}

std::size_t Placement::axis_of(NodeId whole) const {
  return std::get<Concatenate>(graph_.node(whole).primitive()).axis;
}

Array Placement::part_of(NodeId whole, std::int64_t start, const Shape& shape) {
  if (!begun_.contains(whole)) {
    Array output = output_of(whole);
    begun_.emplace(whole, std::move(output));
  }
  Array part = begun_.at(whole);
  part.layout.offset += start * part.layout.strides[axis_of(whole)];
  part.layout.shape = shape;
  return part;
}

Array Placement::output_of(NodeId id) {
  const GraphNode& node = graph_.node(id);
  if (const auto target = reserved_.find(id); target != reserved_.end()) {
    return target->second;
  }
  if (const auto place = places_.find(id); place != places_.end()) {
    return part_of(place->second.whole, place->second.start, node.shape());
  }
  return context_.environment().algebra(node.device()).allocate(node.type());
}

Array Placement::concatenated(NodeId id) {
  const GraphNode& whole = graph_.node(id);
  Array output = part_of(id, 0, whole.shape());
  std::int64_t start = 0;
  for (const NodeId part : graph_.outline[id].operands) {
    if (const Array& value = graph_.node(part).value(); value.storage != output.storage) {
      context_.environment()
          .algebra(whole.device())
          .copy_into(value, part_of(id, start, value.shape()), context_.stop());
    }
    start += graph_.node(part).shape()[axis_of(id)];
  }
  begun_.erase(id);
  return output;
}

}  // namespace ricci::core
