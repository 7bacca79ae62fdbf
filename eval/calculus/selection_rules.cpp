// The rules of the primitives that pick elements by index: Gather, Scatter and Sort.
//
// Indices are checked as soon as they and their axes have values: by the subscript, or else here.
#include <numeric>

#include "eval/calculus/rules.hpp"
#include "eval/containers.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/gathering.hpp"
#include "eval/tensor/sort.hpp"
#include "eval/tensor/term.hpp"
#include "expr/formula.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

// Where the indices start among the operands.
constexpr std::size_t gather_indices = 1;
constexpr std::size_t scatter_indices = 2;

using Indices = std::vector<NodePtr>;

Nodes operands_from(const Operands& operands, std::size_t first) {
  return Nodes(operands.data(), operands.size()).subspan(first);
}

Indices indices_of(const Site& site, std::size_t first) {
  Indices indices;
  for (std::size_t operand = first; operand < site.node().operands().size(); ++operand) {
    indices.push_back(site.operand(operand));
  }
  return indices;
}

/// An index array with each axis along which it is broadcast cut to 1.
NodePtr without_repeats(const NodePtr& index) {
  const auto* view = std::get_if<View>(&index->primitive());
  const auto* count = std::get_if<Count>(&index->primitive());
  const auto repeats = [&](std::size_t axis) {
    if (index->finished()) {
      return index->value().layout.strides[axis] == 0;
    }
    return view != nullptr ? view->axes[axis].step == 0 : count != nullptr && count->steps[axis] == 0;
  };
  Shape shape = index->shape();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = repeats(axis) ? 1 : shape[axis];
  }
  return make_view(index, whole_view(shape.size()), shape);
}

/// Fails as a subscript of a tensor of that shape would.
void check_bounds(Context& context, const Shape& shape, Nodes indices) {
  if (indices.front()->size() == 0) {
    return;
  }
  std::vector<Value> subscript;
  Shape extents;
  for (const NodePtr& index : indices) {
    const NodePtr distinct = without_repeats(index);
    const std::int64_t extent = shape[extents.size()];
    const bool is_known = !distinct->lacks_value() && !is_symbolic(extent);
    subscript.push_back(is_known ? Value(distinct) : Value(std::make_shared<const Slice>()));
    extents.push_back(is_known ? extent : 1);
  }
  select(context, extents, indices.front()->device(), make_tuple(context.budget(), std::move(subscript)));
}

NodePtr zeros_like(const NodePtr& tensor) {
  return make_zeros(tensor->type(), tensor->device());
}

/// One index for all the axes, less than the number of picks, and equal where they pick the same element.
NodePtr renumbered(Context& context, const Shape& shape, const Indices& indices) {
  Term flat(context, zeros_like(indices.front()));
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const Term index(context, indices[axis]);
    flat = flat * shape[axis] + where(index < std::int64_t{0}, index + shape[axis], index);
  }
  const NodePtr ordered = sorted(context, make_reshape(flat.node(), {flat.node()->size()}), 0);
  return search_sorted(context, ordered, flat.node(), Side::left);
}

/// The values of an overwriting Scatter, with zero for each that a later one replaces.
NodePtr unless_replaced(Context& context, const Shape& target, Indices indices, const NodePtr& values) {
  const Shape picks = indices.front()->shape();
  const std::int64_t count = element_count(picks);
  if (count == 1) {
    return values;
  }
  // A table of each element's last pick, unless it is so much larger than the picks that sorting is cheaper.
  constexpr std::int64_t most_entries_per_pick = 256;
  Shape table(target.begin(), target.begin() + indices.size());
  if (!is_symbolic(table) && !is_symbolic(picks) && element_count(table) / most_entries_per_pick > count) {
    indices = {renumbered(context, table, indices)};
    table = {count};
  }
  const Device device = values->device();
  const NodePtr turns = make_reshape(make_count(Extent::product(picks).code(), device), picks);
  const NodePtr last = make_scatter(context, {}, make_zeros({DType::int64, table}, device), indices, turns);
  Shape column = picks;
  column.resize(values->rank(), 1);
  const NodePtr stays = make_reshape(Term(context, make_gather(last, indices)).equals(turns).node(), column);
  return where({context, stays}, values, 0.0).node();
}

/// The old element and the values for it that reach their minimum or maximum share its derivative equally.
NodePtr push_through_extremes(Op op, const Site& site, const NodePtr& old, const NodePtr& values) {
  Context& context = site.context();
  const Indices indices = indices_of(site, scatter_indices);
  const Op beaten = op == Op::maximum ? Op::less : Op::greater;
  const Term old_loses = Term(context, site.operand(0)).map(beaten, site.result());
  const Term value_loses = Term(context, site.operand(1)).map(beaten, make_gather(site.result(), indices));
  const auto total_over_ties = [&](const Term& of_old, const Term& of_values) {
    return Term(context, make_scatter(context, {Op::add}, where(old_loses, 0.0, of_old).node(), indices,
                                      where(value_loses, 0.0, of_values).node()));
  };
  const Term of_old(context, old);
  const Term of_values(context, values);
  return (total_over_ties(of_old, of_values) / total_over_ties(of_old.filled(1), of_values.filled(1))).node();
}

/// The first `count` axes, moved behind the `passed` that follow them.
NodePtr moved_back(const NodePtr& tensor, std::size_t count, std::size_t passed) {
  Shape axes(tensor->rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin(), axes.begin() + count, axes.begin() + count + passed);
  return make_permute(tensor, axes);
}

