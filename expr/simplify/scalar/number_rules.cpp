#include <utility>

#include "algebra/scalar_ops.hpp"
#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

/// The last whose gamma is a finite float64.
constexpr std::int64_t highest_gamma = 171;

template <Op op>
Scalar evaluate(double x, double y) {
  if constexpr (op == Op::cast || op == Op::where || op == Op::complex ||
                !is_defined_on(op, DType::float64)) {
    return {};
  } else if constexpr (info(op).arity == 1) {
    return Scalar::of(scalar::definition<op>(x));
  } else {
    return Scalar::of(scalar::definition<op>(x, y));
  }
}

template <std::size_t... index>
constexpr auto evaluators_of(std::index_sequence<index...> /*ops*/) {
  return std::array{evaluate<static_cast<Op>(index)>...};
}

constexpr auto evaluators = evaluators_of(std::make_index_sequence<op_table.size()>());

Number truncated(const Number& x) {
  return x.sign() * floor(abs(x));
}

Number nearest(const Number& x) {
  const Number up = floor(x + half());
  return up - x == half() && !up.is_even() ? up - 1 : up;
}

/// Of a positive multiple of a half.
Term gamma(Terms& terms, const Number& x) {
  Number product = 1;
  for (Number factor = x - 1; factor > 0; factor = factor - 1) {
    product = product * factor;
  }
  return x.is_integer() ? terms.number(product) : product * sqrt(terms.pi());
}

Term exact_rule(Op op, Term first, Term second) {
  Terms& terms = first.terms();
  const Number& x = first.number();
  const Number& y = second.number();
  // clang-format off
  switch (op) {
    case Op::floor: return terms.number(floor(x));
    case Op::ceil: return terms.number(-floor(-x));
    case Op::trunc: return terms.number(truncated(x));
    case Op::rint: return terms.number(nearest(x));
    case Op::floor_divide: return y == 0 ? Term() : terms.number(floor(x / y));
    case Op::mod: return y == 0 ? Term() : terms.number(x - y * floor(x / y));
    case Op::fmod: return y == 0 ? Term() : terms.number(x - y * truncated(x / y));
    case Op::copysign: return terms.number(y < 0 ? -abs(x) : abs(x));
    case Op::hypot: return sqrt(terms.number(x * x + y * y));
    case Op::cbrt: return x.sign() * pow(terms.number(abs(x)), reciprocal(Number(3)));
    case Op::exp2: return pow(terms.number(2), first);
    case Op::gamma: return x > 0 && (2 * x).integer_within(2 * highest_gamma) ? gamma(terms, x) : Term();
    case Op::isnan: case Op::isinf: return terms.truth(false);
    case Op::isfinite: return terms.truth(true);
    case Op::signbit: return terms.truth(x < 0);
    default: return {};
  }
  // clang-format on
}

}  // namespace

Term number_rule(Op op, std::span<const Term> operands) {
  const Term x = operands.front();
  const Term y = operands.back();
  if (!x.is(Kind::number) || !y.is(Kind::number)) {
    return {};
  }
  if (x.number().is_exact() && y.number().is_exact()) {
    return exact_rule(op, x, y);
  }
  const auto evaluator = evaluators.at(static_cast<std::size_t>(op));
  return x.terms().literal(evaluator(x.number().approximate(), y.number().approximate()));
}

}  // namespace ricci::core::canonical
