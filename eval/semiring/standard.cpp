// The built-in semirings. Each product is a fused reduction, which a back end may block as it does any such.
#include <cmath>

#include "eval/calculus/levels.hpp"
#include "eval/semiring/semiring.hpp"
#include "eval/tensor/reduction.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/tensor/term.hpp"

namespace ricci::core {
namespace {

/// One whose sum and product are operations of the table.
class OfOperations final : public Semiring {
 public:
  OfOperations(Context& context, Description description, Op add, Op multiply)
      : Semiring(context, std::move(description)), add_(add), multiply_(multiply) {}

  [[nodiscard]] NodePtr add(const NodePtr& left, const NodePtr& right) const override {
    return compute(context(), add_, {left, right});
  }

  [[nodiscard]] NodePtr total(const NodePtr& left, const NodePtr& right, const AxisSet& axes) const override {
    if (right && multiply_ == Op::add && is_integer(dtype())) {
      refuse_wrapping(left, right);
    }
    return reduce(add_, right ? compute(context(), multiply_, {left, right}) : left, axes);
  }

 private:
  /// Some term wraps exactly if that of two extremes does, and those take one pass over each operand.
  void refuse_wrapping(const NodePtr& left, const NodePtr& right) const {
    const NodePtr first = without_repeats(left, all_axes(left->rank()));
    const NodePtr second = without_repeats(right, all_axes(right->rank()));
    const auto extremes = [&](Op op, const NodePtr& tensor, const NodePtr& other) {
      AxisSet its_own;
      for (std::size_t axis = 0; axis < tensor->rank(); ++axis) {
        its_own[axis] = other->shape()[axis] == 1;
      }
      return Term(context(), reduce(op, tensor, its_own, true));
    };
    for (const Op op : {Op::minimum, Op::maximum}) {
      const Term x = extremes(op, first, second);
      const Term y = extremes(op, second, first);
      const Value zero = std::int64_t{0};
      if (any_true(context(), (((y > zero) & (x + y < x)) | ((y < zero) & (x + y > x))).node())) {
        fail(ErrorKind::value, "{}: a sum overflows {}: use a wider dtype, or floats, with {} for no edge",
             name(), info(dtype()).name, add_ == Op::minimum ? "inf" : "-inf");
      }
    }
  }

  Op add_;
  Op multiply_;
};

/// Each sum is shifted by its own largest term, so nothing overflows and only what is negligible underflows.
class LogSum final : public Semiring {
 public:
  LogSum(Context& context, Description description) : Semiring(context, std::move(description)) {}

  [[nodiscard]] NodePtr add(const NodePtr& left, const NodePtr& right) const override {
    const Term x(context(), left);
    const Term y(context(), right);
    const Term largest(context(), as_shift(x.map(Op::maximum, y).node()));
    return logarithm(shifted_exp(x, largest) + shifted_exp(y, largest), largest);
  }

  [[nodiscard]] NodePtr total(const NodePtr& left, const NodePtr& right, const AxisSet& axes) const override {
    const Term terms(context(), right ? compute(context(), Op::add, {left, right}) : left);
    if (reduced_count(left->shape(), axes) == 1) {
      return reduce(Op::add, terms.node(), axes);
    }
    const NodePtr largest = reduce(Op::maximum, as_shift(terms.node()), axes, true);
    const Term sums(context(), reduce(Op::add, shifted_exp(terms, {context(), largest}).node(), axes));
    return logarithm(sums, {context(), make_reshape(largest, sums.node()->shape())});
  }

 private:
  /// A shift changes no sum, so it has no derivative, and no place in a formula.
  static NodePtr as_shift(const NodePtr& terms) {
    return terms->holds_symbols() ? make_zeros(terms->type(), terms->device()) : detached(terms);
  }

  static Term shifted_exp(const Term& terms, const Term& largest) {
    return (terms - where(largest.map(Op::isfinite), largest, 0.0)).map(Op::exp);
  }

  /// An infinite sum has no derivative, and so passes on none.
  static NodePtr logarithm(const Term& sums, const Term& largest) {
    return (where(largest.map(Op::isfinite), sums, 1.0).map(Op::log) + largest).node();
  }
};

Value extreme_of_dtype(double infinity, DType dtype) {
  if (dtype == DType::bool_) {
    return infinity > 0;
  }
  return to_number(Scalar::of(infinity).cast(dtype));
}

}  // namespace

std::unique_ptr<Semiring> standard_semiring(Context& context, Standard which, std::string name, DType given) {
  const bool adds = which == Standard::minplus || which == Standard::maxplus || which == Standard::logsum;
  if (which != Standard::boolean && (is_complex(given) || (adds && given == DType::bool_))) {
    fail(ErrorKind::type, "{} takes real numbers, not {}", name, info(given).name);
  }
  const auto of = [&](Op add, Op multiply, DType dtype, const Value& zero, const Value& one) {
    return std::make_unique<OfOperations>(context, Semiring::Description{name, dtype, zero, one}, add,
                                          multiply);
  };
  switch (which) {
    case Standard::minplus:
      return of(Op::minimum, Op::add, given, HUGE_VAL, 0.0);
    case Standard::maxplus:
      return of(Op::maximum, Op::add, given, -HUGE_VAL, 0.0);
    case Standard::maxtimes:
      return of(Op::maximum, Op::multiply, given, 0.0, 1.0);
    case Standard::maxmin:
      return of(Op::maximum, Op::minimum, given, extreme_of_dtype(-HUGE_VAL, given),
                extreme_of_dtype(HUGE_VAL, given));
    case Standard::boolean:
      return of(Op::add, Op::multiply, DType::bool_, false, true);
    case Standard::logsum:
      break;
  }
  const DType dtype = is_floating(given) ? given : DType::float64;
  return std::make_unique<LogSum>(context, Semiring::Description{name, dtype, -HUGE_VAL, 0.0});
}

}  // namespace ricci::core
