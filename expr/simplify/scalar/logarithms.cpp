#include <cmath>

#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

/// The whole power of `base` that `x` is.
Term whole_logarithm(std::int64_t base, Term x) {
  if (!x.is(Kind::number) || !x.is_positive() || x.number().bits() > 4 * open_bits) {
    return {};
  }
  const std::int64_t exponent = (x.number() < 1 ? -1 : 1) * std::llround(x.number().bits() / std::log2(base));
  return x == power(base, exponent) ? x.terms().number(exponent) : Term();
}

/// log(x^a) is a * log(x) if x^a is positive only where x is. It is not so for an even or unknown a.
Term logarithm_of_power(Op op, Term x) {
  if (!x.is(Kind::product) || x.parts().size() != 1 || x.operand().is(Kind::product)) {
    return {};
  }
  const auto [base, exponent] = x.parts().front();
  const bool is_number = exponent.is(Kind::number);
  const bool is_odd = exponent.is_integer() && !exponent.number().is_even();
  const bool holds = base.is_positive() || is_odd || (is_number && exponent.number().is_fractional());
  return holds ? exponent * apply(op, base) : Term();
}

Term natural_rule(Term x) {
  Terms& terms = x.terms();
  if (x == terms.e()) {
    return terms.one();
  }
  if (x.is(Kind::number) && x.number().numerator() == 1) {
    return -apply(Op::log, terms.number(x.number().denominator()));
  }
  return logarithm_of_power(Op::log, x);
}

/// cbrt(x^(3 * n)) is x^n, for whole n.
Term cube_root_rule(Term x) {
  if (!x.is(Kind::product) || x.parts().size() != 1) {
    return {};
  }
  const Term third = x.parts().front().weight / 3;
  return third.is_integer() ? pow(x.operand(), third) : Term();
}

}  // namespace

Term logarithmic_rule(Op op, Term x) {
  const Term whole = op == Op::log2 || op == Op::log10 ? whole_logarithm(op == Op::log2 ? 2 : 10, x) : Term();
  // clang-format off
  switch (op) {
    case Op::log: return natural_rule(x);
    case Op::log2: case Op::log10: return whole ? whole : logarithm_of_power(op, x);
    case Op::cbrt: return cube_root_rule(x);
    default: return {};
  }
  // clang-format on
}

}  // namespace ricci::core::canonical
