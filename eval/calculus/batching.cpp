// Batching: one graph for many values of its placeholders, along new leading axes.
#include <boost/unordered/unordered_flat_map.hpp>
#include <stdexcept>

#include "eval/calculus/contraction_rules.hpp"
#include "eval/calculus/sweep.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// Applies a primitive that already allows for the new axes.
NodePtr on_spread_operands(const Primitive& primitive, Batching& given) {
  for (std::size_t index = 0; index < given.operands.size(); ++index) {
    given.operands[index] = given.spread(index);
  }
  const TensorType type{given.node.dtype(), given.batched(given.node.shape())};
  return reapply(primitive, {given.context, type, given.node.device(), std::move(given.operands)});
}

View behind(const Shape& batch, const View& view) {
  View both = whole_view(batch.size());
  both.starts.insert(both.starts.end(), view.starts.begin(), view.starts.end());
  for (View::Axis axis : view.axes) {
    axis.source += axis.source == View::no_axis ? 0 : static_cast<int>(batch.size());
    both.axes.push_back(axis);
  }
  return both;
}

NodePtr batch(const OneOf<Data, Fill, Count, Symbol, Exact, Length, Identity, Variable> auto& /*how*/,
              Batching& /*given*/) {
  throw std::logic_error("this primitive has no operand that could be batched");
}

NodePtr batch(const OneOf<Map, Reshape, MatMul, Detach, Transfer, Factorise, FactorOf> auto& how,
              Batching& given) {
  return on_spread_operands(how, given);
}

NodePtr batch(OneOf<Concatenate, Scan, Sort> auto how, Batching& given) {
  how.axis += given.batch.size();
  return on_spread_operands(how, given);
}

NodePtr batch(const Reduce& how, Batching& given) {
  return on_spread_operands(Reduce{how.op, how.axes << given.batch.size()}, given);
}

NodePtr batch(const View& how, Batching& given) {
  return on_spread_operands(behind(given.batch, how), given);
}

NodePtr batch(const Write& how, Batching& given) {
  return on_spread_operands(Write{behind(given.batch, how.view)}, given);
}

}  // namespace

Shape Batching::batched(const Shape& shape) const {
  return joined(batch, shape);
}

NodePtr Batching::spread(std::size_t index) const {
  return make_broadcast(operands[index], batched(node.operands()[index]->shape()));
}

NodePtr batch(Batching given) {
  return std::visit([&](const auto& how) { return batch(how, given); }, given.node.primitive());
}

std::vector<NodePtr> batch_mode(Context& context, const Dependence& of, const Shape& batch, Nodes values) {
  boost::unordered_flat_map<const GraphNode*, NodePtr> given;
  for (std::size_t index = 0; index < values.size(); ++index) {
    given.emplace(of.inputs[index].get(), values[index]);
  }
  const auto image_of = [&](const NodePtr& node, Operands& images) {
    if (is_one_of<Variable>(node->primitive())) {
      return given.at(node.get());
    }
    for (std::size_t index = 0; index < images.size(); ++index) {
      if (!images[index]) {
        images[index] = node->operands()[index];
      }
    }
    return core::batch({context, *node, batch, std::move(images)});
  };
  const bool is_empty = element_count(batch) == 0;
  std::vector<NodePtr> results =
      is_empty ? std::vector<NodePtr>(of.outputs.size()) : map_graph(context, of.outputs, of.level, image_of);
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (const NodePtr& output = of.outputs[index]; !results[index]) {
      results[index] = make_broadcast(output, joined(batch, output->shape()));
    }
  }
  return results;
}

}  // namespace ricci::core
