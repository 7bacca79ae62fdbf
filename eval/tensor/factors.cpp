#include "eval/tensor/factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "eval/calculus/levels.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/matrix_term.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

using Kind = Factorise::Kind;
using Vectors = Factorise::Vectors;
using Part = FactorOf::Part;

// The workspace of eigh and svd is up to five times the matrix.
constexpr std::int64_t max_spectral_elements = 400'000'000;

bool iterates(Kind kind) {
  return kind == Kind::eigh || kind == Kind::svd;
}

std::string_view fault_of(Kind kind) {
  if (kind == Kind::solve) {
    return "is singular; lstsq and pinv take such matrices";
  }
  return kind == Kind::cholesky ? "is not positive definite" : "did not converge";
}

void require_within_limits(const Factorise& how, const Packing& packing, const Shape& a,
                           std::string_view caller) {
  const auto require = [&](const Shape& matrices, std::int64_t limit, std::string_view advice) {
    if (matrices.size() == a.size() && rows_of(matrices) * matrices.back() > limit) {
      fail(ErrorKind::limit, "{}: a matrix of {} by {} is past the limit of {} elements{}", caller,
           rows_of(matrices), matrices.back(), limit, advice);
    }
  };
  require(a, iterates(how.kind) ? max_spectral_elements : max_matrix_elements, "");
  for (const Factor factor : {Factor::left, Factor::right}) {
    require(packing.shape(factor), max_matrix_elements,
            how.vectors == Vectors::full ? "; ask for reduced factors" : "");
  }
}

/// Fails if any of `flags`, one for each matrix, is true.
void refuse_flagged(Context& context, const NodePtr& flags, std::string_view caller, std::string_view fault) {
  if (!any_true(context, flags)) {
    return;
  }
  if (flags->size() == 1) {
    fail(ErrorKind::value, "{}: the matrix {}", caller, fault);
  }
  auto first = item(context, arg_reduce(context, Op::maximum, flags, all_axes(flags->rank()), false))
                   .as<std::int64_t>();
  Shape place = flags->shape();
  for (auto extent = place.rbegin(); extent != place.rend(); ++extent) {
    first /= std::exchange(*extent, first % *extent);
  }
  fail(ErrorKind::value, "{}: matrix [{}] of the batch {}", caller, fmt::join(place, ", "), fault);
}

/// On such a matrix LAPACK may iterate for ever, or write to standard output.
void require_finite(Context& context, const NodePtr& a, std::string_view caller) {
  const NodePtr faults = compute(context, Op::invert, {compute(context, Op::isfinite, {a})});
  const AxisSet matrix_axes = AxisSet().set(a->rank() - 2).set(a->rank() - 1);
  refuse_flagged(context, reduce(Op::add, faults, matrix_axes), caller,
                 "holds nan or inf, so it cannot converge");
}

bool is_reflectors(const FactorOf& which) {
  return which == FactorOf{{Kind::qr, Vectors::none}, Part::left};
}

Factor place_of(const FactorOf& which) {
  if (which.part == Part::values) {
    return Factor::values;
  }
  return which.part == Part::right || is_reflectors(which) ? Factor::right : Factor::left;
}

TensorType type_of(const FactorOf& which, const GraphNode& a) {
  TensorType type{factor_dtype(a.dtype()), Packing(which.how, a.shape(), a.shape()).shape(place_of(which))};
  if (which.part == Part::values) {
    type.dtype = iterates(which.how.kind) ? real_dtype(type.dtype) : type.dtype;
  } else if (is_reflectors(which)) {
    std::iter_swap(type.shape.end() - 2, type.shape.end() - 1);
  } else if (which.how.kind == Kind::qr && which.part == Part::right) {
    const std::int64_t rows = rows_of(a.shape());
    *(type.shape.end() - 2) = which.how.vectors == Vectors::full ? rows : std::min(rows, a.shape().back());
  }
  return type;
}

/// R, without the reflectors that lie below its diagonal.
NodePtr triangular_factor(const MatrixTerm& stored, std::int64_t rows, Vectors vectors) {
  const MatrixTerm r = stored.some_rows(0, std::min(stored.rows(), stored.columns())).upper();
  if (vectors == Vectors::none) {
    force(r.context(), r.node());  // Or it would keep all the reflectors.
  }
  return r.above(r.zeros(rows - r.rows(), r.columns())).node();
}

}  // namespace

NodePtr factorise(Context& context, const Factorise& how, Operands operands, std::string_view caller) {
  const NodePtr a = operands.front();
  require_same_device(a->device(), operands.back()->device());
  if (is_symbolic(a->shape())) {
    fail(ErrorKind::shape, "{} needs extents that are numbers, not shape {}: declare the symbol with those",
         caller, to_string(a->shape()));
  }
  if (a->size() == 0) {
    return nullptr;
  }
  const Packing packing(how, a->shape(), operands.back()->shape());
  require_within_limits(how, packing, a->shape(), caller);
  if (iterates(how.kind) && !a->lacks_value()) {
    require_finite(context, how.kind == Kind::eigh ? MatrixTerm(context, a).lower().node() : a, caller);
  }
  const TensorType type{promote(promote(a->dtype(), operands.back()->dtype()), DType::float64),
                        packing.shape()};
  for (NodePtr& operand : operands) {
    operand = make_cast(operand, type.dtype);
  }
  NodePtr packed = make_node(how, type, std::move(operands));
  if (can_check(context, *packed)) {
    force(context, packed);
  }
  if (!packed->traced()) {
    refuse_flagged(context,
                   compute(context, Op::not_equal, {unpacked(packed, packing, Factor::status), false}),
                   caller, fault_of(how.kind));
  }
  return packed;
}

NodePtr unpacked(const NodePtr& packed, const Packing& packing, Factor factor) {
  return make_view(packed, packing.view(factor), packing.shape(factor));
}

NodePtr factor_of(Context& context, const FactorOf& which, const NodePtr& a, const NodePtr& packed) {
  const TensorType type = type_of(which, *a);
  if (!packed) {
    // Of empty matrices, the only factors that have elements are full orthogonal ones.
    return which.part == Part::values ? make_zeros(type, a->device())
                                      : identities(context, type, a->device());
  }
  if (a->traced() || packed->traced()) {
    return make_node(which, type, {a, packed});
  }
  const NodePtr stored =
      make_cast(unpacked(packed, {which.how, a->shape(), a->shape()}, place_of(which)), type.dtype);
  if (which.how.kind == Kind::qr && which.part == Part::right) {
    return triangular_factor({context, stored}, rows_of(type.shape), which.how.vectors);
  }
  return is_reflectors(which) ? MatrixTerm(context, stored).transposed().node() : stored;
}

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 6> names{"solve", "det", "cholesky", "qr", "eigh", "svd"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace ricci::core
