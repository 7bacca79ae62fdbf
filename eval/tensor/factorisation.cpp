#include "eval/tensor/factorisation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "algebra/factorisation.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "expr/build.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

using Kind = Factorise::Kind;
using Vectors = Factorise::Vectors;

// LAPACK counts in 32 bits, and the workspace of eigh and svd is up to five times the matrix.
constexpr std::int64_t max_elements = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t max_spectral_elements = 400'000'000;

bool iterates(Kind kind) {
  return kind == Kind::eigh || kind == Kind::svd;
}

Shape with_matrices(Shape batch, std::int64_t rows, std::int64_t columns) {
  batch.insert(batch.end(), {rows, columns});
  return batch;
}

NodePtr transposed(const NodePtr& matrices) {
  return make_swap(matrices, matrices->rank() - 2, matrices->rank() - 1);
}

/// Compares each row's index with each column's.
NodePtr compare_indices(Context& context, Op op, const Shape& matrices, Device device) {
  const std::int64_t rows = rows_of(matrices);
  return compute(context, op,
                 {make_reshape(make_count(rows, device), {rows, 1}), make_count(matrices.back(), device)});
}

NodePtr triangle(Context& context, const NodePtr& a, bool upper) {
  const NodePtr inside =
      compare_indices(context, upper ? Op::less_equal : Op::greater_equal, a->shape(), a->device());
  return compute(context, Op::where, {inside, a, false});
}

void require_matrices(const NodePtr& a, std::string_view caller) {
  if (a->rank() < 2) {
    fail(ErrorKind::shape, "{} takes a matrix or a batch of them, not shape {}", caller,
         to_string(a->shape()));
  }
}

void require_within_limits(const Factorise& how, const Packing& packing, const Shape& a,
                           std::string_view caller) {
  const auto require = [&](const Shape& matrices, std::int64_t limit, std::string_view advice) {
    if (matrices.size() == a.size() && rows_of(matrices) * matrices.back() > limit) {
      fail(ErrorKind::limit, "{}: a matrix of {} by {} is past the limit of {} elements{}", caller,
           rows_of(matrices), matrices.back(), limit, advice);
    }
  };
  require(a, iterates(how.kind) ? max_spectral_elements : max_elements, "");
  for (const Factor factor : {Factor::left, Factor::right}) {
    require(packing.shape(factor), max_elements,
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

/// A Factorise, computed and found to have succeeded.
class Factors {
 public:
  Factors(Context& context, const Factorise& how, Operands operands, std::string_view caller)
      : context_(context),
        packing_(how, operands.front()->shape(), operands.back()->shape()),
        dtype_(promote(factor_dtype(operands.front()->dtype()), factor_dtype(operands.back()->dtype()))),
        device_(common_device({operands.data(), operands.size()})) {
    const NodePtr a = operands.front();
    if (a->size() == 0) {
      return;
    }
    require_within_limits(how, packing_, a->shape(), caller);
    if (iterates(how.kind)) {
      require_finite(context, how.kind == Kind::eigh ? triangle(context, a, false) : a, caller);
    }
    const TensorType type{promote(dtype_, DType::float64), packing_.shape()};
    for (NodePtr& operand : operands) {
      operand = make_cast(operand, type.dtype);
    }
    packed_ = make_node(how, type, std::move(operands));
    force(context, packed_);
    refuse_flagged(context, compute(context, Op::not_equal, {part(Factor::status), false}), caller,
                   fault_of(how.kind));
  }

  /// Of empty matrices, the only factors that have elements are full orthogonal ones.
  [[nodiscard]] NodePtr matrices(Factor factor) const {
    return packed_ ? make_cast(part(factor), dtype_)
                   : identities(context_, {dtype_, packing_.shape(factor)}, device_);
  }

  [[nodiscard]] NodePtr values() const {
    return packed_ ? make_cast(part(Factor::values), dtype_)
                   : make_zeros({dtype_, packing_.shape(Factor::values)}, device_);
  }

 private:
  static std::string_view fault_of(Kind kind) {
    if (kind == Kind::solve) {
      return "is singular; lstsq and pinv take such matrices";
    }
    return kind == Kind::cholesky ? "is not positive definite" : "did not converge";
  }

  [[nodiscard]] NodePtr part(Factor factor) const {
    return make_view(packed_, packing_.view(factor), packing_.shape(factor));
  }

  Context& context_;
  Packing packing_;
  DType dtype_;
  Device device_;
  NodePtr packed_;  // Null if there was nothing to compute.
};

/// Both are matrices, of the same leading axes.
NodePtr solved(Context& context, const NodePtr& a, const NodePtr& b, std::string_view caller) {
  return Factors(context, {Kind::solve}, {a, b}, caller).matrices(Factor::left);
}

/// One matrix is factorised once, with the columns of the whole batch `b` as its right sides.
NodePtr solved_side_by_side(Context& context, const NodePtr& a, const NodePtr& b) {
  const std::int64_t n = a->shape().back();
  const NodePtr rows_first = make_swap(b, 0, b->rank() - 2);
  const NodePtr x =
      solved(context, make_reshape(a, {n, n}), make_reshape(rows_first, {n, b->size() / n}), "solve");
  return make_swap(make_reshape(x, rows_first->shape()), 0, b->rank() - 2);
}

}  // namespace

DType factor_dtype(DType dtype) {
  return is_inexact(dtype) ? dtype : DType::float64;
}

void require_square(const NodePtr& a, std::string_view caller) {
  if (a->rank() < 2 || rows_of(a->shape()) != a->shape().back()) {
    fail(ErrorKind::shape, "{} takes a square matrix or a batch of them, not shape {}", caller,
         to_string(a->shape()));
  }
}

NodePtr identities(Context& context, const TensorType& type, Device device) {
  return make_broadcast(make_cast(compare_indices(context, Op::equal, type.shape, device), type.dtype),
                        type.shape);
}

NodePtr solve(Context& context, const NodePtr& a, const NodePtr& b) {
  require_square(a, "solve");
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorKind::shape, "solve: the shapes {} and {} do not fit: {}", to_string(a->shape()),
         to_string(b->shape()), reason);
  };
  const std::int64_t n = a->shape().back();
  const NodePtr columns = b->rank() == 1 ? make_reshape(b, {b->size(), 1}) : b;
  if (columns->rank() == 0 || rows_of(columns->shape()) != n) {
    refuse(fmt::format("b must be a vector of {0} elements, or matrices of {0} rows", n));
  }
  const std::optional<Shape> batch =
      broadcast_shapes(batch_of_matrices(a->shape()), batch_of_matrices(columns->shape()));
  if (!batch) {
    refuse("the leading axes do not broadcast together");
  }
  const NodePtr sides = make_broadcast(columns, with_matrices(*batch, n, columns->shape().back()));
  const bool shares_matrix = a->size() == n * n && sides->size() != 0 && sides->size() <= max_elements;
  const NodePtr x = shares_matrix
                        ? solved_side_by_side(context, a, sides)
                        : solved(context, make_broadcast(a, with_matrices(*batch, n, n)), sides, "solve");
  return b->rank() == 1 ? make_reshape(x, {x->shape().begin(), x->shape().end() - 1}) : x;
}

