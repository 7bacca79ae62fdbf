#include "tests/support/expressions.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "eval/tensor/arithmetic.hpp"
#include "eval/tensor/product.hpp"
#include "eval/tensor/reduction.hpp"
#include "expr/build.hpp"

// No statement here draws twice, since compilers differ in the order in which they evaluate operands.
namespace ricci::test {
namespace {

using namespace core;

constexpr std::int64_t usual_size = 5'000;
constexpr std::int64_t long_size = 300'000;

/// Around the widths of vectors and tiles, and long enough to be cut into parts.
constexpr std::array<std::int64_t, 16> extents{1,  2,  2,   3,   3,    4,    5,      7,
                                               16, 33, 130, 513, 1025, 4100, 70'001, 270'000};

/// The nearest dtype that the operation takes.
NodePtr acceptable(Op op, const NodePtr& operand) {
  const TypeRule rule = info(op).rule;
  const bool refused = rule == TypeRule::bitwise || rule == TypeRule::integer
                           ? is_floating(promote(operand->dtype(), DType::int8))
                           : rule == TypeRule::number && operand->dtype() == DType::bool_;
  return refused ? make_cast(operand, DType::int64) : operand;
}

}  // namespace

NodePtr ExpressionGenerator::exact() {
  const bool is_long = one_in(20);
  max_size_ = is_long ? long_size : usual_size;
  Shape shape;
  for (std::int64_t rank = below(5); rank > 0; --rank) {
    const std::int64_t extent = extent_beside(element_count(shape));
    shape.insert(shape.begin() + below(std::ssize(shape) + 1), extent);
  }
  NodePtr root = make(shape, is_long ? 2 : 4);
  made_.clear();
  return root;
}

NodePtr ExpressionGenerator::rounded() {
  constexpr std::array ops{Op::exp, Op::sin, Op::cos, Op::tanh, Op::erf, Op::cbrt, Op::arctan, Op::cosh};
  const NodePtr argument = tamed(exact());
  NodePtr result = compute(fixture_.context(), ops.at(below(ops.size())), {argument});
  if (one_in(2)) {
    return result;
  }
  return reduce(Op::add, compute(fixture_.context(), Op::abs, {result}), any_axes(result->rank()));
}

std::int64_t ExpressionGenerator::below(std::int64_t bound) {
  return static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(bound));
}

DType ExpressionGenerator::any_dtype() {
  return static_cast<DType>(below(static_cast<std::int64_t>(DType::complex64)));
}

AxisSet ExpressionGenerator::any_axes(std::size_t rank) {
  return AxisSet(random_()) & all_axes(rank);
}

std::int64_t ExpressionGenerator::extent_beside(std::int64_t size) {
  const auto fitting = std::max<std::int64_t>(
      1, std::ranges::count_if(extents, [&](std::int64_t extent) { return extent * size <= max_size_; }));
  return extents.at(one_in(max_size_ == long_size ? 2 : 8) ? fitting - 1 : below(fitting));
}

NodePtr ExpressionGenerator::broadcastable(Shape shape, int depth) {
  if (one_in(2)) {
    for (std::int64_t& extent : shape) {
      extent = one_in(2) ? 1 : extent;
    }
    shape.erase(shape.begin(), shape.begin() + (one_in(2) ? 0 : below(std::ssize(shape) + 1)));
  }
  return make(shape, depth);
}

NodePtr ExpressionGenerator::tamed(const NodePtr& node) {
  Context& context = fixture_.context();
  const NodePtr whole = compute(context, Op::floor, {node});
  const std::int64_t least = info(node->dtype()).kind == DTypeKind::unsigned_integer ? 0 : -5;
  return compute(context, Op::minimum, {compute(context, Op::maximum, {whole, least}), std::int64_t{5}});
}

NodePtr ExpressionGenerator::make(const Shape& shape, int depth) {
  using Self = ExpressionGenerator;
  constexpr std::array makers{&Self::unary,     &Self::binary,     &Self::binary,  &Self::binary,
                              &Self::selection, &Self::broadcast,  &Self::sliced,  &Self::transposed,
                              &Self::reshaped,  &Self::transposed, &Self::reduced, &Self::reduced,
                              &Self::reduced,   &Self::product,    &Self::product, &Self::concatenated,
                              &Self::gathered};
  const auto same_shape = std::ranges::find(made_.rbegin(), made_.rend(), shape, &GraphNode::shape);
  if (same_shape != made_.rend() && one_in(4)) {
    return *same_shape;
  }
  NodePtr node = depth == 0 ? leaf(shape) : (this->*makers.at(below(makers.size())))(shape, depth - 1);
  made_.push_back(node);
  return node;
}

