#include "eval/tensor/contraction.hpp"

#include <algorithm>
#include <stdexcept>

#include "eval/plan/lowering.hpp"
#include "eval/semiring/semiring.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

/// The extent of each label.
Shape extents_of(std::span<const NodePtr> operands, std::span<const Labels> labels) {
  Shape extents;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    for (std::size_t axis = 0; axis < labels[index].size(); ++axis) {
      const Label label = labels[index][axis];
      const std::int64_t extent = operands[index]->shape()[axis];
      extents.resize(std::max<std::size_t>(extents.size(), label + 1), 1);
      if (extents[label] == 1) {
        extents[label] = extent;
      } else if (extent != 1 && extent != extents[label]) {
        throw std::logic_error("a label of a contraction has two extents");
      }
    }
  }
  return extents;
}

/// Gives each axis that is broadcast a label of its own, from past the caller's.
void separate_broadcast_axes(Factor& factor, const Shape& extents) {
  for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
    if (factor.node->shape()[axis] != extents[factor.labels[axis]]) {
      factor.labels[axis] = static_cast<Label>(extents.size() + axis);
    }
  }
}

/// Leaves one axis for each label.
void take_diagonals(Factor& factor) {
  Walk walk{Shape(factor.labels.size())};
  Labels distinct;
  for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
    if (const std::size_t earlier = position_of(factor.labels[axis], distinct); earlier < distinct.size()) {
      walk.moves[earlier][axis] = 1;
    } else {
      distinct.push_back(factor.labels[axis]);
      walk.add_whole_axis(axis, factor.node->shape()[axis]);
    }
  }
  if (distinct.size() < factor.labels.size()) {
    factor = {make_walk(factor.node, walk), distinct};
  }
}

}  // namespace

void require_contractible(std::size_t operands) {
  constexpr std::size_t max_operands = 4096;
  if (operands > max_operands) {
    fail(ErrorKind::limit, "a contraction has at most {} operands: split it", max_operands);
  }
}

NodePtr contract(Context& context, std::span<const NodePtr> operands, std::span<const Labels> labels,
                 const Labels& result, const Semiring* semiring) {
  context.poll();
  require_contractible(operands.size());
  const Device device = common_device(operands);
  const Shape extents = extents_of(operands, labels);
  TensorType type{operands.front()->dtype(), shape_of(result, extents)};
  for (const NodePtr& operand : operands) {
    type.dtype = promote(type.dtype, operand->dtype());
  }
  if (std::ranges::count(extents, 0) != 0) {
    const bool needs_zero = semiring != nullptr && element_count(type.shape) != 0;
    return needs_zero ? semiring->zeros(type.shape, device) : make_zeros(type, device);
  }

  const DType wide = widened(type.dtype);
  Contract primitive{{}, result};
  primitive.operands.reserve(operands.size());
  Operands factors;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    Factor factor{operands[index], labels[index]};
    separate_broadcast_axes(factor, extents);
    if (semiring != nullptr || (!is_formula(*factor.node) && !is_symbolic(factor.node->shape()))) {
      take_diagonals(factor);
    }
    if (operands.size() == 1 && factor.node->size() == element_count(type.shape)) {
      return arranged(factor, result, extents);
    }
    factors.push_back(make_cast(make_cast(factor.node, type.dtype), wide));
    primitive.operands.push_back(std::move(factor.labels));
  }
  if (semiring != nullptr) {
    const GraphNode written(std::move(primitive), {wide, type.shape}, device, std::move(factors));
    return make_cast(Contraction(context, written, semiring).lowered(), type.dtype);
  }
  return make_cast(make_node(std::move(primitive), {wide, type.shape}, std::move(factors)), type.dtype);
}

}  // namespace ricci::core
