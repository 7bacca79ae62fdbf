#include "eval/calculus/cofactors.hpp"

#include "eval/calculus/levels.hpp"
#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/reduction.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view caller = "the derivative of det";

// Up to this size the cofactors are written out, as polynomials.
constexpr std::int64_t small = 3;

/// A number for each matrix, shaped to broadcast against them.
Term for_each_matrix(Context& context, const NodePtr& numbers) {
  return {context, as_columns(as_columns(numbers))};
}

Term determinants_of(const MatrixTerm& a) {
  return for_each_matrix(a.context(), determinant(a.context(), a.node(), caller).value);
}

MatrixTerm inverse_of(const MatrixTerm& a) {
  return a.with(inverse(a.context(), a.node(), caller));
}

MatrixTerm small_cofactors(const MatrixTerm& a) {
  const std::int64_t n = a.rows();
  if (n == 1) {
    return a.with(a.elements().filled(1).node());
  }
  const MatrixTerm tall = a.above(a.some_rows(0, n - 1));
  const MatrixTerm tiled = tall.beside(tall.some_columns(0, n - 1));
  const auto rolled = [&](std::int64_t up, std::int64_t left) {
    return tiled.some_rows(up, n).some_columns(left, n);
  };
  if (n == 2) {
    return rolled(1, 1).only(a.places(Op::equal), -rolled(1, 1));
  }
  return rolled(1, 1).times(rolled(2, 2)) - rolled(1, 2).times(rolled(2, 1));
}

/// In the bases of its singular vectors, which are held fixed, a matrix is [[P, Q], [R, T]] with the least
/// singular values in a small T. By the inverse of blocks, its adjugate needs only that of the Schur
/// complement of P, which takes no division.
MatrixTerm singular_cofactors(const MatrixTerm& given) {
  Context& context = given.context();
  const MatrixTerm a = given.with(make_cast(given.node(), promote(given.node()->dtype(), DType::float64)));
  const MatrixTerm fixed = a.with(detached(a.node()));
  const std::vector<NodePtr> factors = svd(context, fixed.node(), Factorise::Vectors::reduced, caller);
  const MatrixTerm uh = a.with(factors[0]).adjoint();
  const MatrixTerm sizes = a.with(as_columns(factors[1]));
  const MatrixTerm v = a.with(factors[2]).adjoint();
  const MatrixTerm turned = sizes.only(a.places(Op::equal)) + uh * (a - fixed) * v;

  // If P is singular too, the determinant's first three derivatives are zero.
  constexpr double negligible = 1e-32;
  const std::int64_t k = a.rows() - small;
  const Term counts = sizes.some_rows(k - 1, 1).elements() > sizes.some_rows(0, 1).times(negligible);
  const MatrixTerm corner = turned.some_rows(0, k).some_columns(0, k);
  const MatrixTerm p = corner.only(counts, corner.places(Op::equal));
  const MatrixTerm p_inverse = inverse_of(p);
  const MatrixTerm x = p_inverse * turned.some_rows(0, k).some_columns(k, small);
  const MatrixTerm r = turned.some_rows(k, small).some_columns(0, k);
  const MatrixTerm complement = turned.some_rows(k, small).some_columns(k, small) - r * x;

  const MatrixTerm right = p_inverse * uh.some_rows(0, k);
  const MatrixTerm adjugate = (v.some_columns(0, k) * right).times(determinants_of(complement)) +
                              (v.some_columns(k, small) - v.some_columns(0, k) * x) *
                                  small_cofactors(complement).transposed() *
                                  (uh.some_rows(k, small) - r * right);
  const Term scale = determinants_of(p) * determinants_of((v * uh).adjoint());
  return a.with(make_cast(adjugate.transposed().times(scale).only(counts).node(), given.node()->dtype()));
}

}  // namespace

MatrixTerm cofactors(const MatrixTerm& a, const NodePtr& determinants) {
  if (a.rows() <= small) {
    return small_cofactors(a);
  }
  Context& context = a.context();
  const Term det = for_each_matrix(context, determinants);
  const Term is_singular = det.equals(0.0);
  const MatrixTerm dual = inverse_of(a.only(is_singular.map(Op::invert), a.places(Op::equal))).transposed();

  // The determinant's condition number, which no scaling of rows or columns changes, is n at best.
  constexpr double most_loss = 1e4;
  const AxisSet matrix_axes = AxisSet().set(determinants->rank()).set(determinants->rank() + 1);
  const Term condition(context,
                       reduce(Op::add, a.times(dual).elements().map(Op::abs).node(), matrix_axes, true));
  const Term is_doubtful = is_singular | (condition > most_loss * static_cast<double>(a.rows()));
  MatrixTerm quick = dual.times(det);
  if (is_doubtful.node()->lacks_value()) {
    return singular_cofactors(a.only(is_doubtful)).only(is_doubtful, quick);
  }
  if (!any_true(context, is_doubtful.node())) {
    return quick;
  }
  // An svd costs ten inverses, so the rest of a batch is spared it.
  const Shape list{determinants->size(), a.rows(), a.rows()};
  const Value picked = make_reshape(is_doubtful.node(), {list.front()});
  const MatrixTerm doubtful = a.with(index_tensor(context, make_reshape(a.node(), list), picked));
  NodePtr all = make_reshape(quick.node(), list);
  assign_tensor(context, all, {&picked, 1}, singular_cofactors(doubtful));
  return a.with(make_reshape(all, a.node()->shape()));
}

}  // namespace ricci::core