NodePtr ExpressionGenerator::leaf(const Shape& shape) {
  const DType dtype = any_dtype();
  const auto element = [&](const Shape&) {
    return dtype == DType::bool_ ? static_cast<Element>(below(2)) : static_cast<Element>(below(41) - 20) / 4;
  };
  if (one_in(10)) {
    return make_constant(Scalar::of(static_cast<double>(element({}))).cast(dtype), shape, fixture_.device());
  }
  if (one_in(10)) {
    const std::int64_t start = below(9) - 4;
    return make_reshape(make_count(element_count(shape), fixture_.device(), start, below(5) - 2), shape);
  }
  return fixture_.data(tabulate({dtype, shape}, element));
}

NodePtr ExpressionGenerator::unary(const Shape& shape, int depth) {
  constexpr std::array ops{Op::cast, Op::cast,  Op::cast, Op::negative, Op::abs,    Op::sign, Op::sqrt,
                           Op::ceil, Op::floor, Op::rint, Op::trunc,    Op::invert, Op::isnan};
  const Op op = ops.at(below(ops.size()));
  const NodePtr operand = acceptable(op, make(shape, depth));
  return op == Op::cast ? make_cast(operand, any_dtype()) : compute(fixture_.context(), op, {operand});
}

NodePtr ExpressionGenerator::binary(const Shape& shape, int depth) {
  constexpr std::array ops{Op::add,         Op::add,        Op::subtract,      Op::subtract,
                           Op::multiply,    Op::multiply,   Op::divide,        Op::floor_divide,
                           Op::mod,         Op::fmod,       Op::minimum,       Op::maximum,
                           Op::less,        Op::not_equal,  Op::greater_equal, Op::bitwise_or,
                           Op::bitwise_xor, Op::left_shift, Op::right_shift};
  Context& context = fixture_.context();
  const Op op = ops.at(below(ops.size()));
  NodePtr left = acceptable(op, make(shape, depth));
  NodePtr right = acceptable(op, broadcastable(shape, depth));
  if (one_in(2)) {
    std::swap(left, right);
  }
  if (op != Op::divide && info(op).rule != TypeRule::counting) {
    return compute(context, op, {left, right});
  }
  // A zero divisor would show its sign. Checking for one, as `compute` does, would force part of the graph.
  const NodePtr divisor = compute(context, Op::where, {right, right, std::int64_t{3}});
  const DType dtype = compute_dtype(op, promote(left->dtype(), divisor->dtype()));
  return make_map(
      op, {make_broadcast(make_cast(left, dtype), shape), make_broadcast(make_cast(divisor, dtype), shape)});
}

NodePtr ExpressionGenerator::selection(const Shape& shape, int depth) {
  const NodePtr condition = broadcastable(shape, depth);
  const NodePtr taken = make(shape, depth);
  return compute(fixture_.context(), Op::where, {condition, taken, broadcastable(shape, depth)});
}

NodePtr ExpressionGenerator::broadcast(const Shape& shape, int depth) {
  return make_broadcast(broadcastable(shape, depth), shape);
}

NodePtr ExpressionGenerator::transposed(const Shape& shape, int depth) {
  Shape axes;
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    axes.insert(axes.begin() + below(axis + 1), axis);
  }
  Shape source(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    source[axes[axis]] = shape[axis];
  }
  return make_permute(make(source, depth), axes);
}

NodePtr ExpressionGenerator::sliced(const Shape& shape, int depth) {
  View view;
  Shape source = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool has_room = element_count(source) <= max_size_;
    const std::int64_t step = has_room && one_in(2) ? 2 + below(2) : 1;
    const std::int64_t margin = has_room ? below(3) : 0;
    const std::int64_t reach = (shape[axis] - 1) * step;
    const bool reversed = one_in(3);
    source[axis] = margin + reach + 1;
    view.starts.push_back(below(margin + 1) + (reversed ? reach : 0));
    view.axes.push_back({static_cast<int>(axis), reversed ? -step : step});
  }
  return make_view(make(source, depth), view, shape);
}

NodePtr ExpressionGenerator::reshaped(const Shape& shape, int depth) {
  Shape source = shape;
  if (source.size() >= 2 && one_in(2)) {
    const std::int64_t axis = below(std::ssize(source) - 1);
    source[axis + 1] *= source[axis];
    source.erase(source.begin() + axis);
  } else {
    const std::int64_t first = std::gcd(element_count(shape), extent_beside(1));
    source = {first, element_count(shape) / first};
  }
  return make_reshape(make(source, depth), shape);
}

