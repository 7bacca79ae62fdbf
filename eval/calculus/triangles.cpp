#include "eval/calculus/triangles.hpp"

#include "eval/tensor/factorisation.hpp"
#include "expr/formula.hpp"

namespace ricci::core {
namespace {

bool is_worth_halving(const MatrixTerm& l) {
  constexpr std::int64_t most_whole = 128;
  return !is_formula(*l.node()) && l.rows() > most_whole;
}

/// The blocks on and below the diagonal.
struct Halves {
  MatrixTerm top;
  MatrixTerm corner;
  MatrixTerm bottom;

  static Halves of(const MatrixTerm& whole) {
    const std::int64_t first = whole.rows() / 2;
    const std::int64_t second = whole.rows() - first;
    const MatrixTerm rest = whole.some_rows(first, second);
    return {whole.some_rows(0, first).some_columns(0, first), rest.some_columns(0, first),
            rest.some_columns(first, second)};
  }

  [[nodiscard]] MatrixTerm joined() const {
    return top.beside(top.zeros(top.rows(), bottom.columns())).above(corner.beside(bottom));
  }
};

}  // namespace

MatrixTerm lower_inverse(const MatrixTerm& l, std::string_view caller) {
  if (!is_worth_halving(l)) {
    return l.with(inverse(l.context(), l.node(), caller));
  }
  const Halves blocks = Halves::of(l);
  const MatrixTerm top = lower_inverse(blocks.top, caller);
  const MatrixTerm bottom = lower_inverse(blocks.bottom, caller);
  return Halves{top, -(bottom * blocks.corner * top), bottom}.joined();
}

MatrixTerm cholesky_tangent(const MatrixTerm& l, const MatrixTerm& change) {
  constexpr std::string_view caller = "the derivative of cholesky";
  if (!is_worth_halving(l)) {
    const MatrixTerm whitening = lower_inverse(l, caller);
    return (l * (whitening * change.lower_half().plus_adjoint() * whitening.adjoint()).lower_half()).lower();
  }
  const Halves factor = Halves::of(l);
  const Halves changes = Halves::of(change);
  const MatrixTerm top = cholesky_tangent(factor.top, changes.top);
  const MatrixTerm corner =
      (changes.corner - factor.corner * top.adjoint()) * lower_inverse(factor.top, caller).adjoint();
  const MatrixTerm complement = changes.bottom - (corner * factor.corner.adjoint()).plus_adjoint();
  return Halves{top, corner, cholesky_tangent(factor.bottom, complement)}.joined();
}

}  // namespace ricci::core
