#include "eval/plan/lowering.hpp"

#include <limits>

#include "eval/environment.hpp"
#include "eval/plan/pair_product.hpp"
#include "eval/plan/plan_cache.hpp"
#include "eval/semiring/semiring.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

bool is_unit(Label label) {
  return label == unit_label;
}

/// The labels of the source of a view that only permutes axes, and adds or drops ones of extent 1.
std::optional<Labels> labels_under_view(const GraphNode& node, const Labels& labels) {
  const auto* view = std::get_if<View>(&node.primitive());
  if (view == nullptr || node.finished() || node.size() != node.operands()[0]->size()) {
    return std::nullopt;
  }
  const Shape& source_shape = node.operands()[0]->shape();
  Labels under(source_shape.size(), unit_label);
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (!is_unit(labels[axis])) {
      const auto [source, step] = view->axes[axis];
      if (source == View::no_axis || step != 1 || source_shape[source] != node.shape()[axis]) {
        return std::nullopt;
      }
      under[source] = labels[axis];
    }
  }
  return under;
}

/// A product that was given a name keeps its place in the order, even once that name has gone. Nodes without
/// a source are from inside one built-in.
bool is_written_within(const GraphNode& inner, const GraphNode& outer) {
  const SourcePtr& source = inner.cell().source;
  return !source || !outer.cell().source ||
         (source == outer.cell().source && outer.span.begin <= inner.span.begin &&
          inner.span.end <= outer.span.end);
}

/// The labels of the product of a step, sorted.
struct Product {
  Labels labels;
  Labels summed_next;  ///< By the step that uses it.
};

using Products = boost::container::small_vector<Product, 4>;

/// Refuses at once an order that no memory could hold.
Products products_of(const Network& network, const Order& order) {
  constexpr double max_elements = 0x1p48;
  JoinedNetwork joined(network);
  Products products;
  boost::container::small_vector<std::optional<std::size_t>, 4> made_by(network.tensors.size());
  for (const Join join : order) {
    joined.apply(join);
    const Labels& labels = joined.labels(join.left);
    if (const double size = size_of(labels, network.extents);
        labels.size() > max_rank || size > max_elements) {
      fail(
          ErrorKind::limit,
          "in the best order found, this contraction needs a tensor of {} axes and {:.2g} elements, which is "
          "too large",
          labels.size(), size);
    }
    for (const std::optional<std::size_t> step : {made_by[join.left], made_by[join.right]}) {
      if (step) {
        Product& used = products[*step];
        used.summed_next = labels_where(used.labels, [&](Label label) { return !has_label(labels, label); });
      }
    }
    made_by[join.left] = products.size();
    products.push_back({labels});
  }
  return products;
}

/// The product's labels as they had best lie: as in its larger factor, and with those that are summed next
/// side by side at the end, where they make the columns of a matrix.
Labels laid_out(const Product& product, const Factor& left, const Factor& right) {
  const bool left_leads = left.node->size() >= right.node->size();
  Labels labels;
  for (const Factor* factor : {left_leads ? &left : &right, left_leads ? &right : &left}) {
    for (const Label label : factor->labels) {
      if (has_label(product.labels, label) && !has_label(product.summed_next, label) &&
          !has_label(labels, label)) {
        labels.push_back(label);
      }
    }
  }
  return concatenated(std::move(labels), product.summed_next);
}

Factor contract_pair(const Factor& left, const Factor& right, const Labels& kept, const Shape& extents) {
  const auto without_units = [&](const Factor& factor) {
    const Labels labels = labels_where(factor.labels, [](Label label) { return !is_unit(label); });
    return Factor{arranged(factor, labels, extents), labels};
  };
  const Factor first = without_units(left);
  const Factor second = without_units(right);
  const TensorType type{left.node->dtype(), shape_of(kept, extents)};
  return {make_node(Contract{{first.labels, second.labels}, kept}, type, {first.node, second.node}), kept};
}

Factor multiply_over(const Semiring& semiring, const Factor& left, const Factor& right, const Labels& kept,
                     const Shape& extents) {
  const Labels summed =
      labels_where(left.labels, [&](Label label) { return !is_unit(label) && !has_label(kept, label); });
  const Labels all = concatenated(kept, summed);
  if (all.size() > max_rank) {
    fail(ErrorKind::limit, "{}: a product of two operands has at most {} subscripts", semiring.name(),
         max_rank);
  }
  const AxisSet axes = all_axes(summed.size()) << kept.size();
  return {semiring.total(arranged(left, all, extents), arranged(right, all, extents), axes), kept};
}

/// Lets running out of memory for a product point at the text of `origin`.
void attribute(const NodePtr& product, const GraphNode& origin) {
  const bool is_split = std::holds_alternative<View>(product->primitive());
  GraphNode& stored = is_split ? *product->operands()[0] : *product;
  stored.cell().source = origin.cell().source;
  stored.span = origin.span;
}

}  // namespace

Contraction::Contraction(Context& context, const GraphNode& root, const Semiring* semiring)
    : root_(root), semiring_(semiring) {
  network_.extents.push_back(1);
  for (const std::int64_t extent : root.shape()) {
    result_.push_back(new_label(extent));
  }
  const std::size_t unsummed = network_.extents.size();
  collect_factors();
  sums_ = network_.extents.size() > unsummed;
  connect();
  order_ =
      factors_.size() > 2 ? context.environment().plans().order_for(network_, context) : network_.written;
}