NodePtr ExpressionGenerator::reduced(const Shape& shape, int depth) {
  Shape source = shape;
  AxisSet axes;
  for (std::int64_t count = 1 + below(3); count > 0; --count) {
    const std::int64_t axis = below(std::ssize(source) + 1);
    source.insert(source.begin() + axis, extent_beside(element_count(source)));
    axes = ((axes & ~all_axes(axis)) << 1 | (axes & all_axes(axis))).set(axis);
  }
  constexpr std::array ops{Op::add, Op::add, Op::add, Op::multiply, Op::minimum, Op::maximum};
  const Op op = ops.at(below(ops.size()));
  Context& context = fixture_.context();
  NodePtr terms = make(source, depth);
  if (op == Op::minimum || op == Op::maximum) {
    return one_in(3) ? arg_reduce(context, op, terms, axes, false) : reduce(op, terms, axes);
  }
  if (is_floating(terms->dtype()) && op == Op::multiply) {
    const NodePtr positive = compute(context, Op::greater, {terms, 0.0});
    terms = make_cast(compute(context, Op::where, {positive, 1.0, -1.0}), terms->dtype());
  }
  return reduce(op, is_floating(terms->dtype()) ? tamed(terms) : terms, axes);
}

NodePtr ExpressionGenerator::product(const Shape& shape, int depth) {
  if (shape.size() < 2) {
    const std::int64_t size = element_count(shape);
    return make_reshape(product(one_in(2) ? Shape{1, size} : Shape{size, 1}, depth), shape);
  }
  const std::size_t last = shape.size() - 1;
  const std::int64_t shorter_side = std::min<std::int64_t>({shape[last - 1], shape[last], 16});
  Shape left = shape;
  Shape right = shape;
  left[last] = right[last - 1] = extent_beside(element_count(shape) / shorter_side);
  if (one_in(2)) {
    Shape& unbatched = one_in(2) ? left : right;
    unbatched.erase(unbatched.begin(), unbatched.end() - 2);
  }
  const DType floating = one_in(2) ? DType::float32 : DType::float64;
  const DType dtype = one_in(4) ? any_dtype() : floating;
  const auto factor = [&](Shape matrices) {
    const std::size_t rank = matrices.size();
    if (one_in(2)) {
      return make_cast(tamed(make(matrices, depth)), dtype);
    }
    // Finished, so that its transpose reaches the product as strides.
    std::swap(matrices[rank - 2], matrices[rank - 1]);
    const auto whole = [&](const Shape&) { return static_cast<Element>(below(11) - 5); };
    const NodePtr stored = fixture_.data(tabulate({dtype, matrices}, whole));
    return make_swap(stored, rank - 2, rank - 1);
  };
  const NodePtr rows = factor(left);
  return matmul(fixture_.context(), rows, factor(right));
}

NodePtr ExpressionGenerator::gathered(const Shape& shape, int depth) {
  const auto rest = shape.begin() + below(std::ssize(shape) + 1);
  const Shape index_shape(shape.begin(), rest);
  Shape source(rest, shape.end());
  std::vector<NodePtr> indices;
  for (std::int64_t count = 1 + below(2); count > 0; --count) {
    const std::int64_t extent = extent_beside(element_count(source));
    source.insert(source.begin(), extent);
    const NodePtr any = make_cast(broadcastable(index_shape, depth / 2), DType::int64);
    const NodePtr in_range = compute(fixture_.context(), Op::mod, {any, one_in(2) ? extent : -extent});
    indices.insert(indices.begin(), make_broadcast(in_range, index_shape));
  }
  return make_gather(make(source, depth), indices);
}

NodePtr ExpressionGenerator::concatenated(const Shape& shape, int depth) {
  if (shape.empty()) {
    return make(shape, depth);
  }
  const std::int64_t axis = below(std::ssize(shape));
  const DType dtype = any_dtype();
  std::vector<NodePtr> parts;
  Shape part = shape;
  for (std::int64_t left = shape[axis]; left > 0; left -= part[axis]) {
    part[axis] = parts.size() == 2 ? left : 1 + below(left);
    parts.push_back(make_cast(make(part, depth), dtype));
  }
  return make_concatenate(parts, axis);
}

}  // namespace ricci::test