/// Whether the batch's axes can go behind the indexed ones, where they need no indices. That reads better in
/// a formula, but on numbers it would stride through memory.
bool batches_behind(const Batching& given, std::size_t first) {
  for (std::size_t operand = first; operand < given.operands.size(); ++operand) {
    if (given.is_batched(operand)) {
      return false;
    }
  }
  return is_symbolic(given.batch) ||
         std::ranges::any_of(given.operands, [](const NodePtr& operand) { return is_formula(*operand); });
}

/// The indices for each member of the batch; with `into_batch`, after those that pick the member itself.
Indices batched_indices(const Batching& given, std::size_t first, bool into_batch) {
  check_bounds(given.context, given.node.operands()[0]->shape(), operands_from(given.operands, first));
  const Shape shape = given.batched(given.node.operands()[first]->shape());
  Indices indices;
  for (std::size_t axis = 0; into_batch && axis < given.batch.size(); ++axis) {
    indices.push_back(positions_along(given.context, shape, axis, given.node.device()));
  }
  for (std::size_t operand = first; operand < given.operands.size(); ++operand) {
    indices.push_back(given.spread(operand));
  }
  return indices;
}

Indices checked_indices(const Reapplication& given, std::size_t first) {
  const Nodes operands = operands_from(given.operands, first);
  check_bounds(given.context, given.operands[0]->shape(), operands);
  Indices indices;
  for (const NodePtr& index : operands) {
    indices.push_back(index->traced() ? index : stored_compactly(given.context, index));
  }
  return indices;
}

}  // namespace

NodePtr reapply(const Gather& /*how*/, Reapplication& given) {
  return make_gather(given.operands[0], checked_indices(given, gather_indices));
}

NodePtr reapply(const Scatter& how, Reapplication& given) {
  return make_scatter(given.context, how, given.operands[0], checked_indices(given, scatter_indices),
                      given.operands[1]);
}

NodePtr push_forward(const Gather& /*how*/, const Site& site, Nodes tangents) {
  return make_gather(tangents[0], indices_of(site, gather_indices));
}

NodePtr push_forward(const Scatter& how, const Site& site, Nodes tangents) {
  const auto tangent = [&](std::size_t operand) {
    return tangents[operand] ? tangents[operand] : zeros_like(site.node().operands()[operand]);
  };
  if (how.combine && how.combine != Op::add) {
    return push_through_extremes(*how.combine, site, tangent(0), tangent(1));
  }
  if (how.combine && !tangents[1]) {
    return tangents[0];
  }
  return make_scatter(site.context(), how, tangent(0), indices_of(site, scatter_indices), tangent(1));
}

NodePtr push_forward(const Sort& how, const Site& site, Nodes tangents) {
  return take_along(site.context(), tangents[0], sorting_order(site.context(), site.operand(0), how.axis),
                    how.axis);
}

NodePtr pull_back(const Gather& /*how*/, const Site& site, std::size_t /*operand*/,
                  const NodePtr& cotangent) {
  const NodePtr zeros = zeros_like(site.node().operands()[0]);
  const Indices indices = indices_of(site, gather_indices);
  if (is_half(zeros->dtype())) {
    return make_scatter(site.context(), {Op::add}, zeros, indices, cotangent);
  }
  // The zeros stay a Fill, by which a sum of cotangents knows to scatter into its total instead.
  Operands operands{zeros, cotangent->traced() ? cotangent : stored_compactly(site.context(), cotangent)};
  operands.insert(operands.end(), indices.begin(), indices.end());
  return make_node(Scatter{Op::add}, zeros->type(), std::move(operands));
}

NodePtr pull_back(const Scatter& how, const Site& site, std::size_t operand, const NodePtr& cotangent) {
  if (how.combine && how.combine != Op::add) {
    return transposed_push(site, operand, cotangent);
  }
  Context& context = site.context();
  const Indices indices = indices_of(site, scatter_indices);
  if (operand == 0) {
    return how.combine
               ? cotangent
               : make_scatter(context, how, cotangent, indices, zeros_like(site.node().operands()[1]));
  }
  const NodePtr picked = make_gather(cotangent, indices);
  if (!picked->traced() && picked->size() <= cotangent->size() / 4) {
    force(context, picked);  // Deferred, it would keep the cotangent from being updated in place.
  }
  return how.combine ? picked : unless_replaced(context, cotangent->shape(), indices, picked);
}

NodePtr batch(const Gather& /*how*/, Batching& given) {
  if (!batches_behind(given, gather_indices)) {
    return make_gather(given.operands[0], batched_indices(given, gather_indices, given.is_batched(0)));
  }
  const Nodes indices = operands_from(given.operands, gather_indices);
  const NodePtr source = moved_back(given.operands[0], given.batch.size(), indices.size());
  return moved_back(make_gather(source, indices), indices.front()->rank(), given.batch.size());
}

NodePtr batch(const Scatter& how, Batching& given) {
  if (!batches_behind(given, scatter_indices)) {
    return make_scatter(given.context, how, given.spread(0), batched_indices(given, scatter_indices, true),
                        given.spread(1));
  }
  const Nodes indices = operands_from(given.operands, scatter_indices);
  const NodePtr target = moved_back(given.spread(0), given.batch.size(), indices.size());
  const NodePtr values = moved_back(given.spread(1), given.batch.size(), indices.front()->rank());
  return moved_back(make_scatter(given.context, how, target, indices, values), indices.size(),
                    given.batch.size());
}

}  // namespace ricci::core