Label Contraction::new_label(std::int64_t extent) {
  if (extent == 1) {
    return unit_label;
  }
  network_.extents.push_back(extent);
  return static_cast<Label>(network_.extents.size() - 1);
}

void Contraction::collect_factors() {
  Agenda agenda;
  expand(root_, result_, agenda);
  boost::container::small_vector<std::uint32_t, 4> products;  // Each has the place of its first factor.
  while (!agenda.empty()) {
    const Item item = std::move(agenda.back());
    agenda.pop_back();
    if (item.operand == nullptr) {
      network_.written.push_back({*(products.end() - 2), products.back()});
      products.pop_back();
    } else if (!merge(*item.operand, item.labels, agenda)) {
      products.push_back(static_cast<std::uint32_t>(factors_.size()));
      factors_.push_back({*item.operand, item.labels});
    }
  }
}

/// Puts a Contract's operands on the agenda, under labels that are new unless they are the result's.
void Contraction::expand(const GraphNode& node, const Labels& result, Agenda& agenda) {
  const auto& primitive = std::get<Contract>(node.primitive());
  Labels old_names = primitive.result;
  Labels new_names = result;
  for (std::size_t index = primitive.operands.size(); index-- > 0;) {
    const NodePtr& operand = node.operands()[index];
    Labels labels = primitive.operands[index];
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      const std::size_t position = position_of(labels[axis], old_names);
      if (position == old_names.size()) {
        old_names.push_back(labels[axis]);
        new_names.push_back(new_label(operand->shape()[axis]));
      }
      labels[axis] = new_names[position];
    }
    if (index > 0) {
      agenda.emplace_back();
    }
    agenda.push_back({&operand, std::move(labels)});
  }
}

/// Expands an operand that is a temporary Contract, or a transpose of one.
bool Contraction::merge(const NodePtr& operand, const Labels& labels, Agenda& agenda) {
  if (can_merge(operand)) {
    expand(*operand, labels, agenda);
    return true;
  }
  const std::optional<Labels> under = labels_under_view(*operand, labels);
  return under && operand.use_count() == 1 && merge(operand->operands()[0], *under, agenda);
}

bool Contraction::can_order(const GraphNode& node) {
  return is_one_of<Contract>(node.primitive()) && !node.finished() && !node.lacks_value() &&
         std::ranges::none_of(node.operands(), [](const NodePtr& operand) { return is_formula(*operand); });
}

bool Contraction::can_merge(const NodePtr& node) const {
  return semiring_ == nullptr && can_order(*node) && node.use_count() == 1 &&
         is_written_within(*node, root_) &&
         network_.extents.size() + node->operands().size() * max_rank <= std::numeric_limits<Label>::max();
}

/// Leaves out of the network the labels that only one factor has, since those are summed first.
void Contraction::connect() {
  boost::container::small_vector<std::uint32_t, 8> holders(network_.extents.size());
  const auto count = [&](Label label) { ++holders[label]; };
  std::ranges::for_each(result_, count);
  for (const Factor& factor : factors_) {
    std::ranges::for_each(factor.labels, count);
  }
  for (const Factor& factor : factors_) {
    Labels& shared = network_.tensors.emplace_back(
        labels_where(factor.labels, [&](Label label) { return !is_unit(label) && holders[label] > 1; }));
    std::sort(shared.begin(), shared.end());
  }
  network_.result = labels_where(result_, [](Label label) { return !is_unit(label); });
}

Factor Contraction::summed_alone(std::size_t index) const {
  const Factor& factor = factors_[index];
  AxisSet axes;
  Labels kept;
  for (std::size_t axis = 0; axis < factor.labels.size(); ++axis) {
    const Label label = factor.labels[axis];
    if (is_unit(label) || has_label(network_.tensors[index], label)) {
      kept.push_back(label);
    } else {
      axes.set(axis);
    }
  }
  if (axes.none()) {
    return factor;
  }
  return {semiring_ != nullptr ? semiring_->total(factor.node, nullptr, axes)
                               : make_reduce(Op::add, factor.node, axes),
          kept};
}

NodePtr Contraction::multiplied(Multiply* multiply) const {
  Factors factors;
  for (std::size_t index = 0; index < factors_.size(); ++index) {
    factors.push_back(summed_alone(index));
  }
  const Products products = order_.size() > 1 ? products_of(network_, order_) : Products();
  for (std::size_t step = 0; step < order_.size(); ++step) {
    Factor& left = factors[order_[step].left];
    const Factor& right = factors[order_[step].right];
    const Labels kept = step + 1 == order_.size() ? network_.result : laid_out(products[step], left, right);
    if (semiring_ != nullptr) {
      left = multiply_over(*semiring_, left, right, kept, network_.extents);
    } else {
      left = multiply(left, right, kept, network_.extents);
      attribute(left.node, root_);
    }
  }
  return arranged(factors[order_.empty() ? 0 : order_.back().left], result_, network_.extents);
}

NodePtr Contraction::paired() const {
  return multiplied(contract_pair);
}

NodePtr Contraction::lowered() const {
  try {
    return multiplied(multiply_pair);
  } catch (Error& error) {
    if (const SourcePtr& source = root_.cell().source) {
      source->locate(error, root_.span);
    }
    throw;
  }
}

}  // namespace ricci::core
