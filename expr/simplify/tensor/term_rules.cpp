// Element-wise work as a sum of terms, each a scalar times a body.

#include "algebra/error.hpp"
#include "expr/build.hpp"
#include "expr/entries/arithmetic.hpp"
#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {
namespace {

// Longer products and sums are taken apart only so far.
constexpr std::size_t most_splits = 48;

/// Null unless the node is a negative number.
NodePtr negated_number(const NodePtr& node) {
  if (const auto* exact = as<Exact>(node); exact != nullptr && exact->text.starts_with('-')) {
    return make_exact(exact->text.substr(1), node->shape(), node->device());
  }
  if (const Scalar* value = node->constant(); value != nullptr && value->as<double>() < 0) {
    return make_constant(Scalar::of(-value->as<double>()), node->shape(), node->device());
  }
  return nullptr;
}

}  // namespace

NodePtr Rules::elementwise(const NodePtr& node) {
  return as<Map>(node) != nullptr ? table_.intern(scalar_(node)) : node;
}

std::vector<Rules::Multiplicand> Rules::multiplicands_of(const NodePtr& node, bool& is_negative) {
  std::vector<Multiplicand> found;
  std::vector<Multiplicand> pending{{node}};
  for (std::size_t splits = 0; !pending.empty();) {
    const auto [next, is_divisor] = pending.back();
    pending.pop_back();
    if (is_map(next, Op::negative) && ++splits <= most_splits) {
      is_negative = !is_negative;
      pending.push_back({next->operands()[0], is_divisor});
    } else if (is_map(next, Op::multiply, Op::divide) && ++splits <= most_splits) {
      pending.push_back({next->operands()[1], is_divisor != is_map(next, Op::divide)});
      pending.push_back({next->operands()[0], is_divisor});
    } else if (const NodePtr positive = negated_number(next)) {
      is_negative = !is_negative;
      pending.push_back({table_.intern(positive), is_divisor});
    } else if (!is_whole_leaf(*next, 1)) {
      found.push_back({next, is_divisor});
    }
  }
  return found;
}

NodePtr Rules::product_of(std::span<const Multiplicand> multiplicands, const Shape& shape, Device device) {
  if (multiplicands.size() == 1 && !multiplicands.front().is_divisor) {
    return multiplicands.front().node;
  }
  // Starting from an Exact makes it a formula, even if the rest are constants.
  NodePtr total = table_.whole(1, shape, device);
  for (const auto& [node, is_divisor] : multiplicands) {
    total = table_.map(is_divisor ? Op::divide : Op::multiply, {total, node});
  }
  return elementwise(total);
}

/// Whether index notation has more to say about it than that it is a factor on all the labels.
bool Rules::is_indexed(const Multiplicand& multiplicand) const {
  const NodePtr& node = multiplicand.node;
  const Facts known = facts(node);
  return table_.is_broadcast(node) ||
         (!multiplicand.is_divisor && (known.has_delta || (known.has_structure && as<Map>(node) == nullptr) ||
                                       (distributes_ && is_map(node, Op::add, Op::subtract))));
}

Rules::Term Rules::term_of(const NodePtr& node) {
  Term term;
  std::vector<Multiplicand> varying;
  std::vector<Multiplicand> uniform;
  for (Multiplicand& multiplicand : multiplicands_of(node, term.is_negative)) {
    if (facts(multiplicand.node).varies.any()) {
      varying.push_back(std::move(multiplicand));
    } else {
      uniform.push_back({narrowed(multiplicand.node, {}), multiplicand.is_divisor});
    }
  }
  term.size = product_of(uniform, {}, node->device());
  term.body =
      uniform.empty() && !term.is_negative ? node : product_of(varying, node->shape(), node->device());
  return term;
}

std::vector<Rules::Term> Rules::terms_of(const NodePtr& node) {
  std::vector<Term> found;
  std::vector<Term> pending{{false, table_.whole(1, {}, node->device()), node}};
  for (std::size_t splits = 0; !pending.empty();) {
    throw_if_stopped(workshop_.stop);
    Term term = std::move(pending.back());
    pending.pop_back();
    --steps_;
    if (!is_map(term.body, Op::add, Op::subtract)) {
      const Term inner = term_of(term.body);
      term = {term.is_negative != inner.is_negative, scaled(term.size, inner.size), inner.body};
    }
    if (is_map(term.body, Op::add, Op::subtract) &&
        (++splits <= most_splits || (distributes_ && steps_ > 0))) {
      pending.push_back(
          {term.is_negative != is_map(term.body, Op::subtract), term.size, term.body->operands()[1]});
      pending.push_back({term.is_negative, term.size, term.body->operands()[0]});
    } else {
      found.push_back(std::move(term));
    }
  }
  return found;
}

NodePtr Rules::coefficient_of(const Term& term) {
  return term.is_negative ? elementwise(table_.map(Op::negative, {term.size})) : term.size;
}

NodePtr Rules::scaled(const NodePtr& coefficient, const NodePtr& body) {
  if (is_whole_leaf(*coefficient, 1)) {
    return body;
  }
  const NodePtr spread = view(coefficient, placing({}, body->rank()), body->shape());
  return product_of(std::array{Multiplicand{spread}, Multiplicand{body}}, body->shape(), body->device());
}

NodePtr Rules::sum_of(std::span<const Term> terms) {
  NodePtr total = table_.whole(0, terms.front().body->shape(), terms.front().body->device());
  for (const Term& term : terms) {
    throw_if_stopped(workshop_.stop);
    total = table_.map(term.is_negative ? Op::subtract : Op::add, {total, scaled(term.size, term.body)});
  }
  return elementwise(total);
}

