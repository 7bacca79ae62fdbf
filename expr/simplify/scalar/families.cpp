#include "expr/simplify/scalar/functions.hpp"

namespace ricci::core::canonical {
namespace {

template <Op sine, Op cosine, Op tangent>
std::array<Term, 3> angle_functions(Term x) {
  return {x.terms().call(sine, x), x.terms().call(cosine, x), x.terms().call(tangent, x)};
}

/// `tan` is `sin / cos`. Nothing is rewritten unless a factor goes, since `sinh / cosh^3` would overflow
/// where `tanh / cosh^2` does not.
Exponents fewer_ratios(const Exponents& exponents) {
  const auto& [sine, cosine, tangent] = exponents;
  const Number sines = sine + tangent;
  const Number cosines = cosine - tangent;
  // `1 / tan` is undefined at some angles where `cos / sin` is 0.
  const bool is_tangent = sines == -cosines && (sines > 0 || tangent != 0);
  const Exponents joined = is_tangent ? Exponents{0, 0, sines} : Exponents{sines, cosines, 0};
  const auto absent = [](const Exponents& each) { return std::ranges::count(each, Number(0)); };
  return absent(joined) > absent(exponents) ? joined : exponents;
}

std::array<Term, 3> size_and_sign(Term x) {
  return {x, x.terms().call(Op::abs, x), x.terms().call(Op::sign, x)};
}

/// `abs(x)` is `x * sign(x)`, and `sign(x)^2` is 1 beside anything that is 0 or undefined at 0.
Exponents fewer_signs(const Exponents& exponents) {
  const auto& [plain, sizes, signs] = exponents;
  const Number degree = plain + sizes;
  if (plain == 0 && sizes == 0) {
    return exponents;
  }
  if ((sizes + signs).is_even()) {
    return {degree, 0, 0};
  }
  if (!degree.is_even()) {
    return {0, degree, 0};
  }
  return degree > 0 ? Exponents{degree - 1, 1, 0} : Exponents{degree, 0, 1};
}

constexpr Family circular{angle_functions<Op::sin, Op::cos, Op::tan>, fewer_ratios};
constexpr Family hyperbolic{angle_functions<Op::sinh, Op::cosh, Op::tanh>, fewer_ratios};
constexpr Family magnitudes{size_and_sign, fewer_signs};

}  // namespace

const Family* family_led_by(Term base) {
  // clang-format off
  switch (base.is(Kind::call) ? base->op : Op::cast) {
    case Op::sin: case Op::tan: return &circular;
    case Op::sinh: case Op::tanh: return &hyperbolic;
    case Op::abs: case Op::sign: return &magnitudes;
    default: return nullptr;
  }
  // clang-format on
}

}  // namespace ricci::core::canonical