NodePtr inverse(Context& context, const NodePtr& a, std::string_view caller) {
  require_square(a, caller);
  const NodePtr identity = identities(context, {factor_dtype(a->dtype()), a->shape()}, a->device());
  // Transposed, it lies as LAPACK wants it.
  return solved(context, a, transposed(identity), caller);
}

Determinant determinant(Context& context, const NodePtr& a, std::string_view caller) {
  require_square(a, caller);
  const Shape batch = batch_of_matrices(a->shape());
  if (a->size() == 0) {
    const DType dtype = factor_dtype(a->dtype());
    const NodePtr ones = make_constant(Scalar::of(true).cast(dtype), batch, a->device());
    return {ones, ones, make_zeros({real_dtype(dtype), batch}, a->device())};
  }
  const NodePtr values = Factors(context, {Kind::determinant}, {a}, caller).values();
  const auto value = [&](std::int64_t index) {
    return make_reshape(narrowed(values, batch.size(), index, 1), batch);
  };
  return {value(0), value(1), real_part(value(2))};
}

// The upper factor is the transpose of the transpose's lower one.
NodePtr cholesky(Context& context, const NodePtr& a, bool upper) {
  require_square(a, "cholesky");
  const NodePtr lower =
      Factors(context, {Kind::cholesky}, {upper ? transposed(a) : a}, "cholesky").matrices(Factor::left);
  return triangle(context, upper ? transposed(lower) : lower, upper);
}

std::vector<NodePtr> qr(Context& context, const NodePtr& a, Vectors vectors) {
  require_matrices(a, "qr");
  const Factors factors(context, {Kind::qr, vectors}, {a}, "qr");
  const std::size_t row_axis = a->rank() - 2;
  const std::int64_t m = rows_of(a->shape());
  const std::int64_t n = a->shape().back();
  NodePtr r = triangle(context, narrowed(factors.matrices(Factor::right), row_axis, 0, std::min(m, n)), true);
  if (vectors == Vectors::none) {
    force(context, r);  // Or it would keep all the reflectors.
    return {r};
  }
  if (vectors == Vectors::full && m > n) {
    const NodePtr zeros =
        make_zeros({r->dtype(), with_matrices(batch_of_matrices(a->shape()), m - n, n)}, a->device());
    r = make_concatenate(std::array{r, zeros}, row_axis);
  }
  return {factors.matrices(Factor::left), r};
}

std::vector<NodePtr> raw_qr(Context& context, const NodePtr& a) {
  require_matrices(a, "qr");
  const Factors factors(context, {Kind::qr}, {a}, "qr");
  return {transposed(factors.matrices(Factor::right)), factors.values()};
}

std::vector<NodePtr> eigh(Context& context, const NodePtr& a, bool upper) {
  require_square(a, "eigh");
  const Factors factors(context, {Kind::eigh, Vectors::full}, {upper ? transposed(conjugate(context, a)) : a},
                        "eigh");
  return {real_part(factors.values()), factors.matrices(Factor::left)};
}

std::vector<NodePtr> svd(Context& context, const NodePtr& a, Vectors vectors, std::string_view caller) {
  require_matrices(a, caller);
  const Factors factors(context, {Kind::svd, vectors}, {a}, caller);
  const NodePtr values = real_part(factors.values());
  if (vectors == Vectors::none) {
    return {values};
  }
  return {factors.matrices(Factor::left), values, factors.matrices(Factor::right)};
}

}  // namespace ricci::core