/// Takes out the size of one term, if that leaves the others no longer, and a sign, so that a sum and its
/// negative have one body.
Rules::Term Rules::without_content(const NodePtr& sum) {
  constexpr std::size_t most_trials = 4;
  std::vector<Term> terms = terms_of(sum);
  Term content{false, table_.whole(1, {}, sum->device()), sum};
  for (std::size_t trial = 0; trial < std::min(terms.size(), most_trials); ++trial) {
    const NodePtr size = terms[trial].size;
    if (is_whole_leaf(*size, 1)) {
      break;
    }
    std::vector<Term> divided = terms;
    const bool divides = std::ranges::all_of(divided, [&](Term& term) {
      const NodePtr before = std::exchange(
          term.size,
          product_of(std::array{Multiplicand{term.size}, Multiplicand{size, true}}, {}, sum->device()));
      return weight(term.size) <= weight(before);
    });
    if (divides) {
      terms = std::move(divided);
      content.size = size;
      break;
    }
  }
  content.body = is_whole_leaf(*content.size, 1) ? sum : sum_of(terms);
  for (Term& term : terms) {
    term.is_negative = !term.is_negative;
  }
  if (NodePtr negated = sum_of(terms); precedes(negated, content.body)) {
    content = {true, content.size, std::move(negated)};
  }
  return content;
}

NodePtr Rules::factored(const NodePtr& node) {
  if (node->rank() == 0 || node->dtype() != DType::float64 || !is_map(node, Op::add, Op::subtract)) {
    return node;
  }
  const Term content = without_content(node);
  const NodePtr size = view(coefficient_of(content), placing({}, node->rank()), node->shape());
  const NodePtr product = table_.map(Op::multiply, {size, content.body});
  return weight(content.size) > 1 && weight(product) < weight(node) && !is_map(size, Op::divide, Op::negative)
             ? product
             : node;
}

/// An element-wise product with broadcasts, deltas or Contracts among its tensors is a product in index
/// notation. Null for any other node.
NodePtr Rules::indexed_product(const NodePtr& node) {
  if (const auto found = products_.find(node.get()); found != products_.end()) {
    return found->second;
  }
  bool is_negative = false;
  const std::vector<Multiplicand> parts = multiplicands_of(node, is_negative);
  const auto is_tensor = [&](const Multiplicand& part) { return facts(part.node).varies.any(); };
  if (std::ranges::count_if(parts, is_tensor) < 2 ||
      std::ranges::none_of(parts,
                           [&](const Multiplicand& part) { return is_tensor(part) && is_indexed(part); })) {
    return nullptr;
  }
  Network network(node->shape(), node->device());
  if (!open_all(network, parts, is_negative, first_labels(node->rank()))) {
    return nullptr;
  }
  const NodePtr normal = product(std::move(network));
  return products_[node.get()] = normal;
}

/// Products are put in index notation before the scalar simplifier may join factors on different axes, and
/// again after it, for any that it made.
NodePtr Rules::combination(const NodePtr& sum_or_product) {
  const Step step(*this);
  if (!step) {
    return elementwise(sum_or_product);
  }
  NodePtr simple = indexed_product(sum_or_product);
  simple = simple ? simple : elementwise(sum_or_product);
  if (!facts(simple).has_structure) {
    return simple;
  }
  std::vector<Term> terms = terms_of(simple);
  bool changed = false;
  for (Term& term : terms) {
    if (NodePtr normal = indexed_product(term.body); normal && normal != term.body) {
      term.body = std::move(normal);
      changed = true;
    }
  }
  return collected(changed ? sum_of(terms) : simple);
}

/// A choice between tensors that are zero off one diagonal is made on that diagonal.
NodePtr Rules::choice(const NodePtr& where) {
  NodePtr simple = elementwise(where);
  const Step step(*this);
  if (!step || !is_map(simple, Op::where) || !facts(simple).has_delta) {
    return simple;
  }
  std::array branches{network_of(simple->operands()[1]), network_of(simple->operands()[2])};
  std::vector<Factor> deltas;
  for (Network& branch : branches) {
    branch.eliminate_deltas();
    std::ranges::copy_if(branch.factors, std::back_inserter(deltas), &Factor::is_delta);
  }
  const NodePtr& condition = simple->operands()[0];
  const AxisSet varies = facts(condition).varies;
  for (const Factor& delta : deltas) {
    const auto is_diagonal = [&](std::size_t branch) {
      return facts(simple->operands()[branch + 1]).is_zero ||
             std::ranges::any_of(branches[branch].factors, [&](const Factor& factor) {
               return factor.is_delta() && factor.labels == delta.labels;
             });
    };
    const Label first = delta.labels[0];
    const Label second = delta.labels[1];
    if (!is_diagonal(0) || !is_diagonal(1) || (varies[first] && varies[second])) {
      continue;
    }
    Labels others = first_labels(simple->rank());
    others.erase(others.begin() + second);
    const Shape shape = drop_axes(simple->shape(), AxisSet().set(second));
    View along = view_along(AxisSet().set().reset(second), simple->rank());
    along.axes[first].source = varies[second] ? second : first;
    Operands operands{view(condition, along, shape)};
    for (const NodePtr& branch : {simple->operands()[1], simple->operands()[2]}) {
      Network diagonal(shape, simple->device());
      Labels labels = first_labels(shape.size());
      labels.insert(labels.begin() + second, first);
      open(diagonal, branch, labels);
      operands.push_back(product(std::move(diagonal)));
    }
    Network whole(simple->shape(), simple->device());
    whole.factors.push_back(delta);
    open(whole, choice(table_.map(Op::where, std::move(operands))), others);
    return product(std::move(whole));
  }
  return simple;
}

}  // namespace ricci::core::indexed
