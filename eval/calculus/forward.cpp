// Forward mode: each primitive's tangent from its operands'.
#include <boost/unordered/unordered_flat_map.hpp>

#include "eval/calculus/contraction_rules.hpp"
#include "eval/calculus/formulas.hpp"
#include "eval/calculus/partials.hpp"
#include "eval/calculus/sweep.hpp"
#include "expr/build.hpp"

namespace ricci::core {
namespace {

/// Applies a linear primitive to the tangents, which it may overwrite.
NodePtr push_linear(const Site& site, Operands tangents) {
  const GraphNode& node = site.node();
  for (std::size_t index = 0; index < tangents.size(); ++index) {
    if (const GraphNode& operand = *node.operands()[index]; !tangents[index]) {
      tangents[index] = make_zeros(operand.type(), operand.device());
    }
  }
  return reapply(node.primitive(), {site.context(), node.type(), node.device(), std::move(tangents)});
}

NodePtr push_forward(const OneOf<View, Reshape, Concatenate, Write, Transfer> auto& /*how*/, const Site& site,
                     Nodes tangents) {
  return push_linear(site, {tangents.begin(), tangents.end()});
}

/// A Factorise is differentiated through each FactorOf it.
NodePtr push_forward(const OneOf<Data, Fill, Count, Symbol, Exact, Length, Identity, Variable, Detach,
                                 Factorise> auto& /*how*/,
                     const Site& /*site*/, Nodes /*tangents*/) {
  return nullptr;
}

NodePtr push_forward(const MatMul& /*how*/, const Site& site, Nodes tangents) {
  return sum_of(site.context(), tangents[0] ? make_matmul(tangents[0], site.operand(1)) : nullptr,
                tangents[1] ? make_matmul(site.operand(0), tangents[1]) : nullptr);
}

}  // namespace

NodePtr push_forward(const Site& site, Nodes tangents) {
  return std::visit([&](const auto& how) { return push_forward(how, site, tangents); },
                    site.node().primitive());
}

std::vector<NodePtr> forward_mode(Context& context, const Dependence& of, Nodes tangents) {
  boost::unordered_flat_map<const GraphNode*, NodePtr> seeds;
  for (std::size_t index = 0; index < tangents.size(); ++index) {
    seeds.emplace(of.inputs[index].get(), tangents[index]);
  }
  return map_graph(context, of.outputs, of.level, [&](const NodePtr& node, Operands& images) -> NodePtr {
    if (const auto seed = seeds.find(node.get()); seed != seeds.end()) {
      return seed->second;
    }
    if (!is_inexact(node->dtype()) || std::ranges::count(images, nullptr) == std::ssize(images)) {
      return nullptr;
    }
    const Site site(context, node, of.level);
    const NodePtr tangent = is_one_of<Write>(node->primitive())
                                ? push_linear(site, std::move(images))
                                : push_forward(site, {images.data(), images.size()});
    return tangent && site.is_symbolic() ? unless_exactly_zero(exact_if_whole(tangent)) : tangent;
  });
}

}  // namespace ricci::core
