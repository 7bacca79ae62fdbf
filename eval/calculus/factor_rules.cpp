// The rules of qr, eigh and svd. The phase of a complex eigenvector or singular vector is arbitrary, so only
// what does not depend on it has a derivative.
#include "eval/calculus/rules.hpp"
#include "eval/calculus/triangles.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/factors.hpp"
#include "eval/tensor/matrix_term.hpp"
#include "eval/tensor/reduction.hpp"

namespace ricci::core {
namespace {

using Kind = Factorise::Kind;
using Vectors = Factorise::Vectors;
using Part = FactorOf::Part;

bool is_square(const GraphNode& a) {
  return rows_of(a.shape()) == a.shape().back();
}

/// The factors that a rule builds on. Those of qr and svd are the reduced ones, factorised anew if the
/// site's are not.
class Siblings {
 public:
  Siblings(const Site& site, const Factorise& how)
      : context_(site.context()), how_(how), a_(site.operand(0)) {
    if (how.vectors == Vectors::reduced || (how.vectors == Vectors::full && is_square(*a_))) {
      packed_ = site.operand(1);
    } else {
      how_.vectors = Vectors::reduced;
      packed_ = factorise(context_, how_, {a_}, name_of(how.kind));
    }
  }

  [[nodiscard]] MatrixTerm left() const { return {context_, part(Part::left)}; }
  [[nodiscard]] MatrixTerm right() const { return {context_, part(Part::right)}; }

  /// As a row.
  [[nodiscard]] MatrixTerm values() const {
    return MatrixTerm(context_, as_columns(part(Part::values))).transposed();
  }

 private:
  [[nodiscard]] NodePtr part(Part which) const { return factor_of(context_, {how_, which}, a_, packed_); }

  Context& context_;
  Factorise how_;
  NodePtr a_;
  NodePtr packed_;
};

/// The real diagonal of the adjoint of `u` times `moved`. No value is divided by, so repeated ones do no
/// harm.
NodePtr values_tangent(const MatrixTerm& u, const MatrixTerm& moved) {
  const NodePtr terms = real_part(moved.times(u.conjugated()).node());
  return reduce(Op::add, terms, AxisSet().set(terms->rank() - 2));
}

/// The reciprocals where `wanted` holds, and else zeros, with no pole in the derivative of those.
MatrixTerm reciprocals(const MatrixTerm& numbers, const Term& wanted) {
  return numbers.with((1.0 / numbers.only(wanted, 1.0).elements()).node()).only(wanted);
}

/// 1 / (values[j] - values[i]) off the diagonal. It is infinite between equal values, whose vectors have no
/// derivative.
MatrixTerm reciprocal_gaps(const MatrixTerm& values) {
  const MatrixTerm gaps = values - values.transposed();
  return reciprocals(gaps, gaps.places(Op::not_equal));
}

NodePtr eigh_tangent(const Siblings& factors, Part part, const MatrixTerm& change) {
  const MatrixTerm v = factors.left();
  const MatrixTerm moved = change.lower_half().plus_adjoint() * v;
  if (part == Part::values) {
    return values_tangent(v, moved);
  }
  return (v * (v.adjoint() * moved).times(reciprocal_gaps(factors.values()))).node();
}

/// That of `u`, where `moved` is the change of the matrix times its right singular vectors.
MatrixTerm singular_vectors_tangent(const MatrixTerm& u, const MatrixTerm& values, const MatrixTerm& moved) {
  const MatrixTerm turned = u.adjoint() * moved;
  const MatrixTerm sums = values + values.transposed();
  const MatrixTerm rotation = (turned.plus_adjoint().times(reciprocal_gaps(values)) +
                               (turned - turned.adjoint()).times(reciprocals(sums, sums.elements() > 0.0)))
                                  .times(0.5);
  if (u.rows() == u.columns()) {
    return u * rotation;
  }
  const Term inverted = 1.0 / values.elements();
  return u * (rotation - turned.times(inverted)) + moved.times(inverted);
}

NodePtr svd_tangent(const Siblings& factors, Part part, const MatrixTerm& change) {
  const MatrixTerm u = factors.left();
  const MatrixTerm v = factors.right().adjoint();
  if (part == Part::right) {
    return singular_vectors_tangent(v, factors.values(), change.adjoint() * u).adjoint().node();
  }
  return part == Part::values ? values_tangent(u, change * v)
                              : singular_vectors_tangent(u, factors.values(), change * v).node();
}

/// Q follows from the first columns of a wide matrix alone.
MatrixTerm qr_tangent(const Siblings& factors, Part part, const MatrixTerm& change) {
  const MatrixTerm q = factors.left();
  const MatrixTerm r = factors.right();
  const std::int64_t k = r.rows();
  const MatrixTerm moved =
      change.some_columns(0, k) *
      lower_inverse(r.some_columns(0, k).transposed(), "the derivative of qr").transposed();
  const MatrixTerm turned = q.adjoint() * moved;
  // What is left of `turned` without Q's rotation, which is skew: it is upper, and has R's real diagonal.
  const MatrixTerm stretch = turned.plus_adjoint().lower_half().adjoint();
  if (part == Part::left) {
    return moved - q * stretch;
  }
  return (k == r.columns() ? stretch * r : q.adjoint() * change + (stretch - turned) * r).upper();
}

void require_derivative(const FactorOf& which, const GraphNode& a) {
  const auto [kind, vectors] = which.how;
  if (kind == Kind::qr && vectors == Vectors::none && which.part != Part::right) {
    fail(ErrorKind::value, R"(qr: the mode "raw" has no derivative: use "reduced")");
  }
  if (kind == Kind::qr && vectors == Vectors::full && which.part == Part::left &&
      rows_of(a.shape()) > a.shape().back()) {
    fail(
        ErrorKind::value,
        R"(qr: the complete Q of a tall matrix is not unique, and has no derivative: use the mode "reduced")");
  }
  if (kind == Kind::svd && vectors == Vectors::full && which.part != Part::values && !is_square(a)) {
    fail(ErrorKind::value,
         "svd: the full factors of a matrix that is not square are not unique, and have no derivative: pass "
         "full_matrices=False");
  }
}

}  // namespace

NodePtr reapply(const Factorise& how, Reapplication& given) {
  return factorise(given.context, how, std::move(given.operands), name_of(how.kind));
}

NodePtr reapply(const FactorOf& how, Reapplication& given) {
  return factor_of(given.context, how, given.operands[0], given.operands[1]);
}

NodePtr push_forward(const FactorOf& how, const Site& site, Nodes tangents) {
  if (!tangents[0]) {
    return nullptr;
  }
  require_derivative(how, *tangents[0]);
  const Siblings factors(site, how.how);
  const MatrixTerm change(site.context(), tangents[0]);
  if (how.how.kind == Kind::qr) {
    const MatrixTerm reduced = qr_tangent(factors, how.part, change);
    return reduced.above(reduced.zeros(rows_of(site.node().shape()) - reduced.rows(), reduced.columns()))
        .node();
  }
  return how.how.kind == Kind::eigh ? eigh_tangent(factors, how.part, change)
                                    : svd_tangent(factors, how.part, change);
}

}  // namespace ricci::core
