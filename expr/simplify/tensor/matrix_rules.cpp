// Inverses, solutions and determinants.

#include "expr/build.hpp"
#include "expr/simplify/tensor/rules.hpp"

namespace ricci::core::indexed {
namespace {

using Kind = MatrixFunction::Kind;

bool is_function(const NodePtr& node, Kind kind) {
  const auto* function = as<MatrixFunction>(node);
  return function != nullptr && function->kind == kind;
}

/// Whether the network is a matrix, with an Identity on its two axes.
bool is_diagonal(const Network& network) {
  return network.rank == 2 && std::ranges::any_of(network.factors, &Factor::is_delta);
}

/// The vector on the diagonal of such a network.
Network diagonal_of(const Network& network) {
  Members members = network.all();
  std::erase_if(members, [&](std::size_t member) { return network.factors[member].is_delta(); });
  Network diagonal = network.part(members, {0});
  diagonal.scalars = network.scalars;
  return diagonal;
}

/// Whether the network is a product of square matrices, each a formula.
bool is_square_chain(const Network& network) {
  return network.rank == 2 && network.factors.size() > 1 && network.components().size() == 1 &&
         std::ranges::all_of(network.factors, [&](const Factor& factor) {
           return is_formula(*factor.node) && factor.node->shape() == network.shape() &&
                  network.incidence(factor.labels[0]) == 2 && network.incidence(factor.labels[1]) == 2;
         });
}

}  // namespace

NodePtr Rules::matrix_function(const NodePtr& node) {
  const NodePtr& matrices = node->operands()[0];
  const Step step(*this);
  if (!step || !is_formula(*matrices)) {
    return node;
  }
  switch (const Kind kind = as<MatrixFunction>(node)->kind) {
    case Kind::inverse:
      return inverse(matrices);
    case Kind::determinant:
      return determinant(matrices);
    case Kind::sign:
    case Kind::log_determinant:
      return applied(kind, upright(matrices));
    case Kind::solve: {
      // A solution is cheaper and more accurate than a product with the inverse, so it stays if it can.
      could_distribute_ = true;
      NodePtr multiplied = product(network_of(node));
      return distributes_ || weight(multiplied) < weight(node) ? multiplied : node;
    }
    case Kind::cholesky:
      break;
  }
  return as<Identity>(matrices) != nullptr ? matrices : node;
}

/// A constant is kept a formula, since no algebra knows a MatrixFunction.
NodePtr Rules::applied(Kind kind, const NodePtr& matrices) {
  TensorType type = matrices->type();
  type.shape.resize(matrices->rank() - (kind == Kind::inverse ? 0 : 2));
  const NodePtr operand =
      matrices->traced()
          ? matrices
          : table_.map(Op::multiply, {table_.whole(1, matrices->shape(), matrices->device()), matrices});
  return table_.intern(make_node(MatrixFunction{kind}, std::move(type), {operand}));
}

NodePtr Rules::inverse(const NodePtr& matrices) {
  const auto reciprocal = [&](const NodePtr& node) {
    return product_of(std::array{Multiplicand{node, true}}, node->shape(), node->device());
  };
  Network network(matrices->shape(), matrices->device());
  if (Network opened = network_of(matrices); is_diagonal(opened)) {
    network.factors.push_back(*std::ranges::find_if(opened.factors, &Factor::is_delta));
    open(network, reciprocal(product(diagonal_of(opened))), {0});
    return product(std::move(network));
  }
  Term term = term_of(matrices);
  if (is_map(term.body, Op::add, Op::subtract)) {
    const Term content = without_content(term.body);
    term = {term.is_negative != content.is_negative, scaled(term.size, content.size), content.body};
  }
  if (!is_formula(*term.body)) {
    return applied(Kind::inverse, matrices);
  }
  const NodePtr standing = upright(term.body);
  const NodePtr inverted =
      is_function(standing, Kind::inverse) ? standing->operands()[0] : applied(Kind::inverse, standing);
  return scaled(reciprocal(coefficient_of(term)), standing == term.body ? inverted : transposed(inverted));
}

NodePtr Rules::determinant(const NodePtr& matrices) {
  const NodePtr standing = upright(matrices);
  const Shape batch(matrices->shape().begin(), matrices->shape().end() - 2);
  std::vector<Multiplicand> parts;
  if (is_function(standing, Kind::inverse)) {
    parts.push_back({applied(Kind::determinant, standing->operands()[0]), true});
  } else if (as<Contract>(standing) != nullptr && is_square_chain(network_of(standing))) {
    could_distribute_ = true;
    for (const NodePtr& factor : distributes_ ? standing->operands() : Operands{standing}) {
      parts.push_back(
          {is_function(factor, Kind::inverse) ? determinant(factor) : applied(Kind::determinant, factor)});
    }
  } else if (as<Identity>(standing) == nullptr) {
    parts.push_back({applied(Kind::determinant, standing)});
  }
  return product_of(parts, batch, matrices->device());
}

bool Rules::open_solution(Network& network, const NodePtr& node, const Labels& labels) {
  if (!is_function(node, Kind::solve) || !is_formula(*node->operands()[0]) ||
      network.extents.size() == max_labels) {
    return false;
  }
  const Step step(*this);
  if (!step || !make_room(network, 2)) {
    return false;
  }
  const NodePtr& matrices = node->operands()[0];
  const std::size_t rows = matrices->rank() - 2;
  Labels of_inverse(labels.begin(), labels.begin() + rows + 1);
  Labels of_target = labels;
  of_target[rows] = of_inverse.emplace_back(network.add_label(matrices->shape().back()));
  open(network, inverse(matrices), of_inverse);
  open(network, node->operands()[1], of_target);
  return true;
}

/// Looks along the chain on one side of an inverse for the matrix that it inverts, which may be a product.
bool Rules::cancel_inverse(Network& network, std::size_t member, std::size_t side) {
  const Factor inverse = network.factors[member];
  const NodePtr& matrix = inverse.node->operands()[0];
  const std::size_t longest = as<Contract>(matrix) != nullptr ? matrix->operands().size() : 1;
  const Label start = inverse.labels[side];
  Members passed{member};
  for (Label end = start;
       passed.size() <= longest && network.is_summed(end) && network.incidence(end) == 2;) {
    const Members others = network.all_but(passed);
    const auto next =
        std::ranges::find_if(others, [&](std::size_t other) { return network.factors[other].holds(end); });
    if (next == others.end() || network.factors[*next].labels.size() != 2) {
      return false;
    }
    const Labels& labels = network.factors[*next].labels;
    end = labels[labels[0] == end ? 1 : 0];
    passed.push_back(*next);
    const Members chain(passed.begin() + 1, passed.end());
    if ((chain.size() == 1 || chain.size() == longest) &&
        built(network.part(chain, side == 1 ? Labels{start, end} : Labels{end, start})) == matrix) {
      const Labels ends{inverse.labels[1 - side], end};
      network.remove(passed, set_of(ends));
      add_factor(network, table_.intern(make_identity(matrix->shape()[0], network.device)), ends);
      return true;
    }
  }
  return false;
}

bool Rules::cancel_inverse(Network& network) {
  return std::ranges::any_of(network.all(), [&](std::size_t member) {
    const NodePtr node = network.factors[member].node;
    return is_function(node, Kind::inverse) && node->rank() == 2 &&
           (cancel_inverse(network, member, 0) || cancel_inverse(network, member, 1));
  });
}

}  // namespace ricci::core::indexed
