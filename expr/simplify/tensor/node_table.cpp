#include "expr/simplify/tensor/node_table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"

namespace ricci::core::indexed {
namespace {

// Larger constants are not read, and equal only themselves.
constexpr std::int64_t most_compared_elements = 4096;

void hash_into(std::size_t& seed, const Primitive& primitive) {
  const auto mix = [&](const auto& part) { boost::hash_combine(seed, part); };
  const auto mix_all = [&](const auto& parts) { boost::hash_range(seed, parts.begin(), parts.end()); };
  mix(primitive.index());
  std::visit(Overloaded{[&](const Symbol& how) { mix(how.name); }, [&](const Exact& how) { mix(how.text); },
                        [&](const Fill& how) { mix(how.value.as<double>()); },
                        [&](const Map& how) { mix(how.op); }, [&](const View& how) { mix_all(how.starts); },
                        [&](const Write& how) { mix_all(how.view.starts); },
                        [&](const Length& how) { mix(how.extent->text()); },
                        [&](const Contract& how) { std::ranges::for_each(how.operands, mix_all); },
                        [](const auto& /*rare*/) {}},
             primitive);
}

bool is_multiple_of_identity(const Array& numbers) {
  const Shape& shape = numbers.shape();
  if (numbers.dtype != DType::float64 || shape.size() != 2 || shape[0] != shape[1] ||
      !std::isfinite(*numbers.elements<double>())) {
    return false;
  }
  for (std::int64_t place = 0; place < numbers.size(); ++place) {
    if (numbers.elements<double>()[place] !=
        (place % (shape[0] + 1) == 0 ? *numbers.elements<double>() : 0)) {
      return false;
    }
  }
  return true;
}

/// How many matrices lie against a chain that runs from the result's rows, by the summed labels, to its
/// columns.
double transposes_in(const Contract& how) {
  const auto place = [&](int label) {
    return how.result.size() == 2 && label == how.result[1] ? std::numeric_limits<int>::max() : label;
  };
  return static_cast<double>(std::ranges::count_if(how.operands, [&](const Labels& labels) {
    return labels.size() == 2 && place(labels[0]) > place(labels[1]);
  }));
}

}  // namespace

std::size_t NodeTable::Hash::operator()(const NodePtr& node) const {
  std::size_t seed = boost::hash_range(node->shape().begin(), node->shape().end());
  hash_into(seed, node->primitive());
  boost::hash_range(seed, node->operands().begin(), node->operands().end());
  return seed;
}

bool NodeTable::Equal::operator()(const NodePtr& left, const NodePtr& right) const {
  return left->operands() == right->operands() && left->type() == right->type() &&
         left->device() == right->device() && left->primitive() == right->primitive();
}

NodeTable::NodeTable(const Workshop& workshop) : workshop_(workshop), charge_(workshop.budget, 0) {}

NodePtr NodeTable::known(const NodePtr& node) const {
  if (facts_.contains(node.get())) {
    return node;
  }
  const auto found = twins_.find(node.get());
  return found != twins_.end() ? found->second.interned : nullptr;
}

NodePtr NodeTable::intern(const NodePtr& node) {
  if (NodePtr found = known(node)) {
    return found;
  }
  const auto is_new = [&](const GraphNode& part) {
    return is_formula(part) && !facts_.contains(&part) && !twins_.contains(&part);
  };
  if (!is_formula(*node) ||
      std::ranges::none_of(node->operands(), [&](const NodePtr& operand) { return is_new(*operand); })) {
    return intern_over_known(node);
  }
  for (const NodePtr& part : operands_first({&node, 1}, is_new, workshop_.stop)) {
    if (NodePtr twin = intern_over_known(part); twin != part) {
      charge_.resize(charge_.bytes() + sizeof(GraphNode));
      twins_.emplace(part.get(), Twins{part, std::move(twin)});
    }
  }
  return known(node);
}

NodePtr NodeTable::intern_over_known(const NodePtr& node) {
  if (node->constant() != nullptr || !is_formula(*node)) {
    return intern_constant(node);
  }
  Operands operands;
  for (const NodePtr& operand : node->operands()) {
    NodePtr found = known(operand);
    operands.push_back(found ? std::move(found) : intern_constant(operand));
  }
  if (operands == node->operands()) {
    return insert(node);
  }
  const NodePtr rebuilt = with_operands(node, std::move(operands));
  return is_formula(*rebuilt) && rebuilt->constant() == nullptr ? insert(rebuilt) : intern_constant(rebuilt);
}

NodePtr NodeTable::intern_constant(const NodePtr& node) {
  if (const Scalar* value = node->constant()) {
    return insert(node->size() == 0 ? node : make_number(*value, node->shape(), node->device()));
  }
  if (NodePtr found = known(node)) {
    return found;
  }
  const bool is_read = !node->traced() && node->size() > 0 && node->size() <= most_compared_elements;
  NodePtr interned = is_read ? intern_numbers(node) : node;
  record(interned);
  twins_.emplace(node.get(), Twins{node, interned});
  return interned;
}

NodePtr NodeTable::intern_numbers(const NodePtr& node) {
  const Array numbers = workshop_.elements(node);
  const std::size_t size = info(numbers.dtype).size;
  const std::string_view bytes(numbers.elements<char>(), numbers.bytes());
  charge_.resize(charge_.bytes() + bytes.size());
  const NodePtr first = make_number(Scalar::read(numbers.dtype, bytes.data()), node->shape(), node->device());
  if (bytes.substr(size) == bytes.substr(0, bytes.size() - size)) {
    return insert(first);
  }
  if (is_multiple_of_identity(numbers)) {
    return intern(sparse_multiply(first, make_identity(node->shape()[0], node->device())));
  }
  const std::string key = fmt::format("{} {} {} {}", info(node->dtype()).name, to_string(node->shape()),
                                      node->device().name(), bytes);
  return numbers_.try_emplace(key, node).first->second;
}

NodePtr NodeTable::insert(const NodePtr& node) {
  const auto [found, added] = structures_.insert(node);
  if (added) {
    record(node);
  }
  return *found;
}

void NodeTable::record(const NodePtr& node) {
  if (facts_.contains(node.get())) {
    return;
  }
  charge_.resize(charge_.bytes() + sizeof(GraphNode) + 2 * sizeof(Facts));
  Facts facts{.id = static_cast<std::uint32_t>(facts_.size()), .is_zero = is_whole_leaf(*node, 0)};
  for (std::size_t axis = 0; axis < node->rank() && !is_one_of<Fill, Exact>(node->primitive()); ++axis) {
    facts.varies[axis] =
        !node->finished() || node->shape()[axis] == 1 || node->value().layout.strides[axis] != 0;
  }
  if (is_formula(*node)) {
    describe(node, facts);
  }
  facts_.emplace(node.get(), facts);
}

void NodeTable::describe(const NodePtr& node, Facts& facts) const {
  constexpr std::uint32_t saturated = 1U << 30;
  Facts any{.region = 0, .weight = 0};
  bool are_zero = true;
  for (const NodePtr& operand : node->operands()) {
    const Facts& given = facts_.at(operand.get());
    any.region = std::min(saturated, any.region + given.region);
    any.weight += given.weight;
    any.varies |= given.varies;
    any.has_structure = any.has_structure || given.has_structure;
    any.has_delta = any.has_delta || given.has_delta;
    are_zero = are_zero && given.is_zero;
  }
  facts.weight += any.weight;
  facts.is_zero =
      facts.is_zero || (are_zero && is_one_of<View, Reshape, Concatenate, Write>(node->primitive()));
  if (as<Map>(node) != nullptr) {
    facts.region += any.region;
    facts.varies = any.varies;
    facts.has_structure = any.has_structure;
    facts.has_delta = any.has_delta &&
                      is_map(node, Op::add, Op::subtract, Op::negative, Op::multiply, Op::divide, Op::where);
  } else if (const auto* view = as<View>(node)) {
    for (std::size_t axis = 0; axis < node->rank(); ++axis) {
      const auto [source, step] = view->axes[axis];
      facts.varies[axis] = step != 0 && source != View::no_axis && any.varies[source];
    }
    // A scalar broadcasts unseen; a vector has to be given its axes.
    const bool is_spread = facts.varies.any() && facts.varies.count() < node->rank();
    facts.weight += node->operands()[0]->rank() == 0 ? -1 : (is_spread ? 2 : 0);
    facts.has_structure = node->rank() > 0;
    facts.has_delta = any.has_delta && node->rank() > 0;
  } else if (const auto* contract = as<Contract>(node)) {
    facts.weight +=
        std::max(static_cast<double>(node->operands().size()) - 2, 0.0) + transposes_in(*contract) / 4;
    facts.has_structure = node->rank() > 0;
    facts.has_delta = std::ranges::any_of(node->operands(), as<Identity>) && node->rank() > 0;
  } else if (as<Identity>(node) != nullptr) {
    facts.weight += 1;
    facts.has_structure = facts.has_delta = true;
  }
}

bool NodeTable::is_one_element(const GraphNode& node) const {
  const auto found = facts_.find(&node);
  return found != facts_.end() && is_one_of<View>(node.primitive()) && found->second.varies.none();
}

NodePtr NodeTable::map(Op op, Operands operands) {
  return intern(make_map(op, std::move(operands)));
}

NodePtr NodeTable::whole(std::int64_t value, Shape shape, Device device) {
  return insert(make_exact(std::to_string(value), std::move(shape), device));
}

}  // namespace ricci::core::indexed
