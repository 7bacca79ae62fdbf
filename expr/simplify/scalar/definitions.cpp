#include "expr/simplify/scalar/rewrites.hpp"

namespace ricci::core::canonical {
namespace {

/// log(c * x) is log(c) + log(x) for a positive c, whatever x is.
Term unfolded_logarithm(Term x) {
  Terms& terms = x.terms();
  std::vector<Part> factors;
  if (x.is(Kind::number) && x.number().is_exact() && x.is_positive()) {
    for (const auto& [prime, count] : factorise(x.number())) {
      factors.push_back({terms.number(prime), terms.number(count)});
    }
  } else if (const auto [rest, content] = split_content(x); x.is(Kind::sum) && abs(content) != 1) {
    factors = {{terms.number(abs(content)), terms.one()}, {content.sign() * rest, terms.one()}};
  } else if (x.is(Kind::product) && is_open(x)) {
    std::vector<Part> others;
    for (const Part& factor : x.parts()) {
      (factor.term.is_positive() ? factors : others).push_back(factor);
    }
    factors.push_back({product_of(terms, std::move(others)), terms.one()});
  }
  std::vector<Addend> addends;
  for (const auto& [base, exponent] : factors) {
    if (base == x || base->bits > open_bits) {
      return {};
    }
    addends.push_back({exponent * apply(Op::log, base), 1});
  }
  return addends.empty() ? Term() : sum_of(terms, std::move(addends));
}

/// abs(x * y^n) is abs(x) * abs(y)^n, for whole n.
Term unfolded_size(Term x) {
  if (!x.is(Kind::product) || !is_open(x) ||
      !std::ranges::all_of(x.parts(), &Term::is_integer, &Part::weight)) {
    return {};
  }
  std::vector<Part> factors;
  for (const auto& [base, exponent] : x.parts()) {
    factors.push_back({apply(Op::abs, base), exponent});
  }
  return product_of(x.terms(), std::move(factors));
}

}  // namespace

Term unfolded(Term term) {
  if (!term.is(Kind::call)) {
    return {};
  }
  Terms& terms = term.terms();
  const Term x = term.operand();
  const auto log = [](Term argument) { return apply(Op::log, argument); };
  // clang-format off
  switch (term->op) {
    case Op::sinh: return (exp(x) - exp(-x)) / 2;
    case Op::cosh: return (exp(x) + exp(-x)) / 2;
    case Op::tanh: return (exp(2 * x) - 1) / (exp(2 * x) + 1);
    case Op::abs: return unfolded_size(x);
    case Op::exp2: return pow(terms.number(2), x);
    case Op::expm1: return exp(x) - 1;
    case Op::log: return unfolded_logarithm(x);
    case Op::log1p: return log(x + 1);
    case Op::log2: return log(x) / log(terms.number(2));
    case Op::log10: return log(x) / log(terms.number(10));
    case Op::hypot: return sqrt(x * x + pow(term.operand(1), 2));
    case Op::erfc: return 1 - apply(Op::erf, x);
    case Op::arccos: return terms.pi() / 2 - apply(Op::arcsin, x);
    default: return {};
  }
  // clang-format on
}

}  // namespace ricci::core::canonical
