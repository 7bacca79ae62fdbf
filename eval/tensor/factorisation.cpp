#include "eval/tensor/factorisation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "eval/calculus/levels.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/complex.hpp"
#include "eval/tensor/factors.hpp"
#include "eval/tensor/matrix_term.hpp"
#include "expr/formula.hpp"
#include "expr/views.hpp"

namespace ricci::core {
namespace {

using Kind = Factorise::Kind;
using Vectors = Factorise::Vectors;
using Function = MatrixFunction::Kind;
using Part = FactorOf::Part;

Shape followed_by(Shape shape, const Shape& more) {
  shape.insert(shape.end(), more.begin(), more.end());
  return shape;
}

void require_matrices(const NodePtr& a, std::string_view caller) {
  if (a->rank() < 2) {
    fail(ErrorKind::shape, "{} takes a matrix or a batch of them, not shape {}", caller,
         to_string(a->shape()));
  }
}

/// Of `a` or of `a` and `b`.
DType solution_dtype(const Operands& operands) {
  return promote(factor_dtype(operands.front()->dtype()), factor_dtype(operands.back()->dtype()));
}

/// A function that can fail on its data, and has the shape of its last operand.
NodePtr traced_function(Context& context, Function function, Operands operands) {
  const TensorType type{solution_dtype(operands), operands.back()->shape()};
  for (NodePtr& operand : operands) {
    operand = make_cast(operand, type.dtype);
  }
  NodePtr node = make_node(MatrixFunction{function}, type, std::move(operands));
  if (node->traced() && can_check(context, *node)) {
    force(context, node);
  }
  return node;
}

/// The only factor of a solve or a cholesky, which has the shape of the last operand.
NodePtr only_factor(Context& context, Kind kind, const Operands& operands, std::string_view caller) {
  const TensorType type{solution_dtype(operands), operands.back()->shape()};
  const NodePtr packed = factorise(context, {kind}, operands, caller);
  if (!packed) {
    return make_zeros(type, operands.front()->device());
  }
  return make_cast(unpacked(packed, {{kind}, operands.front()->shape(), type.shape}, Factor::left),
                   type.dtype);
}

std::vector<NodePtr> factors_of(Context& context, const Factorise& how, const NodePtr& a,
                                std::initializer_list<Part> parts, std::string_view caller) {
  const NodePtr packed = factorise(context, how, {a}, caller);
  std::vector<NodePtr> factors;
  for (const Part part : parts) {
    factors.push_back(factor_of(context, {how, part}, a, packed));
  }
  return factors;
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
  const MatrixTerm model(context, make_zeros(type, device));
  const NodePtr one =
      is_symbolic(model.rows()) ? make_identity(model.rows(), device) : model.places(Op::equal).node();
  return make_broadcast(make_cast(one, type.dtype), type.shape);
}

NodePtr solve(Context& context, const NodePtr& a, const NodePtr& b) {
  require_square(a, "solve");
  const auto refuse = [&](std::string_view reason) {
    fail(ErrorKind::shape, "solve: the shapes {} and {} do not fit: {}", to_string(a->shape()),
         to_string(b->shape()), reason);
  };
  const std::int64_t n = a->shape().back();
  const auto side_begin = b->shape().end() - std::min<std::size_t>(b->rank(), 2);
  const Shape side(side_begin, b->shape().end());
  if (side.empty() || side.front() != n) {
    refuse(fmt::format("b must be a vector of {0} elements, or matrices of {0} rows", Extent(n).text()));
  }
  const std::optional<Shape> batch =
      broadcast_shapes(batch_of_matrices(a->shape()), {b->shape().begin(), side_begin});
  if (!batch) {
    refuse("the leading axes do not broadcast together");
  }
  const NodePtr sides = make_broadcast(b, followed_by(*batch, side));
  if (b->rank() > 2 && element_count(batch_of_matrices(a->shape())) == 1 && !is_formula(*a) &&
      !is_formula(*b)) {
    return solve_many(context, make_reshape(a, {n, n}), sides);
  }
  return solve_each(context, make_broadcast(a, followed_by(*batch, {n, n})), sides);
}

NodePtr solve_each(Context& context, const NodePtr& a, const NodePtr& b) {
  if (a->traced() || b->traced()) {
    return traced_function(context, Function::solve, {a, b});
  }
  if (b->rank() < a->rank()) {
    return as_vectors(solve_each(context, a, as_columns(b)));
  }
  return only_factor(context, Kind::solve, {a, b}, "solve");
}

// The matrices that share one of `a` stand side by side, as its right sides.
NodePtr solve_many(Context& context, const NodePtr& a, const NodePtr& b) {
  const auto own = static_cast<std::ptrdiff_t>(b->rank() - a->rank());
  const Shape many(b->shape().begin(), b->shape().begin() + own);
  if (b->size() == 0 || b->size() > max_matrix_elements) {
    return solve_each(context, make_broadcast(a, followed_by(many, a->shape())), b);
  }
  const auto rotated = [](const NodePtr& tensor, std::ptrdiff_t count) {
    Shape axes(tensor->rank());
    std::iota(axes.begin(), axes.end(), 0);
    std::rotate(axes.begin(), axes.begin() + count, axes.end() - 1);
    return make_permute(tensor, axes);
  };
  const NodePtr rows_first = rotated(b, own);
  Shape wide = a->shape();
  wide.back() = Extent::product(followed_by(many, {b->shape().back()})).code();
  const NodePtr x = solve_each(context, a, make_reshape(rows_first, wide));
  return rotated(make_reshape(x, rows_first->shape()), std::ssize(wide) - 1);
}

NodePtr inverse(Context& context, const NodePtr& a, std::string_view caller) {
  require_square(a, caller);
  if (a->traced()) {
    return traced_function(context, Function::inverse, {a});
  }
  const MatrixTerm identity(context,
                            identities(context, {factor_dtype(a->dtype()), a->shape()}, a->device()));
  // Transposed, it lies as LAPACK wants it.
  return only_factor(context, Kind::solve, {a, identity.transposed().node()}, caller);
}

Determinant determinant(Context& context, const NodePtr& a, std::string_view caller) {
  require_square(a, caller);
  const Shape batch = batch_of_matrices(a->shape());
  const DType dtype = factor_dtype(a->dtype());
  if (a->size() == 0) {
    const NodePtr ones = make_constant(Scalar::of(true).cast(dtype), batch, a->device());
    return {ones, ones, make_zeros({real_dtype(dtype), batch}, a->device())};
  }
  if (a->traced()) {
    const Operands operands{make_cast(a, dtype)};
    return {make_node(MatrixFunction{Function::determinant}, {dtype, batch}, operands),
            make_node(MatrixFunction{Function::sign}, {dtype, batch}, operands),
            make_node(MatrixFunction{Function::log_determinant}, {real_dtype(dtype), batch}, operands)};
  }
  const Factorise how{Kind::determinant};
  const NodePtr values = make_cast(
      unpacked(factorise(context, how, {a}, caller), {how, a->shape(), a->shape()}, Factor::values), dtype);
  const auto value = [&](std::int64_t index) { return as_vectors(narrowed(values, batch.size(), index, 1)); };
  return {value(0), value(1), real_part(value(2))};
}

// The upper factor is the transpose of the transpose's lower one.
NodePtr cholesky(Context& context, const NodePtr& a, bool upper) {
  require_square(a, "cholesky");
  const auto turned = [&](const NodePtr& node) {
    return upper ? MatrixTerm(context, node).transposed().node() : node;
  };
  if (a->traced()) {
    return turned(traced_function(context, Function::cholesky, {turned(a)}));
  }
  const MatrixTerm factor(context, turned(only_factor(context, Kind::cholesky, {turned(a)}, "cholesky")));
  return (upper ? factor.upper() : factor.lower()).node();
}

std::vector<NodePtr> qr(Context& context, const NodePtr& a, Vectors vectors) {
  require_matrices(a, "qr");
  if (vectors == Vectors::none) {
    return factors_of(context, {Kind::qr}, a, {Part::right}, "qr");
  }
  return factors_of(context, {Kind::qr, vectors}, a, {Part::left, Part::right}, "qr");
}

std::vector<NodePtr> raw_qr(Context& context, const NodePtr& a) {
  require_matrices(a, "qr");
  if (a->holds_symbols()) {
    fail(ErrorKind::type, R"(qr: the mode "raw" takes no symbols: give them values with subs)");
  }
  return factors_of(context, {Kind::qr}, a, {Part::left, Part::values}, "qr");
}

std::vector<NodePtr> eigh(Context& context, const NodePtr& a, bool upper) {
  require_square(a, "eigh");
  return factors_of(context, {Kind::eigh, Vectors::full}, upper ? MatrixTerm(context, a).adjoint().node() : a,
                    {Part::values, Part::left}, "eigh");
}

std::vector<NodePtr> svd(Context& context, const NodePtr& a, Vectors vectors, std::string_view caller) {
  require_matrices(a, caller);
  if (vectors == Vectors::none) {
    return factors_of(context, {Kind::svd}, a, {Part::values}, caller);
  }
  return factors_of(context, {Kind::svd, vectors}, a, {Part::left, Part::values, Part::right}, caller);
}

}  // namespace ricci::core
