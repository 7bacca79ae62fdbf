#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

Term same(Term x) {
  return x;
}

Term cosine_of_arcsine(Term x) {
  return sqrt(1 - x * x);
}

Term hypotenuse(Term x) {
  return sqrt(x * x + 1);
}

/// `outer(inner(x))` is `value(x)`.
struct Composition {
  Op outer;
  Op inner;
  Term (*value)(Term x);
};

// clang-format off
constexpr auto compositions = std::to_array<Composition>({
    {Op::sin, Op::arcsin, same},
    {Op::cos, Op::arccos, same},
    {Op::tan, Op::arctan, same},
    {Op::sin, Op::arccos, cosine_of_arcsine},
    {Op::cos, Op::arcsin, cosine_of_arcsine},
    {Op::sin, Op::arctan, [](Term x) { return x / hypotenuse(x); }},
    {Op::cos, Op::arctan, [](Term x) { return pow(hypotenuse(x), -1); }},
    {Op::tan, Op::arcsin, [](Term x) { return x / cosine_of_arcsine(x); }},
    {Op::tan, Op::arccos, [](Term x) { return cosine_of_arcsine(x) / x; }},
    {Op::sinh, Op::arcsinh, same},
    {Op::cosh, Op::arccosh, same},
    {Op::tanh, Op::arctanh, same},
    {Op::arcsinh, Op::sinh, same},
    {Op::arctanh, Op::tanh, same},
    {Op::arccosh, Op::cosh, [](Term x) { return apply(Op::abs, x); }},
    {Op::cosh, Op::arcsinh, hypotenuse},
    {Op::sinh, Op::arccosh, [](Term x) { return sqrt(x * x - 1); }},
    {Op::sinh, Op::arctanh, [](Term x) { return x / cosine_of_arcsine(x); }},
    {Op::cosh, Op::arctanh, [](Term x) { return pow(cosine_of_arcsine(x), -1); }},
    {Op::tanh, Op::arcsinh, [](Term x) { return x / hypotenuse(x); }},
    {Op::exp2, Op::log2, same},
    {Op::log2, Op::exp2, same},
    {Op::expm1, Op::log1p, same},
    {Op::log1p, Op::expm1, same},
    {Op::erf, Op::erfinv, same},
    {Op::erfinv, Op::erf, same},
});
// clang-format on

/// `op(at)` is `value`.
struct KnownValue {
  Op op;
  std::int64_t at;
  std::int64_t value;
};

constexpr auto known_values = std::to_array<KnownValue>({
    {Op::cosh, 0, 1},
    {Op::arccosh, 1, 0},
    {Op::expm1, 0, 0},
    {Op::log, 1, 0},
    {Op::log1p, 0, 0},
    {Op::erfc, 0, 1},
    {Op::lgamma, 1, 0},
    {Op::lgamma, 2, 0},
});

constexpr std::array odd_functions{Op::sin,  Op::tan,     Op::arcsin,  Op::arctan, Op::sinh,
                                   Op::tanh, Op::arcsinh, Op::arctanh, Op::erf,    Op::erfinv,
                                   Op::cbrt, Op::sign,    Op::trunc,   Op::rint};
constexpr std::array even_functions{Op::cos, Op::cosh, Op::abs};

Term parity_rule(Op op, Term x) {
  const bool is_odd = std::ranges::count(odd_functions, op) > 0;
  if (!is_odd && std::ranges::count(even_functions, op) == 0) {
    return {};
  }
  if (is_odd && x == 0) {
    return x;
  }
  // The opposite of a long sum is a multiple of it, whose sign would be turned back.
  if (x.parts().size() > open_parts || addends_of(x).front().coefficient.sign() >= 0) {
    return {};
  }
  return is_odd ? -apply(op, -x) : apply(op, -x);
}

Term table_rule(Op op, Term x) {
  for (const KnownValue& rule : known_values) {
    if (rule.op == op && x == rule.at) {
      return x.terms().number(rule.value);
    }
  }
  for (const Composition& rule : compositions) {
    if (rule.outer == op && x.is(rule.inner)) {
      return rule.value(x.operand());
    }
  }
  return {};
}

Term arithmetic_rule(Op op, Term x, Term y) {
  // clang-format off
  switch (op) {
    case Op::negative: return -x;
    case Op::sqrt: return sqrt(x);
    case Op::exp: return exp(x);
    case Op::add: return x + y;
    case Op::subtract: return x - y;
    case Op::multiply: return x * y;
    case Op::divide: return x / y;
    case Op::power: return pow(x, y);
    default: return {};
  }
  // clang-format on
}

Term real_rule(Op op, std::span<const Term> operands) {
  const Term x = operands.front();
  if (const Term result = arithmetic_rule(op, x, operands.back())) {
    return result;
  }
  if (const Term result = number_rule(op, operands)) {
    return result;
  }
  if (operands.size() > 1) {
    return op == Op::arctan2 ? angle_rule(x, operands.back()) : Term();
  }
  for (const auto rule : {table_rule, sign_rule, parity_rule, trigonometric_rule, logarithmic_rule}) {
    if (const Term result = rule(op, x)) {
      return result;
    }
  }
  return {};
}

}  // namespace

Term apply(Op op, DType dtype, std::span<const Term> operands) {
  const bool is_real = operands.front()->dtype == DType::float64 && op != Op::cast && op != Op::complex;
  Term result = is_real ? real_rule(op, operands) : complex_rule(op, dtype, operands);
  result = result ? result : selection_rule(op, dtype, operands);
  return result ? result : operands.front().terms().call(op, dtype, operands);
}

Term apply(Op op, Term x) {
  return apply(op, DType::float64, {&x, 1});
}

Term with_operands(Term term, const std::function<Term(Term, bool)>& replace, Flatten flatten) {
  std::vector<Part> parts;
  parts.reserve(term.parts().size());
  for (const auto& [operand, weight] : term.parts()) {
    const bool is_rational = term.is(Kind::sum) || (term.is(Kind::product) && weight.is_integer());
    parts.push_back({replace(operand, !is_rational), weight ? replace(weight, true) : weight});
  }
  if (parts.empty() || (flatten == Flatten::open && std::ranges::equal(parts, term.parts()))) {
    return term;
  }
  if (term.is(Kind::product)) {
    return product_of(term.terms(), std::move(parts), flatten);
  }
  if (term.is(Kind::call)) {
    std::array<Term, max_arity> operands;
    std::ranges::transform(parts, operands.begin(), &Part::term);
    return apply(term->op, term->dtype, {operands.data(), parts.size()});
  }
  std::vector<Addend> addends;
  addends.reserve(parts.size());
  for (const Part& part : parts) {
    addends.push_back({part.term, part.weight.number()});
  }
  return sum_of(term.terms(), std::move(addends), flatten);
}

}  // namespace ricci::core::canonical
