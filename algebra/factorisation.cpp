#include "algebra/factorisation.hpp"

#include <algorithm>

namespace ricci::core {
namespace {

using Kind = Factorise::Kind;
using Vectors = Factorise::Vectors;

std::array<Shape, 4> factor_extents(const Factorise& how, std::int64_t m, std::int64_t n,
                                    std::int64_t sides) {
  const Shape absent{0};
  const Shape scalar;
  const std::int64_t k = std::min(m, n);
  const bool bare = how.vectors == Vectors::none;
  const bool full = how.vectors == Vectors::full;
  const Shape basis = bare ? absent : Shape{m, full ? m : k};
  switch (how.kind) {
    case Kind::solve:
      return {Shape{n, sides}, absent, absent, scalar};
    case Kind::determinant:
      return {absent, Shape{3}, absent, absent};
    case Kind::cholesky:
      return {Shape{n, n}, absent, absent, scalar};
    case Kind::qr:
      return {basis, Shape{k}, Shape{bare ? m : k, n}, absent};
    case Kind::eigh:
      return {Shape{n, n}, Shape{n}, absent, scalar};
    case Kind::svd:
      break;
  }
  return {basis, Shape{k}, bare ? absent : Shape{full ? n : k, n}, scalar};
}

}  // namespace

Shape batch_of_matrices(const Shape& shape) {
  return {shape.begin(), shape.end() - 2};
}

Packing::Packing(const Factorise& how, const Shape& first, const Shape& last)
    : batch_(batch_of_matrices(first)),
      extents_(factor_extents(how, rows_of(first), first.back(), last.back())) {
  for (std::size_t factor = 0; factor < factor_count; ++factor) {
    starts_[factor + 1] = starts_[factor] + element_count(extents_[factor]);
  }
  starts_.back() += how.kind == Kind::svd ? extents(Factor::right).front() : 0;
}

View Packing::view(Factor factor) const {
  const auto last = static_cast<int>(batch_.size());
  View view{{}, Shape(batch_.size() + 1)};
  view.starts.back() = starts_[static_cast<std::size_t>(factor)];
  for (int axis = 0; axis < last; ++axis) {
    view.axes.push_back({axis, 1});
  }
  std::int64_t step = 1;
  for (const std::int64_t extent : extents(factor)) {
    view.axes.push_back({last, step});
    step *= extent;
  }
  return view;
}

Shape Packing::batched(const Shape& extents) const {
  Shape shape = batch_;
  shape.insert(shape.end(), extents.begin(), extents.end());
  return shape;
}

}  // namespace ricci::core
