#include "expr/simplify/scalar/functions.hpp"

// Rules that follow from a known sign or truth.
namespace ricci::core::canonical {
namespace {

bool is_truth(Term term, bool value) {
  return term == term.terms().truth(value);
}

/// `holds` are the signs of `x - y` at which the comparison is true.
Term compared(Term x, Term y, Signs holds) {
  const Signs may = (x - y)->signs;
  const bool may_hold =
      (may.negative && holds.negative) || (may.zero && holds.zero) || (may.positive && holds.positive);
  const bool may_fail =
      (may.negative && !holds.negative) || (may.zero && !holds.zero) || (may.positive && !holds.positive);
  return may_hold == may_fail ? Term() : x.terms().truth(may_hold);
}

/// `if_larger` if x is never less than y, and `if_smaller` if it is never more.
Term by_order(Term x, Term y, Term if_larger, Term if_smaller) {
  const Signs may = (x - y)->signs;
  if (may.negative && may.positive) {
    return {};
  }
  return may.negative ? if_smaller : if_larger;
}

Term order_rule(Op op, Term x, Term y) {
  // clang-format off
  switch (op) {
    case Op::less: return compared(x, y, {true, false, false});
    case Op::less_equal: return compared(x, y, {true, true, false});
    case Op::equal: return compared(x, y, {false, true, false});
    case Op::not_equal: return compared(x, y, {true, false, true});
    case Op::greater_equal: return compared(x, y, {false, true, true});
    case Op::greater: return compared(x, y, {false, false, true});
    case Op::maximum: return by_order(x, y, x, y);
    case Op::minimum: return by_order(x, y, y, x);
    default: return {};
  }
  // clang-format on
}

/// Of `&`, for which False decides the result, or of `|`, for which True does.
Term connective(Term x, Term y, bool decisive) {
  if (x == y || is_truth(x, decisive) || is_truth(y, !decisive)) {
    return x;
  }
  return is_truth(y, decisive) || is_truth(x, !decisive) ? y : Term();
}

Term logic_rule(Op op, Term x, Term y) {
  if (op == Op::invert && x.is(Kind::literal)) {
    return x.terms().truth(is_truth(x, false));
  }
  // clang-format off
  switch (op) {
    case Op::invert: return x.is(Op::invert) ? x.operand() : Term();
    case Op::bitwise_and: return connective(x, y, false);
    case Op::bitwise_or: return connective(x, y, true);
    default: return {};
  }
  // clang-format on
}

Term where_rule(Term condition, Term x, Term y) {
  if (x == y || condition.is(Kind::literal)) {
    return is_truth(condition, true) ? x : y;
  }
  const auto branch = [&](Term term, std::size_t taken) {
    return term.is(Op::where) && term.operand() == condition ? term.operand(taken) : term;
  };
  const std::array operands = condition.is(Op::invert) ? std::array{condition.operand(), y, x}
                                                       : std::array{condition, branch(x, 1), branch(y, 2)};
  return operands == std::array{condition, x, y} ? Term() : apply(Op::where, x->dtype, operands);
}

Term cast_rule(Term x, DType dtype) {
  if (x.is(Kind::literal)) {
    return x.terms().literal(x.literal().cast(dtype));
  }
  const bool is_float = x.is(Kind::number) && Number::real(x.number().approximate()) == x.number();
  return is_float ? x.terms().literal(Scalar::of(x.number().approximate()).cast(dtype)) : Term();
}

bool is_whole(Term x) {
  return x.is(Op::floor) || x.is(Op::ceil) || x.is(Op::trunc) || x.is(Op::rint) || x.is(Op::sign);
}

/// `abs` or `sign` of a multiple, or of a product with positive factors: either is that of each factor.
Term by_factors(Op op, Term x) {
  const auto [rest, content] = split_content(x);
  if (content != 1 && content.is_finite() && rest->bits <= open_bits) {
    return (op == Op::abs ? abs(content) : content.sign()) * apply(op, rest);
  }
  if (!x.is(Kind::product) || !is_open(x)) {
    return {};
  }
  std::vector<Part> outside;
  std::vector<Part> inside;
  for (const Part& part : x.parts()) {
    const Term factor = pow(part.term, part.weight);
    (factor.is_positive() || (op == Op::abs && factor.is_nonnegative()) ? outside : inside).push_back(part);
  }
  if (outside.empty()) {
    return {};
  }
  const Term inner = apply(op, product_of(x.terms(), std::move(inside)));
  return op == Op::abs ? inner * product_of(x.terms(), std::move(outside)) : inner;
}

Term abs_rule(Term x) {
  if (x.is_nonnegative() || !x->signs.positive) {
    return x.is_nonnegative() ? x : -x;
  }
  return by_factors(Op::abs, x);
}

Term signum_rule(Term x) {
  const Signs may = x->signs;
  if (!may.zero && may.negative != may.positive) {
    return x.terms().number(may.negative ? -1 : 1);
  }
  return x.is(Op::sign) ? x : by_factors(Op::sign, x);
}

}  // namespace

Term selection_rule(Op op, DType dtype, std::span<const Term> operands) {
  const Term x = operands.front();
  if (op == Op::where) {
    return where_rule(x, operands[1], operands[2]);
  }
  if (op == Op::cast) {
    return cast_rule(x, dtype);
  }
  if (x->dtype == DType::bool_) {
    return logic_rule(op, x, operands.back());
  }
  return x->dtype == DType::float64 ? order_rule(op, x, operands.back()) : Term();
}

Term sign_rule(Op op, Term x) {
  // clang-format off
  switch (op) {
    case Op::abs: return abs_rule(x);
    case Op::sign: return x == 0 ? x : signum_rule(x);
    case Op::floor: case Op::ceil: case Op::trunc: case Op::rint: return is_whole(x) ? x : Term();
    default: return {};
  }
  // clang-format on
}

}  // namespace ricci::core::canonical
