// Views sink through element-wise work, products and joins.

#include "expr/build.hpp"
#include "expr/simplify/tensor/rules.hpp"
#include "expr/views.hpp"

namespace ricci::core::indexed {
namespace {

bool moves(const View::Axis& axis) {
  return axis.source != View::no_axis && axis.step != 0;
}

/// The same view of the transposed matrix.
View with_sources_swapped(View view) {
  std::swap(view.starts[0], view.starts[1]);
  for (View::Axis& axis : view.axes) {
    axis.source = axis.source == View::no_axis ? axis.source : 1 - axis.source;
  }
  return view;
}

/// Gives a View one form, though its axes of extent 1 could move along anything: they take the source's axes
/// of extent 1, as broadcasting would align them if it can, and the others move along nothing.
NodePtr with_unit_axes_settled(const NodePtr& node) {
  const Shape& shape = node->shape();
  if (as<View>(node) == nullptr || std::ranges::count(shape, 1) == 0) {
    return node;
  }
  const NodePtr& source = node->operands()[0];
  View view = *as<View>(node);
  Shape vacant;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) {
      view.axes[axis] = {};
      vacant.push_back(static_cast<std::int64_t>(axis));
    }
  }
  for (int axis = static_cast<int>(source->rank()); axis-- > 0 && !vacant.empty();) {
    if (source->shape()[axis] == 1) {
      auto place = std::ranges::find(vacant, axis + std::ssize(shape) - std::ssize(source->shape()));
      place = place != vacant.end() ? place : vacant.end() - 1;
      view.axes[*place] = {axis, 1};
      vacant.erase(place);
    }
  }
  return make_view(source, std::move(view), shape);
}

/// Whether a view of a matrix meets its second axis first.
bool starts_with_columns(const View& view) {
  const auto first = std::ranges::find_if(view.axes, moves);
  return first != view.axes.end() && first->source == 1 && std::any_of(first + 1, view.axes.end(), moves);
}

/// What is left without the primitives that only move elements.
const NodePtr& unmoved(const NodePtr& node) {
  const NodePtr* source = &node;
  while (as<View>(*source) != nullptr || as<Reshape>(*source) != nullptr || as<Gather>(*source) != nullptr) {
    source = &(*source)->operands().front();
  }
  return *source;
}

bool is_extreme(const NodePtr& node) {
  const auto chooses = [](std::optional<Op> op) { return op == Op::minimum || op == Op::maximum; };
  const auto* reduce = as<Reduce>(node);
  const auto* scatter = as<Scatter>(node);
  return (reduce != nullptr && chooses(reduce->op)) || (scatter != nullptr && chooses(scatter->combine));
}

}  // namespace

bool looks_for_extreme(const NodePtr& node) {
  const auto* map = as<Map>(node);
  if (map == nullptr || info(map->op).rule != TypeRule::comparison) {
    return false;
  }
  const NodePtr& left = unmoved(node->operands()[0]);
  const NodePtr& right = unmoved(node->operands()[1]);
  const auto is_computed = [](const NodePtr& side) { return is_formula(*side) && !side->operands().empty(); };
  return (is_extreme(right) && is_computed(left)) || (is_extreme(left) && is_computed(right));
}

bool is_selection(const View& view, const Shape& shape, const Shape& source_shape) {
  AxisSet taken;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto [source, step] = view.axes[axis]; moves(view.axes[axis])) {
      if (taken[source] || step != 1 || view.starts[source] != 0 || shape[axis] != source_shape[source]) {
        return false;
      }
      taken.set(source);
    }
  }
  return true;
}

View view_along(const AxisSet& kept, std::size_t rank) {
  View view{{}, Shape(rank)};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (kept[axis]) {
      view.axes.push_back({static_cast<int>(axis), 1});
    }
  }
  return view;
}

View placing(const Labels& labels, std::size_t rank) {
  View view{decltype(View::axes)(rank), Shape(labels.size())};
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    view.axes[labels[axis]] = {static_cast<int>(axis), 1};
  }
  return view;
}

NodePtr Rules::view(const NodePtr& source, const View& how, const Shape& shape) {
  NodePtr plain = table_.intern(with_unit_axes_settled(make_view(source, how, shape)));
  const auto* composed = as<View>(plain);
  if (composed == nullptr) {
    return plain;
  }
  if (const auto found = views_.find(plain.get()); found != views_.end()) {
    return found->second;
  }
  const NodePtr normal = view_of(plain->operands()[0], *composed, shape);
  return views_[plain.get()] = normal ? normal : plain;
}

/// Null if the view stays as it is.
NodePtr Rules::view_of(const NodePtr& source, const View& how, const Shape& shape) {
  if (facts(source).is_zero) {
    return table_.intern(make_zeros({source->dtype(), shape}, source->device()));
  }
  if (as<Symbol>(source) != nullptr || looks_for_extreme(source)) {
    return nullptr;
  }
  const Step step(*this);
  if (!step) {
    return nullptr;
  }
  if (as<Map>(source) != nullptr) {
    return view_of_map(source, how, shape);
  }
  if (as<Contract>(source) != nullptr) {
    return view_of_contract(source, how, shape);
  }
  if (as<Concatenate>(source) != nullptr) {
    return view_of_concatenation(source, how, shape);
  }
  if (const auto* write = as<Write>(source)) {
    return write->view == how && source->operands()[1]->shape() == shape ? source->operands()[1] : nullptr;
  }
  if (source->rank() == 2 && source->size() > 1 && starts_with_columns(how) && is_symmetric(source)) {
    return view(source, with_sources_swapped(how), shape);
  }
  return as<Identity>(source) != nullptr ? view_of_identity(source, how, shape) : nullptr;
}

