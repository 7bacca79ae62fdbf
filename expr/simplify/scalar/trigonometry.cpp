#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

/// The first quadrant's angles with a simple sine, in twelfths of pi, and four times that sine's square.
constexpr std::array<std::pair<std::int64_t, std::int64_t>, 5> simple_angles{
    {{0, 0}, {2, 1}, {3, 2}, {4, 3}, {6, 4}}};

/// `op(turn * pi)`, for `turn` from 0 to a half.
Term simple_value(Terms& terms, Op op, const Number& turn) {
  for (const auto& [twelfths, square] : simple_angles) {
    if (12 * turn != twelfths) {
      continue;
    }
    if (op == Op::tan) {
      return square == 4 ? Term() : sqrt(terms.number(Number(square) / (4 - square)));
    }
    return sqrt(terms.number(op == Op::sin ? square : 4 - square)) / 2;
  }
  return {};
}

/// `op(x + quarters * pi / 2)`, for `quarters` from 0 to 3.
Term turned(Op op, Term x, std::int64_t quarters) {
  // clang-format off
  switch (op == Op::tan ? 4 + quarters % 2 : (quarters + (op == Op::cos ? 1 : 0)) % 4) {
    case 0: return apply(Op::sin, x);
    case 1: return apply(Op::cos, x);
    case 2: return -apply(Op::sin, x);
    case 3: return -apply(Op::cos, x);
    case 4: return apply(Op::tan, x);
    default: return x == 0 ? Term() : -apply(Op::cos, x) / apply(Op::sin, x);
  }
  // clang-format on
}

Term periodic_rule(Op op, Term x) {
  Terms& terms = x.terms();
  if (x == 0) {
    return simple_value(terms, op, 0);
  }
  if (!is_open(x)) {
    return {};
  }
  for (const auto& [term, turn] : addends_of(x)) {
    if (term != terms.pi() || !turn.is_exact()) {
      continue;
    }
    const Number quarters = floor(2 * turn);
    if (quarters == 0) {
      return is_wide_sum(x) ? Term() : simple_value(terms, op, turn);
    }
    // Other shifts of a sum could be undone by the rule of parity, and then done again.
    if (quarters == 2 * turn || !is_wide_sum(x)) {
      const Number within_circle = quarters - 4 * floor_divide(quarters, 4);
      return turned(op, x - quarters / 2 * term, *within_circle.integer_within(3));
    }
  }
  return {};
}

/// The simple angle at which `op` is `value`, or minus that for `-value`.
Term simple_angle(Op op, Term value) {
  Terms& terms = value.terms();
  if (value->first_atom) {
    return {};
  }
  for (const auto& angle : simple_angles) {
    const Number turn = Number(angle.first) / 12;
    if (const Term known = simple_value(terms, op, turn); known && (known == value || -known == value)) {
      return (known == value ? turn : -turn) * terms.pi();
    }
  }
  return {};
}

}  // namespace

Term trigonometric_rule(Op op, Term x) {
  // clang-format off
  switch (op) {
    case Op::sin: case Op::cos: case Op::tan: return periodic_rule(op, x);
    case Op::arcsin: return simple_angle(Op::sin, x);
    case Op::arctan: return simple_angle(Op::tan, x);
    case Op::arccos: return simple_angle(Op::sin, x) ? x.terms().pi() / 2 - simple_angle(Op::sin, x) : Term();
    default: return {};
  }
  // clang-format on
}

Term angle_rule(Term y, Term x) {
  if (x->first_atom || y->first_atom) {
    return {};
  }
  const Term pi = x.terms().pi();
  if (x.is_positive()) {
    return apply(Op::arctan, y / x);
  }
  if (x == 0 && (y.is_positive() || (-y).is_positive())) {
    return apply(Op::sign, y) * pi / 2;
  }
  if ((-x).is_positive() && (y.is_nonnegative() || (-y).is_positive())) {
    return apply(Op::arctan, y / x) + (y.is_nonnegative() ? pi : -pi);
  }
  return {};
}

}  // namespace ricci::core::canonical
