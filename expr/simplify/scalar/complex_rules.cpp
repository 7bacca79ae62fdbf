#include "expr/simplify/scalar/functions.hpp"

// Arithmetic in complex128 is done on the real and imaginary parts, where both operands show theirs.
namespace ricci::core::canonical {
namespace {

struct Complex {
  Term real;
  Term imaginary;
};

std::optional<Complex> parts_of(Term z) {
  Terms& terms = z.terms();
  if (z->dtype != DType::complex128) {
    return std::nullopt;
  }
  if (z.is(Kind::literal)) {
    const auto value = z.literal().as<std::complex<double>>();
    return Complex{terms.number(Number::real(value.real())), terms.number(Number::real(value.imag()))};
  }
  if (z.is(Op::cast) && z.operand()->dtype == DType::float64) {
    return Complex{z.operand(), terms.number(0)};
  }
  return z.is(Op::complex) ? std::optional(Complex{z.operand(), z.operand(1)}) : std::nullopt;
}

Term joined(Term real, Term imaginary) {
  return imaginary == 0 ? apply(Op::cast, DType::complex128, {&real, 1})
                        : real.terms().call(Op::complex, DType::complex128, std::array{real, imaginary});
}

}  // namespace

Term complex_rule(Op op, DType dtype, std::span<const Term> operands) {
  const std::optional<Complex> first = parts_of(operands.front());
  const std::optional<Complex> second = parts_of(operands.back());
  if (!first || !second) {
    return {};
  }
  const auto [a, b] = *first;
  const auto [c, d] = *second;
  // clang-format off
  switch (op) {
    case Op::cast: return dtype == DType::float64 ? a : Term();
    case Op::imag: return b;
    case Op::negative: return joined(-a, -b);
    case Op::add: return joined(a + c, b + d);
    case Op::subtract: return joined(a - c, b - d);
    case Op::multiply: return joined(a * c - b * d, a * d + b * c);
    default: return {};
  }
  // clang-format on
}

}  // namespace ricci::core::canonical