NodePtr Rules::view_of_map(const NodePtr& map, const View& how, const Shape& shape) {
  constexpr std::uint32_t largest_region = 64;
  const bool is_item_of_literal = map->rank() == 0 && element_count(shape) == 1;
  if (facts(map).region > largest_region || is_item_of_literal) {
    return nullptr;
  }
  steps_ -= facts(map).region / 4;
  const std::function<NodePtr(const NodePtr&)> sunk = [&](const NodePtr& node) {
    if (as<Map>(node) == nullptr || looks_for_extreme(node)) {
      return view(node, how, shape);
    }
    Operands operands;
    std::ranges::transform(node->operands(), std::back_inserter(operands), sunk);
    return table_.intern(make_node(node->primitive(), {node->dtype(), shape}, std::move(operands)));
  };
  NodePtr result = elementwise(sunk(map));
  return is_selection(how, shape, map->shape()) || weight(result) <= weight(map) + 1 ? result : nullptr;
}

NodePtr Rules::view_of_contract(const NodePtr& contract, const View& how, const Shape& shape) {
  Network network(shape, contract->device());
  if (contract->rank() == 0 || contract->dtype() != DType::float64 ||
      !is_selection(how, shape, contract->shape()) || !fits(network, contract)) {
    return nullptr;
  }
  Labels labels;
  for (std::size_t source = 0; source < contract->rank(); ++source) {
    const auto axis = std::ranges::find_if(how.axes, [&](const View::Axis& given) {
      return moves(given) && given.source == static_cast<int>(source);
    });
    labels.push_back(axis != how.axes.end() ? static_cast<Label>(axis - how.axes.begin())
                                            : network.add_label(contract->shape()[source]));
  }
  const bool only_rearranges = network.extents.size() == network.rank;
  add_operands(network, contract, labels, false);
  if (only_rearranges) {
    network.eliminate_deltas();
    return built(std::move(network));
  }
  for (std::size_t source = 0; source < labels.size(); ++source) {
    if (network.is_summed(labels[source])) {
      pick(network, labels[source], how.starts[source], std::nullopt, 0);
    }
  }
  return product(std::move(network));
}

NodePtr Rules::view_of_identity(const NodePtr& identity, const View& how, const Shape& shape) {
  const std::optional<std::int64_t> offset = (Extent(how.starts[0]) - Extent(how.starts[1])).number();
  if (identity->size() == 1 || std::ranges::none_of(how.axes, moves)) {
    return offset ? table_.whole(*offset == 0 ? 1 : 0, shape, identity->device()) : nullptr;
  }
  if (shape.size() == 1 && how.axes[0].source == 0) {
    return view(identity, with_sources_swapped(how), shape);
  }
  const bool is_block = shape.size() == 2 && shape[0] == shape[1] && offset == 0 && how.axes[0].source == 0 &&
                        moves(how.axes[0]) && how.axes[1] == View::Axis{1, how.axes[0].step};
  return is_block ? table_.intern(make_identity(shape[0], identity->device())) : nullptr;
}

/// A view that lies within one part is a view of that part.
NodePtr Rules::view_of_concatenation(const NodePtr& whole, const View& how, const Shape& shape) {
  constexpr std::size_t most_searched_parts = 64;
  const std::size_t along = as<Concatenate>(whole)->axis;
  Extent first(how.starts[along]);
  Extent last = first;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto [source, step] = how.axes[axis]; source == static_cast<int>(along)) {
      Extent& end = step < 0 ? first : last;
      end = end + (Extent(shape[axis]) - Extent(1)) * Extent(step);
    }
  }
  const auto is_ordered = [](const Extent& low, const Extent& high) { return (high - low).least() >= 0; };
  const Operands& parts = whole->operands();
  Extent start;
  for (std::size_t part = 0; part < std::min(parts.size(), most_searched_parts); ++part) {
    const Extent end = start + Extent(parts[part]->shape()[along]);
    if (is_ordered(start, first) && is_ordered(last + Extent(1), end)) {
      View within = how;
      within.starts[along] = (Extent(how.starts[along]) - start).code();
      return view(parts[part], within, shape);
    }
    start = end;
  }
  return nullptr;
}

/// Without the other axes, along which the node does not vary.
NodePtr Rules::narrowed(const NodePtr& node, const AxisSet& kept) {
  return view(node, view_along(kept, node->rank()), drop_axes(node->shape(), ~kept));
}

NodePtr Rules::transposed(const NodePtr& matrices) {
  View swap = whole_view(matrices->rank());
  Shape shape = matrices->shape();
  std::swap(swap.axes.back(), swap.axes[shape.size() - 2]);
  std::swap(shape.back(), shape[shape.size() - 2]);
  return view(matrices, swap, shape);
}

/// The one of a matrix and its transpose that stands for both.
NodePtr Rules::upright(const NodePtr& matrices) {
  if (!facts(matrices).has_structure) {
    return matrices;
  }
  const NodePtr turned = transposed(matrices);
  return precedes(turned, matrices) ? turned : matrices;
}

bool Rules::is_symmetric(const NodePtr& node) {
  if (node->rank() != 2 || node->shape()[0] != node->shape()[1]) {
    return false;
  }
  if (const auto* function = as<MatrixFunction>(node)) {
    const Step step(*this);
    return step && function->kind == MatrixFunction::Kind::inverse && is_symmetric(node->operands()[0]);
  }
  return as<Identity>(node) != nullptr || ((as<Map>(node) != nullptr || as<Contract>(node) != nullptr) &&
                                           facts(node).has_structure && transposed(node) == node);
}

}  // namespace ricci::core::indexed
