// The rules of solve, inv, det, slogdet and cholesky.
#include <numeric>

#include "eval/calculus/cofactors.hpp"
#include "eval/calculus/rules.hpp"
#include "eval/calculus/triangles.hpp"
#include "eval/plan/labels.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/contraction.hpp"
#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/matrix_term.hpp"

namespace ricci::core {
namespace {

using Kind = MatrixFunction::Kind;

NodePtr applied(Context& context, Kind kind, const Operands& operands) {
  const NodePtr& a = operands.front();
  switch (kind) {
    case Kind::solve:
      return solve_each(context, a, operands.back());
    case Kind::inverse:
      return inverse(context, a, "inv");
    case Kind::determinant:
      return determinant(context, a, "det").value;
    case Kind::sign:
      return determinant(context, a, "slogdet").sign;
    case Kind::log_determinant:
      return determinant(context, a, "slogdet").logarithm;
    case Kind::cholesky:
      break;
  }
  return cholesky(context, a, false);
}

/// `a` times the matrices or vectors `b`, which have its leading axes.
NodePtr times_each(const MatrixTerm& a, const NodePtr& b) {
  const std::size_t rank = a.node()->rank();
  if (b->rank() == rank) {
    return (a * a.with(b)).node();
  }
  Labels all(rank);
  std::iota(all.begin(), all.end(), Label{0});
  const Labels rows(all.begin(), all.end() - 1);
  Labels columns = rows;
  columns.back() = all.back();
  return contract(a.context(), std::array{a.node(), b}, std::array{all, columns}, rows);
}

/// For each pair of matrices, the sum of the products of their elements.
Term paired(const MatrixTerm& first, const NodePtr& second) {
  Labels all(second->rank());
  std::iota(all.begin(), all.end(), Label{0});
  return {first.context(), contract(first.context(), std::array{first.node(), second}, std::array{all, all},
                                    {all.begin(), all.end() - 2})};
}

NodePtr solution_tangent(const Site& site, Nodes tangents) {
  Context& context = site.context();
  NodePtr change = tangents[1];
  if (tangents[0]) {
    const Term moved(context, times_each({context, tangents[0]}, site.result()));
    change = (change ? Term(context, change) - moved : -moved).node();
  }
  // A formula has the inverse, since products are what the simplifier can rearrange.
  return site.is_symbolic() ? times_each({context, inverse(context, site.operand(0), "solve")}, change)
                            : solve_each(context, site.operand(0), change);
}

/// That of the complex logarithm of the determinant.
Term logarithm_tangent(const Site& site, const NodePtr& tangent) {
  const MatrixTerm inverted(site.context(),
                            inverse(site.context(), site.operand(0), "the derivative of slogdet"));
  return paired(inverted.transposed(), tangent);
}

NodePtr determinant_tangent(const Site& site, const NodePtr& tangent) {
  const MatrixTerm a(site.context(), site.operand(0));
  if (site.is_symbolic() || a.node()->holds_symbols()) {
    return (Term(site.context(), site.result()) * logarithm_tangent(site, tangent)).node();
  }
  return paired(cofactors(a, site.result()), tangent).node();
}

NodePtr sign_tangent(const Site& site, const NodePtr& tangent) {
  if (!is_complex(tangent->dtype())) {
    return nullptr;
  }
  const Term change = logarithm_tangent(site, tangent);
  return ((change - real_part(change.node())) * site.result()).node();
}

}  // namespace

NodePtr reapply(const MatrixFunction& how, Reapplication& given) {
  return applied(given.context, how.kind, given.operands);
}

NodePtr push_forward(const MatrixFunction& how, const Site& site, Nodes tangents) {
  const auto matrices = [&](const NodePtr& node) { return MatrixTerm(site.context(), node); };
  switch (how.kind) {
    case Kind::solve:
      return solution_tangent(site, tangents);
    case Kind::inverse:
      return (-(matrices(site.result()) * matrices(tangents[0]) * matrices(site.result()))).node();
    case Kind::determinant:
      return determinant_tangent(site, tangents[0]);
    case Kind::sign:
      return sign_tangent(site, tangents[0]);
    case Kind::log_determinant:
      return real_part(logarithm_tangent(site, tangents[0]).node());
    case Kind::cholesky:
      break;
  }
  return cholesky_tangent(matrices(site.result()), matrices(tangents[0])).node();
}

NodePtr pull_back(const MatrixFunction& how, const Site& site, std::size_t operand,
                  const NodePtr& cotangent) {
  if (how.kind == Kind::solve && operand == 1 && !site.is_symbolic()) {
    return solve_each(site.context(), MatrixTerm(site.context(), site.operand(0)).transposed().node(),
                      cotangent);
  }
  return transposed_push(site, operand, cotangent);
}

NodePtr batch(const MatrixFunction& how, Batching& given) {
  if (!given.is_batched(0)) {
    const NodePtr& a = given.operands[0];
    const NodePtr& b = given.operands[1];
    return given.node.rank() < a->rank() ? as_vectors(solve_many(given.context, a, as_columns(b)))
                                         : solve_many(given.context, a, b);
  }
  given.operands.back() = given.spread(given.operands.size() - 1);
  return applied(given.context, how.kind, given.operands);
}

}  // namespace ricci::core
